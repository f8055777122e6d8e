#include "deck/check.h"
#include "deck/edit/extract.h"
#include "deck/edit/merge.h"
#include "deck/heads.h"
#include "deck/optional_field.h"

#include "random_deck.h"
#include "scratch.h"

#include <zstd.h>

static const uint64_t base = 0x7f0000000000;
static const uint64_t other_base = 0x5500000000;

static Error error;

#define assert_succeeds(call)                                                                                \
    do {                                                                                                     \
        if (!(call)) {                                                                                       \
            fail_msg("%s", error.message);                                                                   \
            abort(); /* not reached, which the analyzer cannot tell */                                       \
        }                                                                                                    \
    } while (0)

typedef struct {
    uint32_t seed;
    uint32_t count;
    uint64_t base;
    size_t variant_count;
    uint64_t jit_hash;
    bool thin;
} Recipe;

static void write_deck(const char *path, const Recipe *recipes, size_t recipe_count)
{
    g_auto(DeckFile) file = {0};
    assert_succeeds(deck_file_open(&file, path, &error));
    for (const Recipe *recipe = recipes; recipe < recipes + recipe_count; recipe++) {
        g_autoptr(RandomProcess) process =
            random_process_new(recipe->seed, recipe->base, recipe->variant_count);
        process->session.jit_hash = recipe->jit_hash;
        deck_writer_set_session(file.writer, &process->session);
        for (uint32_t i = 0; i < recipe->count; i++) {
            Context *context = random_context(process);
            context->has_result = !recipe->thin;
            assert_succeeds(deck_writer_add(file.writer, context, &error));
        }
    }
    assert_succeeds(deck_file_commit(&file, NULL, &error));
}

static void assert_same_list(EntryList one, EntryList other)
{
    assert_int_equal(one.count, other.count);
    for (size_t i = 0; i < one.count; i++) {
        assert_int_equal(one.entries[i]->size, other.entries[i]->size);
        assert_memory_equal(one.entries[i], other.entries[i], one.entries[i]->size);
    }
}

static void assert_same_bytes(Bytes one, Bytes other)
{
    assert_int_equal(one.size, other.size);
    assert_true(one.size == 0 || memcmp(one.data, other.data, one.size) == 0);
}

static void assert_same_context(const Context *one, const Context *other)
{
    const ContextHead *heads[] = {&one->head, &other->head};
    assert_memory_equal(&heads[0]->id, &heads[1]->id, sizeof(ContextId));
    assert_string_equal(heads[0]->name, heads[1]->name);
    assert_memory_equal(&heads[0]->tier, &heads[1]->tier,
                        offsetof(ContextHead, microseconds) - offsetof(ContextHead, tier));
    assert_int_equal(heads[0]->microseconds, heads[1]->microseconds);
    assert_int_equal(heads[0]->code_address, heads[1]->code_address);
    assert_int_equal(heads[0]->start_microseconds, heads[1]->start_microseconds);
    assert_same_bytes(heads[0]->set_flags, heads[1]->set_flags);
    assert_same_bytes(heads[0]->inherited_flags, heads[1]->inherited_flags);
    assert_int_equal(one->session->process, other->session->process);
    assert_same_list(one->asked, other->asked);
    assert_int_equal(one->session->variant_count, other->session->variant_count);
    for (size_t i = 0; i < one->session->variant_count; i++) {
        assert_same_list(one->variants[i], other->variants[i]);
    }
    for (size_t i = 0; i < one->asked.count; i++) {
        const Entry *entry = one->asked.entries[i];
        for (size_t j = 0; j < entry->word_count; j++) {
            uint64_t handle = word_handle(entry_kinds(entry)[j], entry->words[j]);
            if (entry_kinds(entry)[j] >= WORD_METHOD && handle) {
                assert_same_list(context_naming(one, handle), context_naming(other, handle));
            }
        }
    }
    for (size_t part = 0; one->has_result && other->has_result && part < PART_COUNT; part++) {
        assert_same_bytes(one->parts[part], other->parts[part]);
    }
}

// Returns how many have results.
static uint32_t assert_holds(const char *path, const Recipe *recipes, size_t recipe_count)
{
    g_autoptr(Deck) deck = deck_open(path, &error);
    assert_succeeds(deck && deck_verify(deck, &error));
    g_autoptr(DeckReader) reader = deck_reader_new();
    uint32_t number = 0;
    uint32_t with_results = 0;
    for (const Recipe *recipe = recipes; deck && recipe < recipes + recipe_count; recipe++) {
        g_autoptr(RandomProcess) process =
            random_process_new(recipe->seed, recipe->base, recipe->variant_count);
        for (uint32_t i = 0; i < recipe->count; i++) {
            assert_true(number < deck->context_count);
            const Context *context = deck_read_context(reader, deck, ++number, true, &error);
            assert_succeeds(context);
            assert_same_context(random_context(process), context);
            with_results += context->has_result;
        }
    }
    assert_int_equal(deck ? deck->context_count : 0, number);
    return with_results;
}

static Merged merge(Merge options, const char *const *paths)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    for (; *paths; paths++) {
        g_ptr_array_add(inputs, (void *)*paths);
    }
    options.inputs = inputs;
    Merged merged;
    assert_succeeds(deck_merge(&options, "merged.deck", &merged, &error));
    return merged;
}

static void test_contexts_come_back_as_they_were_written(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < 20; seed++) {
        // The first has more than a segment holds.
        const Recipe recipes[] = {{seed, seed ? 50 : 9000, base, seed % 3},
                                  {seed + 100, seed, other_base, .thin = true}};
        write_deck("a.deck", recipes, COUNT_OF(recipes));
        assert_int_equal(assert_holds("a.deck", recipes, COUNT_OF(recipes)), recipes[0].count);
    }
}

static void test_merge_of_a_split_equals_the_whole(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        const Recipe recipes[] = {{seed, seed ? 120 : 9000, base, seed % 2}, {seed + 100, 30, other_base}};
        write_deck("whole.deck", recipes, COUNT_OF(recipes));
        g_autoptr(GPtrArray) decks = deck_open_all((char *[]){"whole.deck", NULL}, &error);
        g_autoptr(GArray) all = selection_apply(&(Selection){0}, decks, &error);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        // The parts overlap.
        const char *paths[] = {"1.deck", "2.deck", "3.deck", "4.deck", NULL};
        for (guint part = 0, end = 0; paths[part]; part++) {
            guint start = (guint)g_rand_int_range(random, (int)end / 2, (int)end + 1);
            end = paths[part + 1] ? (guint)g_rand_int_range(random, (int)end, (int)all->len) : all->len;
            Extraction extraction = {decks, &g_array_index(all, ContextRef, start), end - start};
            assert_succeeds(deck_extract(&extraction, paths[part], NULL, &error));
        }
        assert_true(merge((Merge){0}, paths).is_complete);
        assert_int_equal(assert_holds("merged.deck", recipes, COUNT_OF(recipes)), all->len);
    }
}

static void test_merge_keeps_the_richer_duplicate(G_GNUC_UNUSED void **state)
{
    const Recipe rich = {1, 40, base};
    const Recipe thin = {1, 40, other_base, .thin = true};
    write_deck("rich.deck", &rich, 1);
    write_deck("thin.deck", &thin, 1);
    write_deck("other-jit.deck", &(Recipe){1, 40, other_base, .jit_hash = 2}, 1);
    assert_int_equal(
        merge((Merge){0}, (const char *[]){"thin.deck", "rich.deck", "thin.deck", NULL}).duplicates, 80);
    assert_int_equal(assert_holds("merged.deck", &rich, 1), 40);
    assert_int_equal(
        merge((Merge){.thin = true}, (const char *[]){"thin.deck", "rich.deck", NULL}).duplicates, 40);
    assert_int_equal(assert_holds("merged.deck", &thin, 1), 0);

    const char *const two_jits[] = {"rich.deck", "other-jit.deck", NULL};
    assert_int_equal(merge((Merge){0}, two_jits).duplicates, 0);
    assert_int_equal(merge((Merge){.thin = true}, two_jits).duplicates, 40);
}

static void test_an_id_follows_every_word_but_no_address(G_GNUC_UNUSED void **state)
{
    g_autoptr(RandomProcess) process = random_process_new(7, base, 0);
    g_autoptr(RandomProcess) twin = random_process_new(7, other_base, 0);
    for (int round = 0; round < 50; round++) {
        Context *context = random_context(process);
        assert_memory_equal(&context->head.id, &random_context(twin)->head.id, sizeof(ContextId));
        for (size_t i = 0; i < context->asked.count; i++) {
            Entry *entry = (Entry *)context->asked.entries[i];
            for (size_t j = 0; j < entry->word_count; j++) {
                // Another number, or a handle with another name.
                uint8_t kind = entry_kinds(entry)[j];
                uint64_t word = entry->words[j];
                uint64_t changed = kind == WORD_NUMBER  ? word ^ 1ULL << (7 * j + i) % 64
                                   : kind == WORD_CLASS ? (word == base ? base + 8 : base)
                                                        : word;
                entry->words[j] = changed;
                ContextId id = context_id_make(&process->ids, context);
                assert_int_equal(memcmp(&id, &context->head.id, sizeof id) != 0, changed != word);
                entry->words[j] = word;
            }
            Bytes strings = entry_strings(entry);
            if (strings.size > 0) {
                uint8_t *byte = (uint8_t *)strings.data + (size_t)round % strings.size;
                *byte ^= 1;
                ContextId id = context_id_make(&process->ids, context);
                assert_memory_not_equal(&id, &context->head.id, sizeof id);
                *byte ^= 1;
            }
        }
    }
}

static bool is_accepted(const char *bytes, size_t size)
{
    FILE *file = fopen("damaged.deck", "w");
    fwrite(bytes, 1, size, file);
    fclose(file);
    g_autoptr(Deck) deck = deck_open("damaged.deck", &error);
    return deck && deck_verify(deck, &error);
}

static const Recipe three_processes[] = {{1, 10, base}, {2, 20, base}, {3, 40, base}};

static void test_every_bit_of_every_header_is_checked(G_GNUC_UNUSED void **state)
{
    write_deck("a.deck", three_processes, 1);
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents("a.deck", &bytes, &size, NULL));
    assert_true(is_accepted(bytes, size));
    // The file's header goes with the first frame's, and the payload of the end mark with its own.
    FrameHeader frame;
    for (size_t start = 0, offset = sizeof(DeckHeader); offset < size;
         start = offset += sizeof frame + frame.stored_size) {
        memcpy(&frame, bytes + offset, sizeof frame);
        for (size_t bit = 8 * start; bit < 8 * (offset + sizeof frame + sizeof(uint64_t)); bit++) {
            ((uint8_t *)bytes)[bit / 8] ^= (uint8_t)(1 << bit % 8);
            assert_false(is_accepted(bytes, size));
            ((uint8_t *)bytes)[bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
    }
}

static void test_every_truncation_is_refused(G_GNUC_UNUSED void **state)
{
    write_deck("a.deck", three_processes, 2);
    g_autoptr(Deck) whole = deck_open("a.deck", &error);
    for (off_t size = (off_t)whole->size - 1; size >= 0; size--) {
        assert_int_equal(truncate("a.deck", size), 0);
        assert_null(deck_open("a.deck", &error));
    }
}

// Damages one byte in each of those places, and salvages the deck.
static Losses salvage(const uint64_t *places, size_t count)
{
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents("a.deck", &bytes, &size, NULL));
    for (size_t i = 0; i < count; i++) {
        bytes[places[i]] ^= 0x10;
    }
    assert_false(is_accepted(bytes, size));
    return merge((Merge){.salvages = true}, (const char *[]){"damaged.deck", NULL}).losses;
}

static void test_salvage_keeps_every_intact_context(G_GNUC_UNUSED void **state)
{
    write_deck("a.deck", three_processes, 3);
    g_autoptr(Deck) deck = deck_open("a.deck", &error);
    const Segment *second = &deck->segments.items[1];
    uint64_t answers = second->offset + second->frame_sizes[0];
    uint64_t results = answers + second->frame_sizes[1];
    const Recipe others[] = {three_processes[0], three_processes[2]};
    const uint64_t index = deck->index_offset + 40;

    // The header, the description, a session, the index and the end mark each have a substitute.
    const uint64_t spare[] = {0, 9, 60, second->offset - 1, index, deck->size - 1};
    for (size_t i = 0; i < COUNT_OF(spare); i++) {
        Losses losses = salvage(&spare[i], 1);
        assert_int_equal(losses.contexts + losses.results, 0);
        assert_int_equal(assert_holds("merged.deck", three_processes, 3), 70);
    }
    for (size_t with_index = 1; with_index <= 2; with_index++) {
        const uint64_t vital[] = {second->offset, second->offset + 40, answers + 8, answers + 40};
        for (size_t i = 0; i < COUNT_OF(vital); i++) {
            Losses losses = salvage((uint64_t[]){vital[i], index}, with_index);
            assert_int_equal(losses.contexts, 20);
            assert_int_equal(losses.may_be_more, with_index == 2);
            assert_int_equal(assert_holds("merged.deck", others, 2), 50);
        }
        assert_int_equal(salvage((uint64_t[]){results + 40, index}, with_index).results, 20);
        assert_int_equal(assert_holds("merged.deck", three_processes, 3), 50);
    }
    assert_int_equal(salvage((uint64_t[]){second->offset - 1, index}, 2).contexts, 20);
    assert_int_equal(assert_holds("merged.deck", others, 2), 50);
}

static void test_unknown_session_fields_survive_a_merge_but_not_an_extraction(G_GNUC_UNUSED void **state)
{
    const Bytes unknown_fields = {.data = (const uint8_t[]){90, 2, 'x', 'y'}, .size = 4};
    g_autoptr(RandomProcess) process = random_process_new(1, base, 0);
    process->session.process_id = 42;
    process->session.program_name = "app";
    process->session.start_unix_microseconds = 7;
    process->session.unknown_fields = unknown_fields;
    g_auto(DeckFile) file = {0};
    assert_succeeds(deck_file_open(&file, "a.deck", &error));
    deck_writer_set_session(file.writer, &process->session);
    assert_succeeds(deck_writer_add(file.writer, random_context(process), &error));
    assert_succeeds(deck_file_commit(&file, NULL, &error));

    merge((Merge){0}, (const char *[]){"a.deck", NULL});
    g_autoptr(GPtrArray) decks = deck_open_all((char *[]){"merged.deck", NULL}, &error);
    assert_succeeds(decks);
    assert_same_bytes(((const Deck *)decks->pdata[0])->sessions.items->unknown_fields, unknown_fields);

    Extraction extraction = {.decks = decks, .contexts = &(ContextRef){.number = 1}, .count = 1};
    assert_succeeds(deck_extract(&extraction, "part.deck", NULL, &error));
    g_autoptr(Deck) part = deck_open("part.deck", &error);
    assert_succeeds(part);
    assert_int_equal(part->sessions.items->unknown_fields.size, 0);
    assert_int_equal(part->sessions.items->process_id, 42);
    assert_string_equal(part->sessions.items->program_name, "app");
    assert_int_equal(part->sessions.items->start_unix_microseconds, 7);
}

static void test_unknown_head_columns_are_skipped(G_GNUC_UNUSED void **state)
{
    ColumnWriter columns = {0};
    heads_write(&columns, &(ContextHead){.name = "M", .assembly = "A", .code_bytes = 5}, &(ContextHead){0});
    buffer_put_text(column(&columns, 30), "a later fact");
    Payload payload = {0};
    HeadReader reader = {0};
    assert_succeeds(column_writer_pack(&columns, &payload, &error) && heads_read(&reader, &payload, &error));
    assert_int_equal(reader.heads.count, 1);
    assert_int_equal(reader.heads.items->code_bytes, 5);
    head_reader_free(&reader);
    buffer_free(&payload.stored);
    column_writer_free(&columns);
}

static void append_frame(Buffer *file, FrameType type, Bytes content)
{
    Payload payload = {0};
    if (type == FRAME_END) {
        buffer_put(&payload.stored, content.data, content.size);
    } else {
        assert_succeeds(payload_pack(&payload, &content, 1, &error));
    }
    FrameHeader header = {.magic = FRAME_MAGIC,
                          .type = type,
                          .stored_size = (uint32_t)payload.stored.size,
                          .unpacked_size = payload.unpacked_size};
    header.checksum = frame_checksum(&header, buffer_bytes(&payload.stored));
    buffer_put(file, &header, sizeof header);
    buffer_put(file, payload.stored.data, payload.stored.size);
    buffer_free(&payload.stored);
}

static void test_optional_frames_and_index_fields_are_skipped(G_GNUC_UNUSED void **state)
{
    write_deck("a.deck", three_processes, 3);
    g_autoptr(Deck) deck = deck_open("a.deck", &error);
    g_autofree char *original = NULL;
    assert_true(g_file_get_contents("a.deck", &original, NULL, NULL));
    const Bytes content = {.data = (const uint8_t *)"samples", .size = 7};
    Buffer file = {0};
    buffer_put(&file, original, deck->index_offset);
    append_frame(&file, FRAME_FIRST_OPTIONAL, content);
    append_frame(&file, FRAME_FIRST_OPTIONAL, content);
    uint64_t index_offset = file.size;
    optional_field_write(&deck->index, (OptionalField){.tag = 1000, .value = content});
    append_frame(&file, FRAME_INDEX, buffer_bytes(&deck->index));
    append_frame(&file, FRAME_END,
                 (Bytes){.data = (const uint8_t *)&index_offset, .size = sizeof index_offset});
    assert_true(g_file_set_contents("a.deck", (const char *)file.data, (gssize)file.size, NULL));
    assert_int_equal(assert_holds("a.deck", three_processes, 3), 70);

    Losses losses = salvage((uint64_t[]){file.size - 1}, 1);
    assert_false(losses.may_be_more);
    assert_int_equal(assert_holds("merged.deck", three_processes, 3), 70);
    buffer_free(&file);
}

static void test_a_frame_cannot_unpack_past_its_size_or_the_limit(G_GNUC_UNUSED void **state)
{
    enum {
        SIZE = 1 << 20
    };
    g_autofree uint8_t *zeros = g_malloc0(SIZE);
    Payload bomb = {0};
    // Frames of zstd may follow one another, so this is 4 GB.
    uint8_t packed[256];
    size_t size = ZSTD_compress(packed, sizeof packed, zeros, SIZE, 1);
    for (int i = 0; i < 4096; i++) {
        buffer_put(&bomb.stored, packed, size);
    }
    Buffer unpacked = {0};
    bomb.unpacked_size = UINT32_MAX;
    assert_false(payload_unpack(&bomb, &unpacked, &error));
    assert_contains(error.message, "past the limit");
    assert_int_equal(unpacked.capacity, 0);
    bomb.unpacked_size = SIZE;
    assert_false(payload_unpack(&bomb, &unpacked, &error));
    assert_contains(error.message, "stated size");
    assert_true(unpacked.capacity < 4 * SIZE);
    buffer_free(&unpacked);
    buffer_free(&bomb.stored);
}

static void test_one_entry_cannot_stand_for_endless_work(G_GNUC_UNUSED void **state)
{
    enum {
        SIZE = 1 << 20,
        USES = 2100,
    };
    g_autoptr(RandomProcess) process = random_process_new(1, base, 0);
    Context *context = random_context(process);
    g_autofree uint8_t *zeros = g_malloc0(SIZE);
    draft_put_string(random_start(process, 0, 0), zeros, SIZE);
    const Entry *entries[USES] = {draft_to_entry(&process->draft, 0, &process->arena)};
    for (size_t i = 1; i < USES; i++) {
        entries[i] = entries[0];
    }
    context->asked = (EntryList){entries, USES};
    g_auto(DeckFile) file = {0};
    assert_succeeds(deck_file_open(&file, "a.deck", &error));
    deck_writer_set_session(file.writer, &process->session);
    assert_succeeds(deck_writer_add(file.writer, context, &error) && deck_file_commit(&file, NULL, &error));
    g_autoptr(Deck) deck = deck_open("a.deck", &error);
    assert_false(deck_check(deck, &error));
    assert_contains(error.message, "past the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_contexts_come_back_as_they_were_written),
        scratch_test(test_merge_of_a_split_equals_the_whole),
        scratch_test(test_merge_keeps_the_richer_duplicate),
        scratch_test(test_an_id_follows_every_word_but_no_address),
        scratch_test(test_every_bit_of_every_header_is_checked),
        scratch_test(test_every_truncation_is_refused),
        scratch_test(test_salvage_keeps_every_intact_context),
        scratch_test(test_unknown_session_fields_survive_a_merge_but_not_an_extraction),
        scratch_test(test_unknown_head_columns_are_skipped),
        scratch_test(test_optional_frames_and_index_fields_are_skipped),
        scratch_test(test_a_frame_cannot_unpack_past_its_size_or_the_limit),
        scratch_test(test_one_entry_cannot_stand_for_endless_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
