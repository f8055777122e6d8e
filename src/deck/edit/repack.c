#include "deck/edit/repack.h"

#include "deck/pipeline.h"
#include "os/scratch_file.h"

// Each stays open while its contexts wait.
enum {
    MOST_DECKS_JOINED = 32
};

typedef struct {
    const Deck *deck;
    uint32_t number;
} Pick;

// Contexts of one session: a whole segment, parts of segments that come to no more than one, or segments
// that a split has parted.
typedef struct {
    const Repacking *options;
    const Deck *deck; // of the first segment
    const Segment *first_segment;
    bool is_whole;
    VECTOR(Pick) picks;
    double share; // of a segment
    Deck *owned;  // the contexts packed anew, or a deck to release
    Statics *statics;
} Job;

struct Repacker {
    DeckWriter *writer;
    Repacking options;
    Pipeline *pipeline;
    Job *open_job;
    GQueue released; // decks that the open job may need
};

static void free_job(void *item)
{
    Job *job = item;
    free(job->picks.items);
    deck_close(job->owned);
    statics_free(job->statics);
    g_free(job);
}

Session session_for_selection(const Session *session)
{
    Session bare = *session;
    bare.assemblies = bare.unknown_fields = (Bytes){0};
    bare.settings = settings_for_replay(session->settings, NULL);
    return bare;
}

static void set_session(DeckWriter *writer, const Job *job)
{
    Session session = job->deck->sessions.items[job->first_segment->session];
    Arena arena = {0};
    session.assemblies = deck_read_assemblies(job->deck, &session, &arena);
    Session bare = session_for_selection(&session);
    deck_writer_set_session(writer, job->options->is_selection ? &bare : &session);
    arena_free(&arena);
    free((void *)bare.settings);
}

// `writer` may be NULL.
static bool read_contexts(Job *job, DeckReader *reader, DeckWriter *writer, Error *error)
{
    for (size_t i = 0; i < job->picks.count; i++) {
        const Context *context =
            deck_read_context(reader, job->picks.items[i].deck, job->picks.items[i].number,
                              writer && !job->options->thin, error);
        if (!context || (writer && !deck_writer_add(writer, context, error))) {
            return false;
        }
        if (job->statics) {
            statics_add_context(job->statics, context);
        }
    }
    return true;
}

static bool work(void *item, DeckReader *reader, Error *error)
{
    Job *job = item;
    if (job->picks.count == 0) {
        return true;
    }
    job->statics = job->options->statics ? statics_new() : NULL;
    if (job->is_whole) {
        return !job->statics || read_contexts(job, reader, NULL, error);
    }
    FILE *stream = scratch_file_in_memory(error);
    if (!stream) {
        return false;
    }
    g_autoptr(DeckWriter) writer = deck_writer_new(stream);
    set_session(writer, job);
    if (read_contexts(job, reader, writer, error) && deck_writer_finish(writer, error)) {
        job->owned = deck_open_stream(stream, job->deck->path, error);
    }
    fclose(stream);
    return job->owned != NULL;
}

static bool finish(void *item, void *state, Error *error)
{
    const Job *job = item;
    const Repacker *repacker = state;
    if (job->picks.count == 0) {
        return true;
    }
    if (job->statics) {
        statics_add_all(repacker->options.statics, job->statics);
    }
    set_session(repacker->writer, job);
    if (job->is_whole) {
        return deck_writer_copy(repacker->writer, job->deck, job->first_segment, job->options->thin, error);
    }
    for (size_t i = 0; i < job->owned->segments.count; i++) {
        if (!deck_writer_copy(repacker->writer, job->owned, &job->owned->segments.items[i], false, error)) {
            return false;
        }
    }
    return true;
}

Repacker *repacker_new(DeckWriter *writer, Repacking options)
{
    Repacker *repacker = g_new0(Repacker, 1);
    *repacker =
        (Repacker){writer, options, pipeline_new((Stages){work, finish, free_job, repacker, options.reader})};
    return repacker;
}

void repacker_free(Repacker *repacker)
{
    if (repacker) {
        pipeline_free(repacker->pipeline);
        g_clear_pointer(&repacker->open_job, free_job);
        g_queue_clear_full(&repacker->released, (GDestroyNotify)deck_close);
        g_free(repacker);
    }
}

static bool close_job(Repacker *repacker, Error *error)
{
    bool goes_on =
        !repacker->open_job || pipeline_add(repacker->pipeline, g_steal_pointer(&repacker->open_job), error);
    while (goes_on && repacker->released.length > 0) {
        Job release = {.owned = g_queue_pop_head(&repacker->released)};
        goes_on = pipeline_add(repacker->pipeline, g_memdup2(&release, sizeof release), error);
    }
    return goes_on;
}

static bool is_same_session(const Session *one, const Session *other)
{
    if (one->process != other->process || strcmp(one->interface->text, other->interface->text) != 0) {
        return false;
    }
    Buffer bytes = {0};
    session_write(one, &bytes);
    size_t size = bytes.size;
    session_write(other, &bytes);
    bool is_same = bytes.size == 2 * size && memcmp(bytes.data, bytes.data + size, size) == 0;
    buffer_free(&bytes);
    return is_same;
}

static bool can_take(const Job *job, const Deck *deck, const Segment *segment, double share)
{
    bool is_next_deck = job->picks.items[job->picks.count - 1].deck != deck;
    const Session *session = &job->deck->sessions.items[job->first_segment->session];
    return (is_next_deck ? job->options->joins_parts : job->share + share <= 1) &&
           is_same_session(session, &deck->sessions.items[segment->session]);
}

bool repacker_add(Repacker *repacker, const Deck *deck, const ContextRef *contexts, size_t count,
                  Error *error)
{
    for (size_t start = 0, taken; start < count; start += taken) {
        const Segment *segment = deck_segment_of(deck, contexts[start].number);
        taken = selection_count_in_segment(segment, contexts + start, count - start);
        double share = (double)taken / segment->count;
        if (!(repacker->open_job && can_take(repacker->open_job, deck, segment, share))) {
            if (!close_job(repacker, error)) {
                return false;
            }
            repacker->open_job = g_memdup2(&(Job){&repacker->options, deck, segment}, sizeof(Job));
        }
        Job *job = repacker->open_job;
        job->is_whole = job->picks.count == 0 && taken == segment->count;
        job->share += share;
        for (size_t i = start; i < start + taken; i++) {
            VECTOR_PUSH(&job->picks, (Pick){deck, contexts[i].number});
        }
    }
    return true;
}

bool repacker_release(Repacker *repacker, Deck *deck, Error *error)
{
    g_queue_push_tail(&repacker->released, deck);
    return repacker->released.length < MOST_DECKS_JOINED || close_job(repacker, error);
}

bool repacker_finish(Repacker *repacker, Error *error)
{
    return close_job(repacker, error) && pipeline_drain(repacker->pipeline, error);
}
