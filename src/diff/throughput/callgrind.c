#include "diff/throughput/callgrind.h"

#include "deck/writer.h"
#include "diff/throughput/callgrind_profile.h"
#include "diff/throughput/counted_job.h"
#include "os/parts.h"
#include "os/scratch_file.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    // A count depends a little on where the JIT's memory lies, and so on what its process compiled before.
    // That is why the batches do not follow the number of cores.
    BATCH_SIZE = 500,
    LAST_WORDS = 400, // bytes
};

// Contexts of one side that one process compiles.
typedef struct {
    size_t side;
    const Configuration *configuration;
    GPtrArray *measurements;
} Batch;

typedef struct {
    Throughput *throughput;
    const ThroughputRequest *request;
    GMutex lock; // for the rest, and the throughput
    size_t done;
    Error *error;
    bool has_failed;
} Counting;

// A file in memory, which another process can open by its path. It holds what a deck does, and is gone
// however we end.
typedef struct {
    FILE *stream;
    char *path;
} Scratch;

static bool scratch_open(Scratch *scratch, Error *error)
{
    scratch->stream = scratch_file_in_memory(error);
    if (!scratch->stream) {
        return false;
    }
    scratch->path = g_strdup_printf("/proc/%d/fd/%d", (int)getpid(), fileno(scratch->stream));
    return true;
}

static void scratch_close(Scratch *scratch)
{
    g_clear_pointer(&scratch->stream, fclose);
    g_free(scratch->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scratch, scratch_close)

bool callgrind_check(Error *error)
{
    g_autofree char *path = g_find_program_in_path("valgrind");
    return path || FAIL(error, "valgrind is not in PATH");
}

// A sample is scattered over its decks, and unpacking a segment for each context would take Valgrind longer
// than compiling it. `numbers` gets their places in the new deck.
static bool write_deck(const Batch *batch, const GPtrArray *decks, FILE *stream, uint32_t *numbers,
                       Error *error)
{
    g_autoptr(DeckWriter) writer = deck_writer_new(stream);
    g_autoptr(DeckReader) reader = deck_reader_new();
    const Segment *copied = NULL;
    uint32_t copied_first = 0;
    for (guint i = 0; i < batch->measurements->len; i++) {
        const Measurement *measurement = batch->measurements->pdata[i];
        const Deck *deck = decks->pdata[measurement->context.deck];
        uint32_t number = measurement->context.number;
        const Segment *segment = deck_segment_of(deck, number);
        deck_writer_set_session(writer, &deck->sessions.items[segment->session]);
        // Its neighbours lend it answers.
        if (measurement->asked_pool && segment != copied) {
            if (!deck_writer_copy(writer, deck, segment, true, error)) {
                return false;
            }
            copied = segment;
            copied_first = deck_writer_count(writer) - segment->count + 1;
        }
        if (segment == copied) {
            numbers[i] = copied_first + number - segment->first;
            continue;
        }
        const Context *context = deck_read_context(reader, deck, number, false, error);
        if (!context || !deck_writer_add(writer, context, error)) {
            return false;
        }
        numbers[i] = deck_writer_count(writer);
    }
    return deck_writer_finish(writer, error);
}

static bool write_job(const Counting *counting, const Batch *batch, FILE *job, FILE *deck, Error *error)
{
    const ThroughputRequest *request = counting->request;
    uint32_t numbers[BATCH_SIZE];
    if (!write_deck(batch, side_decks(request->sides[batch->side]), deck, numbers, error)) {
        return false;
    }
    Buffer bytes = {0};
    counted_job_write(&bytes, batch->configuration, request->descriptions, numbers, batch->measurements->len);
    bool written = fwrite(bytes.data, bytes.size, 1, job) == 1 && fflush(job) == 0 && fflush(deck) == 0;
    buffer_free(&bytes);
    return written || FAIL(error, "cannot write a temporary file: %s", g_strerror(errno));
}

static void end_with_parent(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static bool run_valgrind(const Scratch *job, const Scratch *deck, const Scratch *profile, Error *error)
{
    g_autofree char *self = parts_executable();
    g_autofree char *output = g_strconcat("--callgrind-out-file=", profile->path, NULL);
    char *mark = "--dump-before=" COUNTED_JOB_MARK;
    char *words[] = {"valgrind",
                     "--command-line-only=yes",
                     "--tool=callgrind",
                     "--quiet",
                     "--vgdb=no",
                     output,
                     mark,
                     "--combine-dumps=yes",
                     "--dump-line=no",
                     "--separate-recs=1",
                     self,
                     COUNTED_JOB_VERB,
                     job->path,
                     deck->path,
                     NULL};
    g_autofree char *said = NULL;
    g_autoptr(GError) cause = NULL;
    int status;
    if (g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, end_with_parent,
                     NULL, NULL, &said, &status, &cause) &&
        g_spawn_check_wait_status(status, &cause)) {
        return true;
    }
    const char *text = said ? g_strstrip(g_strdelimit(said, "\n", ' ')) : "";
    return FAIL(error, "Valgrind failed (%s): %s", cause->message,
                text + strlen(text) - MIN(strlen(text), LAST_WORDS));
}

static bool count_batch(const Counting *counting, const Batch *batch, uint64_t *totals, GHashTable *functions,
                        Error *error)
{
    g_auto(Scratch) job = {0};
    g_auto(Scratch) deck = {0};
    g_auto(Scratch) profile = {0};
    if (!scratch_open(&job, error) || !scratch_open(&deck, error) || !scratch_open(&profile, error) ||
        !write_job(counting, batch, job.stream, deck.stream, error) ||
        !run_valgrind(&job, &deck, &profile, error)) {
        return false;
    }
    const char *jit_path = batch->configuration->jit_path;
    g_autofree char *library = realpath(jit_path, NULL);
    size_t count = batch->measurements->len;
    // One more comes before them, and one at exit.
    size_t dumps =
        callgrind_profile_read(profile.stream, library ? library : jit_path, totals, count, functions);
    if (dumps != count + 2) {
        return FAIL(error, "Valgrind wrote %zu dumps for %zu compiles", dumps, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (totals[i] == 0) {
            return FAIL(error, "Valgrind counted nothing in %s", jit_path);
        }
    }
    return true;
}

static void add_counts(Counting *counting, const Batch *batch, const uint64_t *totals, GHashTable *functions)
{
    for (guint i = 0; i < batch->measurements->len; i++) {
        ((Measurement *)batch->measurements->pdata[i])->work[batch->side] = totals[i];
    }
    GHashTableIter iterator;
    void *name;
    void *count;
    g_hash_table_iter_init(&iterator, functions);
    while (g_hash_table_iter_next(&iterator, &name, &count)) {
        *function_counts_slot(counting->throughput->functions[batch->side], name) += *(const uint64_t *)count;
    }
    counting->done += batch->measurements->len;
}

static void show_progress(const Counting *counting)
{
    if (counting->request->crew->progress) {
        counting->request->crew->progress(counting->done / SIDE_COUNT,
                                          counting->throughput->measurements->len);
    }
}

static void run_batch(void *pointer, void *state)
{
    const Batch *batch = pointer;
    Counting *counting = state;
    g_mutex_lock(&counting->lock);
    bool is_wanted = !counting->has_failed;
    g_mutex_unlock(&counting->lock);

    Error error;
    uint64_t totals[BATCH_SIZE] = {0};
    g_autoptr(GHashTable) functions = function_counts_new();
    bool counted = is_wanted && count_batch(counting, batch, totals, functions, &error);
    g_mutex_lock(&counting->lock);
    if (counted) {
        add_counts(counting, batch, totals, functions);
        show_progress(counting);
    } else if (!counting->has_failed) {
        counting->has_failed = true;
        *counting->error = error;
    }
    g_mutex_unlock(&counting->lock);
}

static void free_batch(void *pointer)
{
    g_ptr_array_unref(((Batch *)pointer)->measurements);
    g_free(pointer);
}

static void add_batches(GPtrArray *batches, GArray *measurements, const Side *side, size_t side_index)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < measurements->len; i++) {
        Measurement *measurement = &g_array_index(measurements, Measurement, i);
        const Configuration *configuration = side_configuration(side, measurement->context);
        Batch *batch = g_hash_table_lookup(latest, configuration);
        if (!batch || batch->measurements->len == BATCH_SIZE) {
            batch = g_memdup2(&(Batch){side_index, configuration, g_ptr_array_new()}, sizeof *batch);
            g_hash_table_insert(latest, (void *)configuration, batch);
            g_ptr_array_add(batches, batch);
        }
        g_ptr_array_add(batch->measurements, measurement);
    }
}

bool callgrind_count(Throughput *throughput, const ThroughputRequest *request, Error *error)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func(free_batch);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        add_batches(batches, throughput->measurements, request->sides[side], side);
    }
    Counting counting = {throughput, request, .error = error};
    g_mutex_init(&counting.lock);
    show_progress(&counting);
    GThreadPool *pool =
        g_thread_pool_new(run_batch, &counting, (int)CLAMP(batches->len, 1, request->crew->jobs), TRUE, NULL);
    for (guint i = 0; i < batches->len; i++) {
        g_thread_pool_push(pool, batches->pdata[i], NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    g_mutex_clear(&counting.lock);
    if (request->crew->progress) {
        request->crew->progress(0, 0);
    }
    return !counting.has_failed;
}
