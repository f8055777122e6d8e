#include "deck/reader.h"

#include "deck/entry_reader.h"
#include "deck/heads.h"

struct DeckReader {
    const Deck *deck;
    const Segment *segment; // whose heads have been read
    bool has_answers;
    bool has_results;
    uint32_t measured_count; // of the segment's contexts, as far as they were read with names
    uint64_t measured_size;
    Payload payload;
    HeadReader heads;
    EntryReader *entries;
    ResultReader results;
    Context context;
};

DeckReader *deck_reader_new(void)
{
    DeckReader *reader = g_new0(DeckReader, 1);
    reader->entries = entry_reader_new();
    return reader;
}

void deck_reader_free(DeckReader *reader)
{
    if (reader) {
        buffer_free(&reader->payload.stored);
        head_reader_free(&reader->heads);
        entry_reader_free(reader->entries);
        result_reader_free(&reader->results);
        g_free(reader);
    }
}

void deck_reader_forget(DeckReader *reader)
{
    reader->segment = NULL;
}

static void *fail_in(const Deck *deck, const Segment *segment, Error *error)
{
    error_prefix(error, "%s, contexts %u-%u", deck->path, segment->first,
                 segment->first + segment->count - 1);
    return NULL;
}

const ContextHead *deck_read_head(DeckReader *reader, const Deck *deck, uint32_t number, Error *error)
{
    const Segment *segment = reader->segment;
    if (!segment || reader->deck != deck || number - segment->first >= segment->count) {
        segment = deck_segment_of(deck, number);
        reader->segment = NULL;
        reader->has_answers = reader->has_results = false;
        reader->measured_size = reader->measured_count = 0;
        if (!deck_read_frame(deck, segment, FRAME_HEADS, &reader->payload, error) ||
            !heads_read(&reader->heads, &reader->payload, error)) {
            return fail_in(deck, segment, error);
        }
        if (reader->heads.heads.count != segment->count) {
            error_set(error, STATUS_BAD_INPUT, "damaged: the index gives another number of contexts");
            return fail_in(deck, segment, error);
        }
        reader->deck = deck;
        reader->segment = segment;
    }
    return &reader->heads.heads.items[number - segment->first];
}

static bool read_answers(DeckReader *reader, Error *error)
{
    const Segment *segment = reader->segment;
    reader->has_answers = reader->has_answers ||
                          (deck_read_frame(reader->deck, segment, FRAME_ANSWERS, &reader->payload, error) &&
                           entry_reader_open(reader->entries, &reader->payload, reader->context.session,
                                             reader->heads.heads.items, segment->count, error));
    return reader->has_answers;
}

static bool read_results(DeckReader *reader, Error *error)
{
    reader->has_results =
        reader->has_results ||
        (deck_read_frame(reader->deck, reader->segment, FRAME_RESULTS, &reader->payload, error) &&
         results_read(&reader->results, &reader->payload, reader->segment->count, error));
    return reader->has_results;
}

// Naming an entry again costs the deck a byte, and whoever walks the context the whole entry.
static bool measure(DeckReader *reader, size_t index, Error *error)
{
    const Context *context = &reader->context;
    size_t answer_lists = 1 + context->session->variant_count;
    for (size_t i = 0; index >= reader->measured_count && i < answer_lists + context->own_naming_count; i++) {
        EntryList list = i == 0             ? context->asked
                         : i < answer_lists ? context->variants[i - 1]
                                            : context->own_namings[i - answer_lists];
        for (size_t j = 0; j < list.count; j++) {
            reader->measured_size += list.entries[j]->size;
        }
    }
    reader->measured_count = MAX(reader->measured_count, (uint32_t)index + 1);
    return reader->measured_size <= DECK_MAX_SEGMENT_USE ||
           FAIL(error, "a segment's contexts are past the limit of %d bytes of entries",
                DECK_MAX_SEGMENT_USE);
}

static const Context *read_context(DeckReader *reader, const Deck *deck, uint32_t number, bool with_names,
                                   bool with_result, Error *error)
{
    const ContextHead *head = deck_read_head(reader, deck, number, error);
    if (!head) {
        return NULL;
    }
    const Segment *segment = reader->segment;
    size_t index = number - segment->first;
    Context *context = &reader->context;
    context->session = &deck->sessions.items[segment->session];
    context->head = *head;
    context->has_result = with_result && !segment_is_thin(segment);
    if (!read_answers(reader, error) ||
        !entry_reader_get(reader->entries, index, with_names, context, error) ||
        (with_names && !measure(reader, index, error)) ||
        (context->has_result && !read_results(reader, error))) {
        return fail_in(deck, segment, error);
    }
    for (size_t part = 0; part < PART_COUNT; part++) {
        context->parts[part] =
            context->has_result ? reader->results.parts.items[index * PART_COUNT + part] : (Bytes){0};
    }
    return context;
}

const Context *deck_read_context(DeckReader *reader, const Deck *deck, uint32_t number, bool with_result,
                                 Error *error)
{
    return read_context(reader, deck, number, true, with_result, error);
}

const Context *deck_read_unnamed(DeckReader *reader, const Deck *deck, uint32_t number, bool with_result,
                                 Error *error)
{
    return read_context(reader, deck, number, false, with_result, error);
}

const Pool *deck_read_pool(DeckReader *reader, uint32_t call, Error *error)
{
    const Pool *pool = entry_reader_pool(reader->entries, call, error);
    return pool ? pool : fail_in(reader->deck, reader->segment, error);
}
