#include "deck/edit/merge.h"

#include "deck/context_id.h"
#include "deck/edit/duplicates.h"
#include "deck/edit/merge_inputs.h"
#include "deck/edit/repack.h"
#include "deck/reader.h"

typedef struct {
    Deck *deck; // NULL where it is to be opened again
    uint64_t index_hash;
} Input;

typedef struct {
    const Merge *merge;
    Input *inputs;
    Duplicates duplicates;
    size_t next_candidate;
    SharedFile *temporary_decks;
} Merger;

static void merger_free(Merger *merger)
{
    for (guint i = 0; i < merger->merge->inputs->len; i++) {
        deck_close(merger->inputs[i].deck);
    }
    g_free(merger->inputs);
    shared_file_unref(merger->temporary_decks);
    duplicates_free(&merger->duplicates);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Merger, merger_free)

static bool weigh_segment(Merger *merger, DeckReader *reader, const Deck *deck, const Segment *segment,
                          Error *error)
{
    const Session *session = &deck->sessions.items[segment->session];
    uint64_t result = merger->merge->thin || segment_is_thin(segment) ? 0 : session->jit_hash | 1;
    IdMaker ids = {0};
    bool is_read = true;
    for (uint32_t number = segment->first; is_read && number - segment->first < segment->count; number++) {
        const ContextHead *head = deck_read_head(reader, deck, number, error);
        const Context *context =
            head && session->variant_count ? deck_read_context(reader, deck, number, false, error) : NULL;
        is_read = head && (context || !session->variant_count);
        if (is_read) {
            duplicates_add(&merger->duplicates, head, result,
                           context ? context_variants_hash(&ids, context) : 0);
        }
    }
    id_maker_free(&ids);
    return is_read;
}

// The first pass: it verifies every input, and finds the duplicates.
static bool survey(Merger *merger, Merged *merged, Error *error)
{
    const Merge *merge = merger->merge;
    g_autoptr(DeckReader) reader = deck_reader_new();
    uint64_t total = 0;
    for (guint i = 0; i < merge->inputs->len; i++) {
        bool is_original;
        g_autoptr(Deck) deck = merge_input_open(
            merge->inputs->pdata[i], merge->salvages ? &merged->losses : NULL, &is_original, error);
        if (!deck) {
            return false;
        }
        if ((total += deck->context_count) > DECK_MAX_CONTEXTS) {
            return FAIL(error, "a merge reads at most %d contexts", DECK_MAX_CONTEXTS);
        }
        merged->is_complete &= deck_is_complete(deck);
        for (size_t j = 0; !merge->keeps_duplicates && j < deck->segments.count; j++) {
            if (!weigh_segment(merger, reader, deck, &deck->segments.items[j], error)) {
                return false;
            }
        }
        deck_reader_forget(reader);
        merger->inputs[i].index_hash = deck->index_hash;
        if (!is_original) {
            if (!deck_release_resources(deck, &merger->temporary_decks, error)) {
                return false;
            }
            merger->inputs[i].deck = g_steal_pointer(&deck);
        }
    }
    merged->duplicates = merger->duplicates.dropped;
    return total > 0 || !merge->salvages || FAIL(error, "no context is intact, so nothing was written");
}

static Deck *reopen(Merger *merger, guint index, Error *error)
{
    Input *input = &merger->inputs[index];
    const char *path = merger->merge->inputs->pdata[index];
    g_autoptr(Deck) deck = input->deck ? g_steal_pointer(&input->deck) : deck_open(path, error);
    if (deck && deck->index_hash != input->index_hash) {
        error_set(error, STATUS_BAD_INPUT, "%s changed while it was being merged", path);
        return NULL;
    }
    return g_steal_pointer(&deck);
}

static bool add_kept(Merger *merger, Repacker *repacker, const Deck *deck, Error *error)
{
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(ContextRef));
    for (size_t i = 0; i < deck->segments.count; i++) {
        const Segment *segment = &deck->segments.items[i];
        for (ContextRef ref = {0, segment->first}; ref.number - segment->first < segment->count;
             ref.number++) {
            if (merger->merge->keeps_duplicates ||
                !merger->duplicates.candidates.items[merger->next_candidate++].is_dropped) {
                g_array_append_val(kept, ref);
            }
        }
    }
    return repacker_add(repacker, deck, (const ContextRef *)kept->data, kept->len, error);
}

bool deck_merge(const Merge *merge, const char *path, Merged *merged, Error *error)
{
    *merged = (Merged){.is_complete = true};
    g_auto(Merger) merger = {merge, g_new0(Input, merge->inputs->len)};
    g_auto(DeckFile) file = {0};
    if (!deck_file_open(&file, path, error) || !survey(&merger, merged, error)) {
        return false;
    }
    if (!merged->is_complete) {
        deck_writer_note_loss(file.writer);
    }
    g_autoptr(Repacker) repacker =
        repacker_new(file.writer, (Repacking){.thin = merge->thin, .joins_parts = !merge->keeps_duplicates});
    for (guint i = 0; i < merge->inputs->len; i++) {
        Deck **deck = &merger.inputs[i].deck;
        *deck = reopen(&merger, i, error);
        if (*deck) {
            deck_writer_copy_losses(file.writer, *deck);
        }
        if (!*deck || !add_kept(&merger, repacker, *deck, error) ||
            !repacker_release(repacker, g_steal_pointer(deck), error)) {
            return false;
        }
    }
    return repacker_finish(repacker, error) && deck_file_commit(&file, &merged->size, error);
}
