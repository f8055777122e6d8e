#include "deck/check.h"

#include "deck/pipeline.h"

static bool advise(Error *error)
{
    Error cause = *error;
    return FAIL(error, "%s; " DECK_SALVAGE_ADVICE, cause.message);
}

static bool verify_segment(const Deck *deck, const Segment *segment, Payload *payload, Error *error)
{
    FrameType last = segment_is_thin(segment) ? FRAME_ANSWERS : FRAME_RESULTS;
    for (FrameType type = FRAME_HEADS; type <= last; type++) {
        if (!deck_read_frame(deck, segment, type, payload, error)) {
            error_prefix(error, "%s, contexts %u-%u", deck->path, segment->first,
                         segment->first + segment->count - 1);
            return false;
        }
    }
    return true;
}

// Descriptions, sessions and optional frames fill all the space between segments.
static bool verify_gap(const Deck *deck, uint64_t offset, uint64_t end, Payload *payload, Error *error)
{
    for (FrameHeader frame; offset < end; offset += sizeof frame + frame.stored_size) {
        if (!deck_read_frame_at(deck, offset, &frame, payload, error)) {
            error_prefix(error, "%s", deck->path);
            return false;
        }
        if ((frame.type != FRAME_DESCRIPTION && frame.type != FRAME_SESSION &&
             frame.type < FRAME_FIRST_OPTIONAL) ||
            offset + sizeof frame + frame.stored_size > end) {
            return FAIL(error, "%s: damaged: its index does not know the frame at byte %" G_GUINT64_FORMAT,
                        deck->path, offset);
        }
    }
    return true;
}

static bool verify_gaps(const Deck *deck, Payload *payload, Error *error)
{
    uint64_t offset = sizeof(DeckHeader);
    for (size_t i = 0; i < deck->segments.count; i++) {
        const Segment *segment = &deck->segments.items[i];
        if (!verify_gap(deck, offset, segment->offset, payload, error)) {
            return false;
        }
        offset = segment->offset + segment_stored_size(segment);
    }
    return verify_gap(deck, offset, deck->index_offset, payload, error);
}

bool deck_verify(const Deck *deck, Error *error)
{
    Payload payload = {0};
    bool is_intact = verify_gaps(deck, &payload, error);
    for (size_t i = 0; is_intact && i < deck->segments.count; i++) {
        is_intact = verify_segment(deck, &deck->segments.items[i], &payload, error);
    }
    buffer_free(&payload.stored);
    return is_intact || advise(error);
}

bool deck_verify_selected(const GPtrArray *decks, const GArray *contexts, Error *error)
{
    const ContextRef *refs = (const ContextRef *)contexts->data;
    Payload payload = {0};
    bool is_intact = true;
    for (size_t start = 0, in_deck = 0, count; is_intact && start < contexts->len; start += count) {
        const Deck *deck = decks->pdata[refs[start].deck];
        const Segment *segment = deck_segment_of(deck, refs[start].number);
        count = selection_count_in_segment(segment, refs + start, contexts->len - start);
        in_deck = count + (start > 0 && refs[start - 1].deck == refs[start].deck ? in_deck : 0);
        is_intact = verify_segment(deck, segment, &payload, error) &&
                    (in_deck < deck->context_count || verify_gaps(deck, &payload, error));
    }
    buffer_free(&payload.stored);
    return is_intact || advise(error);
}

bool deck_check_segment(DeckReader *reader, const Deck *deck, const Segment *segment, bool with_results,
                        Error *error)
{
    for (uint32_t i = 0; i < segment->count; i++) {
        if (!deck_read_context(reader, deck, segment->first + i, with_results, error)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    const Deck *deck;
    const Segment *segment;
} Job;

static bool check_job(void *item, DeckReader *reader, Error *error)
{
    const Job *job = item;
    return deck_check_segment(reader, job->deck, job->segment, true, error);
}

bool deck_check(const Deck *deck, Error *error)
{
    Payload payload = {0};
    bool is_intact = verify_gaps(deck, &payload, error);
    buffer_free(&payload.stored);
    g_autoptr(Pipeline) pipeline = pipeline_new((Stages){.work = check_job, .free_job = g_free});
    for (size_t i = 0; is_intact && i < deck->segments.count; i++) {
        is_intact =
            pipeline_add(pipeline, g_memdup2(&(Job){deck, &deck->segments.items[i]}, sizeof(Job)), error);
    }
    return (is_intact && pipeline_drain(pipeline, error)) || advise(error);
}
