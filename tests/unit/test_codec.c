// Between the JIT's memory and entries, and the room that a compile is given.
#include "iface/codec.h"
#include "iface/profile.h"
#include "iface/versions.h"
#include "jit/allocation.h"

#include "scratch.h"

static const char description[] =
    "interface test extends 10\nguid 01234567-89ab-cdef-0123-456789abcdef\n"
    "struct ITEM { u8 tag, union { class cls if tag == 1, string name if tag == 2 }, unused u32 noise, u16 "
    "last }\n"
    "call list(ITEM* like, out ITEM* items[result max capacity], i32 capacity, out string* title) -> i32 "
    "after getJitFlags\n";

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): padding is under test
typedef struct {
    uint8_t tag;
    union {
        uint64_t cls;
        const char *name;
    };
    uint32_t noise;
    uint16_t last;
} Item;

typedef struct {
    const Call *call;
    Draft draft;
    Arena arena;
} Fixture;

static int set_up(void **state)
{
    static Fixture fixture;
    Error error;
    assert_true(versions_add(description, &error));
    fixture = (Fixture){interface_call(versions_find("01234567-89ab-cdef-0123-456789abcdef"), "list")};
    *state = &fixture;
    return 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    draft_free(&fixture->draft);
    arena_free(&fixture->arena);
    return 0;
}

// Answers with three items, whose padding and unused parts hold `noise`.
static Entry *record(Fixture *fixture, uint8_t noise)
{
    Item items[4];
    memset(items, noise, sizeof items);
    for (uint8_t i = 0; i < 4; i++) {
        items[i].tag = i % 3;
        items[i].last = (uint16_t)(1000 + i);
    }
    items[1].cls = 0x123456789a;
    items[2].name = "näme";
    const char *title = NULL;
    // The upper half of a 32-bit argument's register is not defined.
    const Frame frame = {3, (uintptr_t)&items[3], (uintptr_t)items, (uint64_t)noise << 32 | 3,
                         (uintptr_t)&title};
    codec_encode_entry(&fixture->draft, fixture->call, frame);
    return draft_to_entry(&fixture->draft, 0, &fixture->arena);
}

static void entries_hold_only_what_matters(void **state)
{
    const Entry *one = record(*state, 0);
    const Entry *other = record(*state, 0xdd);
    assert_int_equal(one->size, other->size);
    assert_memory_equal(one, other, one->size);
}

static void an_answer_comes_back(void **state)
{
    Fixture *fixture = *state;
    Item items[4] = {[3] = {.last = 77}};
    const char *title = "unwritten";
    Frame frame = {0, 0, (uintptr_t)items, 3, (uintptr_t)&title};
    assert_true(codec_decode_answer(record(fixture, 0xdd), fixture->call, frame, &fixture->arena));
    assert_int_equal(frame[0], 3);
    assert_int_equal(items[0].cls, 0);
    assert_int_equal(items[1].cls, 0x123456789a);
    assert_string_equal(items[2].name, "näme");
    assert_int_equal(items[2].last, 1002);
    assert_int_equal(items[3].last, 77);
    assert_null(title);
}

static void an_answer_that_does_not_fit_is_refused(void **state)
{
    Fixture *fixture = *state;
    Item items[3] = {[2] = {.last = 77}};
    const char *title;
    Frame frame = {0, 0, (uintptr_t)items, 2, (uintptr_t)&title};
    assert_false(codec_decode_answer(record(fixture, 0), fixture->call, frame, &fixture->arena));
    assert_int_equal(items[2].last, 77);

    frame[3] = 3;
    record(fixture, 0);
    fixture->draft.count--;
    const Entry *cut = draft_to_entry(&fixture->draft, 0, &fixture->arena);
    assert_false(codec_decode_answer(cut, fixture->call, frame, &fixture->arena));
}

static void assert_layout(size_t pointer_size, uint64_t start, const uint64_t expected[9])
{
    ProfileItem items[] = {
        {.kind = 0x181, .count = 1},  // a 32-bit edge count
        {.kind = 0xb1, .count = 1},   // a 32-bit total, aligned like the pointers that follow it
        {.kind = 0xc3, .count = 32},  // classes
        {.kind = 0x140, .count = 1},  // the number of runs, which takes no room
        {.kind = 0x41, .count = 1},   // a 32-bit block count
        {.kind = 0x182, .count = 1},  // a 64-bit edge count
        {.kind = 0xc4, .count = 3},   // methods
        {.kind = 0x242, .count = 32}, // values, which have 64 bits on every target
    };
    assert_int_equal(profile_lay_out(items, G_N_ELEMENTS(items), start, pointer_size), expected[8]);
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
        assert_int_equal(items[i].offset, expected[i]);
    }
}

static void counters_are_laid_out_for_the_target(G_GNUC_UNUSED void **state)
{
    assert_layout(8, 0, (uint64_t[]){0, 8, 16, 272, 272, 280, 288, 312, 568});
    assert_layout(8, 4, (uint64_t[]){4, 8, 16, 272, 272, 280, 288, 312, 568});
    assert_layout(4, 0, (uint64_t[]){0, 4, 8, 136, 136, 144, 152, 168, 424});
    assert_layout(4, 4, (uint64_t[]){4, 8, 12, 140, 140, 144, 152, 168, 424});
}

static void chunks_become_sections_with_or_without_cold_code(void **state)
{
    Fixture *fixture = *state;
    const Call call = {.role = ROLE_ALLOCATE_CODE, .hook = HOOK_CHUNKS};
    for (uint32_t is_split = 0; is_split < 2; is_split++) {
        struct {
            uint32_t alignment, size, flags;
            uint64_t address;
            uint8_t *writable;
        } chunks[] = {{32, 5, 1}, {1, 6, is_split ? 2 : 4}, {64, 64, 4}};
        const uint64_t request[] = {(uintptr_t)chunks, G_N_ELEMENTS(chunks)};
        const Frame frame = {0, (uintptr_t)request};
        allocation_answer(&call, frame, 0x1020, &fixture->arena);

        assert_int_equal(allocation_section_count(&call, frame), 4 - is_split);
        assert_int_equal(allocation_section(&call, frame, SECTION_COLD).size, is_split ? 6 : 0);
        assert_int_equal(allocation_section(&call, frame, SECTION_DATA).size, is_split ? 64 : 6);
        assert_int_equal(chunks[1].address, 0x1025);
        assert_int_equal(chunks[2].address, 0x1040);
        assert_ptr_equal(chunks[2].writable, chunks[0].writable + 0x20);
        assert_int_equal((uintptr_t)chunks[2].writable % 64, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_hold_only_what_matters),
        cmocka_unit_test(an_answer_comes_back),
        cmocka_unit_test(an_answer_that_does_not_fit_is_refused),
        cmocka_unit_test(counters_are_laid_out_for_the_target),
        cmocka_unit_test(chunks_become_sections_with_or_without_cold_code),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
