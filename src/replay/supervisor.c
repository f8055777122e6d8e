#include "replay/supervisor.h"

#include "os/clock.h"
#include "replay/worker.h"

#include <poll.h>

enum {
    TICK_MILLISECONDS = 100,
    // Outcomes that wait for an earlier one. Past this, only the worker that they wait for goes on.
    MAX_WAITING_BYTES = 128 << 20,
    LEAST_SPLIT = 8,
};

typedef struct {
    Worker worker;
    bool is_running;
    Range range;    // from the first context whose outcome has not been taken
    uint32_t seen;  // where it was at the last tick
    double stalled; // seconds that it has been there
} Post;

typedef struct {
    const Side *side;
    const Crew *crew;
    const Replay *replay;
    Assignment assignment;
    Post *posts;
    size_t post_count;
    uint32_t unassigned;
    uint32_t delivered;
    GHashTable *waiting; // from the index of the first to GBytes of outcomes
    size_t waiting_bytes;
    size_t done;
    Error *error;
} Supervisor;

static const Outcome no_fitting_jit = {
    {.verdict = VERDICT_MISSING, .is_unrecordable = true}, "a JIT of its .NET version", ""};

static const Configuration *configuration_at(const Supervisor *supervisor, uint32_t index)
{
    return side_configuration(supervisor->side, supervisor->replay->contexts[index]);
}

static uint64_t memory_limit(const Supervisor *supervisor)
{
    return (uint64_t)(supervisor->crew->megabytes ? supervisor->crew->megabytes : DEFAULT_WORKER_MEGABYTES)
           << 20;
}

// Takes the buffer.
static void file_outcomes(Supervisor *supervisor, uint32_t first, size_t count, Buffer *outcomes)
{
    supervisor->done += count;
    if (count == 0) {
        buffer_free(outcomes);
        return;
    }
    supervisor->waiting_bytes += outcomes->size;
    g_hash_table_insert(supervisor->waiting, GUINT_TO_POINTER(first),
                        g_bytes_new_with_free_func(outcomes->data, outcomes->size, free, outcomes->data));
}

static bool deliver(Supervisor *supervisor)
{
    const Replay *replay = supervisor->replay;
    void *found;
    while (g_hash_table_steal_extended(supervisor->waiting, GUINT_TO_POINTER(supervisor->delivered), NULL,
                                       &found)) {
        g_autoptr(GBytes) outcomes = found;
        Cursor cursor = cursor_over((Bytes){g_bytes_get_data(outcomes, NULL), g_bytes_get_size(outcomes)});
        supervisor->waiting_bytes -= cursor_left(&cursor);
        for (Outcome outcome; outcome_read(&outcome, &cursor);) {
            if (!replay->visit(supervisor->delivered++, &outcome, replay->state, supervisor->error)) {
                return false;
            }
        }
    }
    return true;
}

// The contexts that follow, as far as they are in one segment. Reading a segment twice would cost time.
static Range take_segment(Supervisor *supervisor)
{
    const Replay *replay = supervisor->replay;
    while (supervisor->unassigned < replay->count) {
        Range range = {supervisor->unassigned, supervisor->unassigned};
        ContextRef first = replay->contexts[range.next];
        const Segment *segment =
            deck_segment_of(side_decks(supervisor->side)->pdata[first.deck], first.number);
        range.end += (uint32_t)selection_count_in_segment(segment, replay->contexts + range.next,
                                                          replay->count - range.next);
        supervisor->unassigned = range.end;
        if (configuration_at(supervisor, range.next)) {
            return range;
        }
        Buffer outcomes = {0};
        for (uint32_t i = range.next; i < range.end; i++) {
            outcome_write(&no_fitting_jit, &outcomes);
        }
        file_outcomes(supervisor, range.next, range.end - range.next, &outcomes);
    }
    return (Range){0};
}

static uint32_t length_of(Range range)
{
    return range.end > range.next ? range.end - range.next : 0;
}

static Range take_from_busiest(Supervisor *supervisor)
{
    Post *busiest = NULL;
    uint32_t most = 0;
    for (Post *post = supervisor->posts; post < supervisor->posts + supervisor->post_count; post++) {
        uint32_t remaining = post->is_running ? length_of(worker_remaining(&post->worker)) : 0;
        busiest = remaining > most ? post : busiest;
        most = MAX(most, remaining);
    }
    Range taken = busiest ? worker_split(&busiest->worker, LEAST_SPLIT) : (Range){0};
    if (length_of(taken) > 0) {
        busiest->range.end = taken.next;
    }
    return taken;
}

static bool employ(Supervisor *supervisor, Post *post)
{
    bool may_run_ahead = supervisor->waiting_bytes < MAX_WAITING_BYTES;
    if (length_of(post->range) == 0 && may_run_ahead) {
        post->range = take_segment(supervisor);
        post->range = length_of(post->range) > 0 ? post->range : take_from_busiest(supervisor);
    }
    if (length_of(post->range) == 0 || (!may_run_ahead && post->range.next != supervisor->delivered)) {
        return true;
    }
    // A JIT that leaks is replaced before it reaches the limit in some blameless context.
    Worker *worker = &post->worker;
    const Configuration *configuration = configuration_at(supervisor, post->range.next);
    if (worker->configuration != configuration || worker_added_bytes(worker) > memory_limit(supervisor) / 4) {
        char guid[GUID_TEXT_SIZE];
        worker_stop(worker);
        if (!worker_start(worker, configuration, &supervisor->assignment, supervisor->crew->timeout, guid,
                          supervisor->error)) {
            return false;
        }
    }
    worker_assign(worker, post->range);
    post->is_running = true;
    post->stalled = 0;
    return true;
}

// `cause` is NULL where the worker has only paused. Otherwise it is gone, and the context at hand gets the
// verdict.
static void take_outcomes(Supervisor *supervisor, Post *post, Verdict verdict, const char *cause)
{
    Buffer outcomes = {0};
    Buffer printed = {0};
    worker_take_outcomes(&post->worker, &outcomes, &printed);
    // A JIT gone astray may have written over these, so they are counted and not believed.
    Cursor cursor = cursor_over(buffer_bytes(&outcomes));
    uint32_t count = 0;
    size_t sound_size = 0;
    for (Outcome outcome; count < length_of(post->range) && outcome_read(&outcome, &cursor); count++) {
        sound_size = outcomes.size - cursor_left(&cursor);
    }
    outcomes.size = sound_size;
    if (cause && count < length_of(post->range)) {
        buffer_put_text(&printed, "");
        outcome_write(
            &(Outcome){{.verdict = verdict, .ending = ENDING_CRASHED}, cause, (const char *)printed.data},
            &outcomes);
        count++;
    }
    file_outcomes(supervisor, post->range.next, count, &outcomes);
    buffer_free(&printed);
    post->range.next += count;
    post->is_running = false;
    if (cause) {
        worker_stop(&post->worker);
    }
}

static bool hear_from(Supervisor *supervisor, Post *post)
{
    WorkerNews news = worker_news(&post->worker, supervisor->error);
    g_autofree char *end = news == WORKER_DIED ? worker_kill(&post->worker) : NULL;
    g_autofree char *cause = end ? g_strconcat("the JIT ", end, NULL) : NULL;
    if (news != WORKER_GAVE_UP) {
        take_outcomes(supervisor, post, VERDICT_CRASHED, cause);
    }
    return news != WORKER_GAVE_UP;
}

static void watch(Supervisor *supervisor, Post *post, double seconds)
{
    uint32_t position = worker_remaining(&post->worker).next;
    post->stalled = position == post->seen ? post->stalled + seconds : 0;
    post->seen = position;
    bool hangs = post->stalled >= supervisor->crew->timeout;
    if (!hangs && (post->stalled == 0 || worker_added_bytes(&post->worker) <= memory_limit(supervisor))) {
        return;
    }
    g_free(worker_kill(&post->worker));
    g_autofree char *cause =
        hangs ? g_strdup_printf("no end after %g seconds", supervisor->crew->timeout)
              : g_strdup_printf("the JIT took more than %u MB", (unsigned)(memory_limit(supervisor) >> 20));
    // It may have moved on just before it was killed, and then no context is to blame.
    bool is_still_there =
        worker_remaining(&post->worker).next == position && worker_is_compiling(&post->worker);
    take_outcomes(supervisor, post, hangs ? VERDICT_TIMED_OUT : VERDICT_CRASHED,
                  is_still_there ? cause : NULL);
    worker_stop(&post->worker);
}

static void tick(Supervisor *supervisor, uint64_t *last_tick)
{
    uint64_t now = clock_nanoseconds();
    double milliseconds = (double)(now - *last_tick) / 1e6;
    if (milliseconds < TICK_MILLISECONDS) {
        return;
    }
    *last_tick = now;
    size_t done = supervisor->done;
    for (Post *post = supervisor->posts; post < supervisor->posts + supervisor->post_count; post++) {
        if (post->is_running) {
            done += worker_remaining(&post->worker).next - post->range.next;
            // Time during which the whole job was stopped, as by Ctrl-Z, does not count.
            watch(supervisor, post, MIN(milliseconds, 2 * TICK_MILLISECONDS) / 1000);
        }
    }
    if (supervisor->crew->progress) {
        supervisor->crew->progress(done, supervisor->replay->count);
    }
}

static bool supervise(Supervisor *supervisor)
{
    g_autofree struct pollfd *channels = g_new0(struct pollfd, supervisor->post_count);
    uint64_t last_tick = clock_nanoseconds();
    while (true) {
        bool any_runs = false;
        for (size_t i = 0; i < supervisor->post_count; i++) {
            Post *post = &supervisor->posts[i];
            if (!post->is_running && !employ(supervisor, post)) {
                return false;
            }
            channels[i] = (struct pollfd){post->is_running ? post->worker.channel : -1, POLLIN, 0};
            any_runs |= post->is_running;
        }
        if (!deliver(supervisor)) {
            return false;
        }
        if (supervisor->delivered == supervisor->replay->count) {
            return true;
        }
        poll(channels, supervisor->post_count, any_runs ? TICK_MILLISECONDS : 0);
        for (size_t i = 0; i < supervisor->post_count; i++) {
            if (channels[i].revents && !hear_from(supervisor, &supervisor->posts[i])) {
                return false;
            }
        }
        tick(supervisor, &last_tick);
    }
}

bool replay_run(const Side *side, const Crew *crew, const Replay *replay, Error *error)
{
    Supervisor supervisor = {
        side, crew, replay, {side_decks(side), replay->contexts, replay->wanted}, .error = error};
    supervisor.post_count = side_writes_files(side) ? 1 : MAX(crew->jobs, 1);
    supervisor.posts = g_new0(Post, supervisor.post_count);
    supervisor.waiting = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    bool finished = supervise(&supervisor);
    for (Post *post = supervisor.posts; post < supervisor.posts + supervisor.post_count; post++) {
        if (post->is_running) {
            g_free(worker_kill(&post->worker));
        }
        worker_stop(&post->worker);
    }
    if (crew->progress) {
        crew->progress(0, 0);
    }
    g_hash_table_unref(supervisor.waiting);
    g_free(supervisor.posts);
    return finished;
}

bool replay_in_process(const Side *side, const Replay *replay, Error *error)
{
    static Performer performer;
    for (size_t i = 0; i < replay->count; i++) {
        ContextRef context = replay->contexts[i];
        const Configuration *configuration = side_configuration(side, context);
        if (configuration && !performer.configuration && !performer_start(&performer, configuration, error)) {
            return false;
        }
        if (configuration && configuration != performer.configuration) {
            return FAIL(
                error,
                "one process can run only one JIT under one set of settings, and these contexts need more");
        }
        Outcome outcome = no_fitting_jit;
        if ((configuration && !performer_replay(&performer, side_decks(side)->pdata[context.deck],
                                                context.number, replay->wanted, &outcome, error)) ||
            !replay->visit(i, &outcome, replay->state, error)) {
            return false;
        }
    }
    if (performer.configuration) {
        performer_end(&performer);
    }
    return true;
}
