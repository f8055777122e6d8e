// The unrolled codecs against the one that follows plans, for every call of every built-in version.
#include "iface/unrolled.h"
#include "iface/versions.h"
#include "jit/answers.h"

#include "scratch.h"

enum {
    ROUNDS = 40,
    MOST_ELEMENTS = 8, // and the greatest number, since any may be a length
};

#define NAME_CALL(number, hash) &unrolled_call_##number,
static const Call *const constants[] = {EACH_UNROLLED_CALL(NAME_CALL)};

typedef struct {
    GRand *random;
    Arena arena;
    Draft draft;
} Fixture;

static uint64_t below(Fixture *fixture, int32_t limit)
{
    return (uint64_t)g_rand_int_range(fixture->random, 0, limit);
}

// Gives every op a value, and most pointers something to point to.
static void fill(Fixture *fixture, const Op *op, const Op *end, uint8_t *base)
{
    for (; op < end; op += 1 + op->span) {
        uint8_t *place = base + op->offset;
        if (op_is_scalar(op)) {
            uint64_t word = op->kind >= WORD_ADDRESS && below(fixture, 4)
                                ? 0x7f0000000000U + below(fixture, 1 << 20)
                                : below(fixture, MOST_ELEMENTS + 1);
            store_word(place, word, scalar_width(op));
        } else if (op->code == OP_IF) {
            fill(fixture, op + 1, op + 1 + op->span, base);
        } else if (op->code == OP_STRING || op->code == OP_STRING_HASH) {
            store_word(place, below(fixture, 4) ? (uintptr_t) "some text" + below(fixture, 10) : 0, 8);
        } else if (op->code == OP_PROFILE) {
            for (size_t i = 0; i < 3; i++) {
                store_word(place + 8 * i, (uintptr_t)arena_zeroed(&fixture->arena, 8), 8);
            }
        } else {
            size_t count = !op->is_array ? 1 : op->capacity.width ? MOST_ELEMENTS : op->capacity.offset;
            if (op->place != PLACE_INLINE && !load_word(place, 8) && below(fixture, 8)) {
                size_t size = count * op->stride + MOST_ELEMENTS * op->trailing_stride;
                store_word(place, (uintptr_t)arena_zeroed(&fixture->arena, size), 8);
            }
            uint8_t *first = op->place == PLACE_INLINE ? place : frame_pointer(load_word(place, 8));
            for (size_t i = 0; first && i < count; i++) {
                fill(fixture, op + 1, op + 1 + op->span, first + i * op->stride);
            }
        }
    }
}

static Entry *encode(Fixture *fixture, const Call *call, const Frame frame)
{
    codec_encode_entry(&fixture->draft, call, frame);
    return draft_to_entry(&fixture->draft, 0, &fixture->arena);
}

static void assert_entries_equal(const Call *call, const Entry *one, const Entry *other)
{
    if (one->size != other->size || memcmp(one, other, one->size) != 0) {
        fail_msg("the codecs differ for %s", call->name);
    }
}

static void check_key(const Call *constant, Entry *entry, const Frame frame)
{
    Encoder sum = codec_sum_key(constant, frame);
    assert_int_equal(key_hash(sum.outcome), entry_key(entry).hash);
    assert_true(codec_has_key(entry, sum.count, constant, frame));
    for (size_t i = 0; i < entry->key_count; i++) {
        entry->words[i] ^= (uint64_t)1 << 40;
        assert_false(codec_has_key(entry, sum.count, constant, frame));
        entry->words[i] ^= (uint64_t)1 << 40;
    }
}

// Both decode the same answer over the same other one.
static void check_decoding(Fixture *fixture, const Call *calls[2], const Entry *entry, Frame frame)
{
    const Call *call = calls[0];
    const Entry *outcomes[2];
    bool fits[2];
    guint32 seed = g_rand_int(fixture->random);
    for (size_t i = 0; i < 2; i++) {
        Frame other = {0};
        g_rand_set_seed(fixture->random, seed);
        fill(fixture, call->ops, call->ops + call->op_count, (uint8_t *)other);
        if (below(fixture, 4)) {
            memcpy(other + 1, frame + 1, sizeof other - sizeof *other);
        }
        fits[i] = codec_decode_answer(entry, calls[i], other, &fixture->arena);
        if (fits[i]) {
            fixture->draft.strings.size = fixture->draft.key_count = 0;
            codec_encode_answer(&fixture->draft, 0, call, other);
            outcomes[i] = draft_to_entry(&fixture->draft, 0, &fixture->arena);
        }
    }
    assert_int_equal(fits[0], fits[1]);
    if (fits[0] && fits[1]) {
        assert_entries_equal(call, outcomes[0], outcomes[1]);
    }
}

static void check_call(Fixture *fixture, const Call *unrolled)
{
    assert_in_range(unrolled->unrolled, 1, COUNT_OF(constants));
    Call planned = *unrolled;
    planned.codec = (Codec){encode_key_by_plan, encode_answer_by_plan, decode_answer_by_plan};
    assert_true(planned.codec.encode_key != unrolled->codec.encode_key);
    for (int round = 0; round < ROUNDS; round++) {
        Frame frame = {0};
        arena_reset(&fixture->arena);
        fill(fixture, planned.ops, planned.ops + planned.op_count, (uint8_t *)frame);
        Entry *entry = encode(fixture, &planned, frame);
        assert_entries_equal(unrolled, entry, encode(fixture, unrolled, frame));
        if (unrolled->role == ROLE_QUESTION) {
            check_key(constants[unrolled->unrolled - 1], entry, frame);
            check_decoding(fixture, (const Call *[]){&planned, unrolled}, entry, frame);
        }
    }
}

static void every_built_in_call_is_coded_as_its_plan_says(void **state)
{
    (void)state;
    Fixture fixture = {g_rand_new_with_seed(1)};
    for (size_t i = 0; i < versions_built_in_count(); i++) {
        Error error;
        const Interface *interface = versions_built_in(i, &error);
        for (size_t id = 0; id < interface->call_count; id++) {
            if (*interface->calls[id].name) {
                check_call(&fixture, &interface->calls[id]);
            }
        }
    }
    g_rand_free(fixture.random);
    arena_free(&fixture.arena);
    draft_free(&fixture.draft);
}

static void a_call_that_a_user_has_changed_follows_its_plan(void **state)
{
    (void)state;
    Error error;
    assert_true(versions_add("interface moved extends 10\nguid 01234567-89ab-cdef-0123-456789abcdef\n"
                             "struct EH_CLAUSE { unused u64 added, u32 flags, u32 tryOffset, u32 tryLength,\n"
                             "    u32 handlerOffset, u32 handlerLength, u32 classOrFilter }\n",
                             &error));
    const Interface *interface = versions_find("01234567-89ab-cdef-0123-456789abcdef");
    assert_int_equal(interface_call(interface, "setEHinfo")->unrolled, 0);
    assert_int_not_equal(interface_call(interface, "setEHcount")->unrolled, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_built_in_call_is_coded_as_its_plan_says),
        cmocka_unit_test(a_call_that_a_user_has_changed_follows_its_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
