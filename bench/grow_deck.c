// grow_deck OUTPUT COUNT DECK...
// Writes a deck of COUNT contexts by going round the given recordings. Each round is stored as other
// processes, and gives every method a deeper IL stack than the round before. That makes it another compile
// with another id, yet with the same questions and the same result, so the deck still verifies.
#include "deck/context_id.h"
#include "deck/deck_file.h"
#include "deck/reader.h"
#include "iface/visit.h"

typedef struct {
    DeckWriter *writer;
    DeckReader *reader;
    uint32_t wanted;
    uint32_t round;
    GHashTable *ids; // of the recordings, which may hold a compile twice
    Arena arena;
} Grower;

static void deepen_stack(Grower *grower, Context *context)
{
    size_t count = context->asked.count;
    const Entry **entries =
        arena_copy(&grower->arena, (const void *)context->asked.entries, count * sizeof(Entry *));
    entries[0] = arena_copy(&grower->arena, entries[0], entries[0]->size);
    *(uint64_t *)entry_value(context->session->interface, entries[0], "maxStack").place += grower->round;
    context->asked.entries = entries;
}

static bool add_segment(Grower *grower, const Deck *deck, const Segment *segment, Error *error)
{
    Session session = deck->sessions.items[segment->session];
    session.process += grower->round;
    deck_writer_set_session(grower->writer, &session);
    IdMaker ids = {0};
    bool added = true;
    for (uint32_t i = 0; added && i < segment->count && deck_writer_count(grower->writer) < grower->wanted;
         i++) {
        const Context *recorded = deck_read_context(grower->reader, deck, segment->first + i, true, error);
        added = recorded != NULL;
        if (added && g_hash_table_add(grower->ids, GSIZE_TO_POINTER(recorded->head.id.words[0]))) {
            Context context = *recorded;
            arena_reset(&grower->arena);
            deepen_stack(grower, &context);
            context.head.id = context_id_make(&ids, &context);
            added = deck_writer_add(grower->writer, &context, error);
        }
    }
    id_maker_free(&ids);
    return added;
}

static bool add_round(Grower *grower, const GPtrArray *decks, Error *error)
{
    g_hash_table_remove_all(grower->ids);
    for (guint i = 0; i < decks->len; i++) {
        const Deck *deck = decks->pdata[i];
        for (size_t j = 0; j < deck->segments.count; j++) {
            if (!add_segment(grower, deck, &deck->segments.items[j], error)) {
                return false;
            }
        }
    }
    return g_hash_table_size(grower->ids) > 0 || FAIL(error, "the decks are empty");
}

static bool grow(const char *path, uint32_t wanted, char *const *inputs, Error *error)
{
    g_autoptr(GPtrArray) decks = deck_open_all(inputs, error);
    g_auto(DeckFile) file = {0};
    if (!decks || !deck_file_open(&file, path, error)) {
        return false;
    }
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    Grower grower = {file.writer, reader, wanted, .ids = ids};
    bool added = true;
    for (; added && deck_writer_count(file.writer) < wanted; grower.round++) {
        added = add_round(&grower, decks, error);
    }
    arena_free(&grower.arena);
    return added && deck_file_commit(&file, NULL, error);
}

int main(int count, char **words)
{
    guint64 wanted;
    if (count < 4 || !g_ascii_string_to_unsigned(words[2], 10, 1, DECK_MAX_CONTEXTS, &wanted, NULL)) {
        fputs("usage: grow_deck OUTPUT COUNT DECK...\n", stderr);
        return STATUS_BAD_INPUT;
    }
    Error error;
    if (!grow(words[1], (uint32_t)wanted, words + 3, &error)) {
        fprintf(stderr, "grow_deck: %s\n", error.message);
        return (int)error.status;
    }
    return STATUS_CLEAN;
}
