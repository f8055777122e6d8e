// Recordings of more processes than one index frame could describe in full.
#include "deck/check.h"
#include "deck/deck_file.h"
#include "deck/edit/merge.h"

#include "random_deck.h"
#include "scratch.h"

#include <malloc.h>

enum {
    ASSEMBLIES_SIZE = 1 << 16,
    PROCESS_COUNT = DECK_MAX_FRAME_SIZE / ASSEMBLIES_SIZE + 50,
};

static Bytes make_assemblies(uint32_t process_index)
{
    static char list[ASSEMBLIES_SIZE];
    memset(list, 'a', sizeof list - 1);
    memcpy(list, &process_index, sizeof process_index);
    return (Bytes){.data = (const uint8_t *)list, .size = sizeof list};
}

static size_t get_heap_size(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void assert_has_every_process(const char *path)
{
    Error error;
    g_autoptr(Deck) deck = deck_open(path, &error);
    assert_true(deck && deck_verify(deck, &error) && deck_is_complete(deck));
    assert_int_equal(deck->context_count, PROCESS_COUNT);
    for (uint32_t i = 0; i < PROCESS_COUNT; i++) {
        Arena arena = {0};
        Bytes assemblies = deck_read_assemblies(deck, &deck->sessions.items[i], &arena);
        assert_int_equal(assemblies.size, ASSEMBLIES_SIZE);
        assert_true(memcmp(assemblies.data, make_assemblies(i).data, ASSEMBLIES_SIZE) == 0);
        arena_free(&arena);
    }
}

static void test_lists_of_assemblies_stay_out_of_memory_and_the_index(G_GNUC_UNUSED void **state)
{
    Error error;
    g_auto(DeckFile) file = {0};
    assert_true(deck_file_open(&file, "many.deck", &error));
    g_autoptr(RandomProcess) process = random_process_new(1, 0x7f0000000000, 0);
    const Context *context = random_context(process);
    size_t early_heap_size = 0;
    for (uint32_t i = 0; i < PROCESS_COUNT; i++) {
        process->session.process = i;
        process->session.assemblies = make_assemblies(i);
        deck_writer_set_session(file.writer, &process->session);
        assert_true(deck_writer_has_room_for_session(file.writer));
        assert_true(deck_writer_add(file.writer, context, &error));
        if (i == 100) {
            early_heap_size = get_heap_size();
        }
    }
    assert_true(get_heap_size() < early_heap_size + (size_t)PROCESS_COUNT * 1024);
    assert_true(deck_file_commit(&file, NULL, &error));
    assert_has_every_process("many.deck");

    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, "many.deck");
    assert_true(deck_merge(&(Merge){.inputs = inputs, .keeps_duplicates = true}, "merged.deck", &(Merged){0},
                           &error));
    assert_has_every_process("merged.deck");
}

static void test_a_full_index_has_no_room_and_is_still_written(G_GNUC_UNUSED void **state)
{
    Error error;
    g_auto(DeckFile) file = {0};
    assert_true(deck_file_open(&file, "full.deck", &error));
    g_autoptr(RandomProcess) process = random_process_new(1, 0x7f0000000000, 0);
    const Context *context = random_context(process);
    g_autofree char *long_path = g_strnfill(1 << 20, 'a');
    process->session.jit_path = long_path;
    uint32_t count = 0;
    for (; count < 200; count++) {
        process->session.process = count;
        deck_writer_set_session(file.writer, &process->session);
        if (!deck_writer_has_room_for_session(file.writer)) {
            break;
        }
        assert_true(deck_writer_add(file.writer, context, &error));
    }
    assert_int_equal(count, 95);
    assert_true(deck_file_commit(&file, NULL, &error));
    g_autoptr(Deck) deck = deck_open("full.deck", &error);
    assert_true(deck && deck->context_count == count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_lists_of_assemblies_stay_out_of_memory_and_the_index),
        scratch_test(test_a_full_index_has_no_room_and_is_still_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
