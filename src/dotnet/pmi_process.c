#include "dotnet/pmi_process.h"

#include "dotnet/pmi_references.h"
#include "os/clock.h"
#include "os/resident.h"

#include <errno.h>

// A step loads the module, runs a type's static constructor or compiles a method. Its name is their token.
enum {
    MODULE_TOKEN = 1,
};

enum {
    // Where a dependency's initialiser is at fault, every method that needs it costs a process.
    MAX_CRASHES = 100,
    MAX_HANGS = 5,
    SECONDS_TO_START_OR_END = 60,
    // Large enough that starting a process costs a small part of a shard's time.
    METHODS_PER_SHARD = 12000,
};

typedef enum {
    STEP_WAITING,
    STEP_DONE, // a static constructor is never done, since each process needs it
    STEP_SKIPPED,
} StepState;

typedef struct {
    uint32_t token;
    uint32_t method; // the row that names it
    StepState state;
} Step;

typedef enum {
    LIMIT_NONE,
    LIMIT_TIME,
    LIMIT_MEMORY,
} Limit;

struct PmiShard {
    PmiWork *work;
    const Assembly *assembly;
    PmiAssembly *result;
    GArray *steps; // Step, by token
    char *job_path;
    char *journal_path;
    unsigned crashes;
    unsigned hangs;
    bool has_failed_to_load;

    // Of the current process:
    WatchedProcess process;
    FILE *journal; // NULL where there is no process
    Step *current_step;
    uint64_t last_event_time; // of the last journal line, or else of the process's start
    bool has_begun;           // the process has written to the journal
    uint64_t resident_bytes;
    uint64_t resident_bytes_before_step;
};

static TableId table_of(const Step *step)
{
    return step->token >> TOKEN_TABLE_SHIFT;
}

static void add_step(PmiShard *shard, uint32_t token, uint32_t method)
{
    g_array_append_vals(shard->steps, &(Step){.token = token, .method = method}, 1);
}

static PmiShard *add_shard(GPtrArray *shards, PmiWork *work, const Assembly *assembly, PmiAssembly *result)
{
    const char *directory = collector_folder(work->collector);
    PmiShard *shard = g_new(PmiShard, 1);
    *shard = (PmiShard){.work = work,
                        .assembly = assembly,
                        .result = result,
                        .steps = g_array_new(FALSE, FALSE, sizeof(Step)),
                        .job_path = g_strdup_printf("%s/job-%u", directory, shards->len),
                        .journal_path = g_strdup_printf("%s/journal-%u", directory, shards->len)};
    add_step(shard, MODULE_TOKEN, 0);
    g_ptr_array_add(shards, shard);
    return shard;
}

void pmi_add_shards(GPtrArray *shards, PmiWork *work, const Assembly *assembly, PmiAssembly *result)
{
    PmiShard *shard = add_shard(shards, work, assembly, result);
    bool runs_static_constructors = work->request->runs_static_constructors;
    for (uint32_t row = 1; runs_static_constructors && assembly_has_method(assembly, row); row++) {
        uint32_t owner = assembly_method_owner(assembly, row);
        // The first type's is the module initialiser.
        if (owner > 1 && strcmp(assembly_method_name(assembly, row), ".cctor") == 0) {
            add_step(shard, TABLE_TYPE << TOKEN_TABLE_SHIFT | owner, row);
        }
    }
    // Each shard would repeat the initializers' side effects, concurrently with the others.
    bool may_split = !runs_static_constructors && !assembly_has_initialiser(assembly);
    uint32_t shard_count = may_split ? result->definitions / METHODS_PER_SHARD + 1 : 1;
    uint32_t shard_size = result->definitions / shard_count + 1;
    uint32_t method_count = 0;
    for (uint32_t row = 1; assembly_has_method(assembly, row); row++) {
        // A type's methods share its generic dictionary layout, so they stay in one shard.
        if (method_count >= shard_size && assembly_method_has_body(assembly, row) &&
            assembly_method_owner(assembly, row) != assembly_method_owner(assembly, row - 1)) {
            shard = add_shard(shards, work, assembly, result);
            method_count = 0;
        }
        if (assembly_method_has_body(assembly, row)) {
            add_step(shard, TABLE_METHOD << TOKEN_TABLE_SHIFT | row, row);
            method_count++;
        }
    }
}

void pmi_shard_free(PmiShard *shard)
{
    if (shard->journal) {
        watched_finish(&shard->process, &(WatchedEnd){0});
        fclose(shard->journal);
    }
    g_array_unref(shard->steps);
    g_free(shard->job_path);
    g_free(shard->journal_path);
    g_free(shard);
}

PmiAssembly *pmi_shard_get_result(const PmiShard *shard)
{
    return shard->result;
}

static int compare_tokens(uint32_t left, uint32_t right)
{
    return (left > right) - (left < right);
}

static int compare_steps(const void *left, const void *right)
{
    return compare_tokens(((const Step *)left)->token, ((const Step *)right)->token);
}

static int compare_skips(const void *left, const void *right)
{
    return compare_tokens(((const PmiSkip *)left)->token, ((const PmiSkip *)right)->token);
}

// Takes `reason`. The first failure of an assembly's shards is the one reported.
static void set_failure(PmiAssembly *result, char *reason)
{
    if (result->failure) {
        g_free(reason);
    } else {
        result->failure = reason;
    }
}

static void skip(PmiShard *shard, Step *step, PmiMishap mishap, const char *reason)
{
    step->state = STEP_SKIPPED;
    if (step->token == MODULE_TOKEN) {
        shard->has_failed_to_load = true;
        set_failure(shard->result, g_strconcat("it could not be loaded and initialised: ", reason, NULL));
        return;
    }
    bool is_method = table_of(step) == TABLE_METHOD;
    shard->work->done += is_method;
    GString *name = g_string_new(NULL);
    assembly_append_type_name(shard->assembly, assembly_method_owner(shard->assembly, step->method), name);
    g_string_append_printf(name, ":%s", assembly_method_name(shard->assembly, step->method));
    PmiSkip entry = {mishap, step->token, g_string_free(name, FALSE),
                     g_strconcat(is_method ? "" : "when it was run: ", reason, NULL)};
    g_array_append_val(shard->result->skips, entry);
}

// See managed/Pmi/Journal.cs.
static void apply_line(PmiShard *shard, char *line)
{
    char *rest;
    Step key = {.token = (uint32_t)strtoul(line + 1, &rest, 10)};
    Step *step = bsearch(&key, shard->steps->data, shard->steps->len, sizeof key, compare_steps);
    if (!step) {
        return;
    }
    if (line[0] == 'B') {
        shard->current_step = step;
        shard->resident_bytes_before_step = shard->resident_bytes;
        return;
    }
    shard->current_step = NULL;
    if (line[0] == 'S') {
        skip(shard, step, PMI_REFUSED, g_strstrip(rest));
    } else if (table_of(step) == TABLE_METHOD) {
        step->state = STEP_DONE;
        shard->work->done++;
    }
}

static void read_journal(PmiShard *shard)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    clearerr(shard->journal);
    while ((length = getline(&line, &capacity, shard->journal)) > 0) {
        if (line[length - 1] != '\n') {
            fseek(shard->journal, -length, SEEK_CUR);
            break;
        }
        shard->has_begun = true;
        shard->last_event_time = clock_nanoseconds();
        apply_line(shard, line);
    }
}

static Limit find_exceeded_limit(const PmiShard *shard)
{
    const PmiRequest *request = shard->work->request;
    uint64_t max_bytes = shard->resident_bytes_before_step + ((uint64_t)request->megabytes << 20);
    if (shard->current_step && shard->resident_bytes > max_bytes) {
        return LIMIT_MEMORY;
    }
    double seconds = (double)(clock_nanoseconds() - shard->last_event_time) / 1e9;
    double timeout = shard->current_step ? request->timeout : SECONDS_TO_START_OR_END;
    return seconds > timeout ? LIMIT_TIME : LIMIT_NONE;
}

static void put_text(GString *job, const char *text)
{
    g_string_append_len(job, text, (gssize)strlen(text) + 1);
}

static void put_steps(GString *job, const GArray *steps, TableId table)
{
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        if (table_of(step) == table && step->state == STEP_WAITING) {
            g_string_append_printf(job, "%u%c", step->token, 0);
        }
    }
    put_text(job, "");
}

// See managed/Pmi/Job.cs.
static bool write_job(const PmiShard *shard, Error *error)
{
    const PmiWork *work = shard->work;
    g_autoptr(GPtrArray) references =
        pmi_references(shard->result->path, work->references, work->paths, work->runtime->folder, error);
    if (!references) {
        return false;
    }
    g_autoptr(GString) job = g_string_new(NULL);
    put_text(job, shard->journal_path);
    put_text(job, shard->result->path);
    put_text(job, shard->assembly->name);
    for (guint i = 0; i < references->len; i++) {
        put_text(job, references->pdata[i]);
    }
    put_text(job, "");
    put_steps(job, shard->steps, TABLE_TYPE);
    put_steps(job, shard->steps, TABLE_METHOD);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(shard->job_path, job->str, (gssize)job->len, G_FILE_SET_CONTENTS_NONE,
                                    0600, &cause) ||
           FAIL(error, "%s", cause->message);
}

static char **make_environment(const PmiShard *shard)
{
    char **environment = collector_environment(shard->work->collector, g_get_environ());
    const char *const settings[][2] = {
        {"DOTNET_ReadyToRun", "0"},
        {"DOTNET_TieredCompilation", shard->work->request->is_tier0 ? "1" : "0"},
        {"DOTNET_TC_CallCountingDelayMs", "7fffffff"}, // so that nothing that runs is compiled again
        {"DOTNET_GCgen0size", "10000000"},             // 256 MB: no collection, so no finalizer runs
        {"DOTNET_EnableDiagnostics", "0"},             // a killed process would leave their pipes behind
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        environment = g_environ_setenv(environment, settings[i][0], settings[i][1], TRUE);
    }
    return environment;
}

bool pmi_shard_start(PmiShard *shard, const WatchedGroup *group, Error *error)
{
    if (!write_job(shard, error)) {
        return false;
    }
    shard->journal = fopen(shard->journal_path, "w+e");
    if (!shard->journal) {
        return FAIL(error, "cannot write %s: %s", shard->journal_path, g_strerror(errno));
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)shard->work->runtime->words);
    g_strv_builder_add_many(builder, "pmi", shard->job_path, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_auto(GStrv) environment = make_environment(shard);
    shard->current_step = NULL;
    shard->has_begun = false;
    shard->last_event_time = clock_nanoseconds();
    if (!watched_start(group, argv, environment, &shard->process, error)) {
        fclose(g_steal_pointer(&shard->journal));
        return false;
    }
    return true;
}

static char *describe_end(const PmiShard *shard, Limit exceeded, const WatchedEnd *end)
{
    const PmiRequest *request = shard->work->request;
    const char *separator = end->last_words[0] ? ": " : "";
    if (exceeded == LIMIT_MEMORY) {
        return g_strdup_printf("it took more than %u MB", request->megabytes);
    }
    if (exceeded == LIMIT_TIME) {
        return g_strdup_printf("the runtime hung for %g seconds",
                               shard->has_begun ? request->timeout : SECONDS_TO_START_OR_END);
    }
    return end->end.signal ? g_strdup_printf("the runtime crashed (%s)%s%s", g_strsignal(end->end.signal),
                                             separator, end->last_words)
                           : g_strdup_printf("the runtime exited with status %d%s%s", end->end.status,
                                             separator, end->last_words);
}

static uint32_t count_methods_left(const PmiShard *shard)
{
    uint32_t count = 0;
    for (guint i = 0; i < shard->steps->len; i++) {
        const Step *step = &g_array_index(shard->steps, Step, i);
        count += table_of(step) == TABLE_METHOD && step->state == STEP_WAITING;
    }
    return count;
}

// Decides what follows the end of the shard's process, which `reason` describes.
static PmiShardStatus handle_process_end(PmiShard *shard, bool has_timed_out, const char *reason)
{
    if (!shard->has_failed_to_load && count_methods_left(shard) > 0) {
        if (shard->current_step) {
            skip(shard, shard->current_step, has_timed_out ? PMI_HUNG : PMI_CRASHED, reason);
        }
        shard->hangs += has_timed_out;
        shard->crashes += !has_timed_out;
    }
    uint32_t left = count_methods_left(shard);
    if (left > 0 && !shard->has_failed_to_load) {
        if (shard->hangs < MAX_HANGS && shard->crashes < MAX_CRASHES) {
            return PMI_SHARD_NEEDS_RESTART;
        }
        set_failure(shard->result, g_strdup_printf("%u methods were not tried, after %u crashes and %u hangs",
                                                   left, shard->crashes, shard->hangs));
    }
    shard->work->done += left;
    g_array_sort(shard->result->skips, compare_skips);
    return PMI_SHARD_DONE;
}

PmiShardStatus pmi_shard_poll(PmiShard *shard, Error *error)
{
    Limit exceeded = LIMIT_NONE;
    if (!watched_has_ended(&shard->process)) {
        shard->resident_bytes = resident_bytes(shard->process.pid);
        read_journal(shard);
        exceeded = find_exceeded_limit(shard);
        if (exceeded == LIMIT_NONE) {
            return PMI_SHARD_RUNNING;
        }
    }
    const Step *step_over_limit = shard->current_step;
    WatchedEnd end;
    watched_finish(&shard->process, &end);
    read_journal(shard);
    fclose(g_steal_pointer(&shard->journal));
    // If the step over the limit ended just before the kill, the next step is not at fault.
    if (exceeded != LIMIT_NONE && shard->current_step != step_over_limit) {
        shard->current_step = NULL;
    }
    g_autofree char *reason = describe_end(shard, exceeded, &end);
    if (!shard->has_begun) {
        error_set(error, STATUS_NO_JIT, "the helper did not start on %s: %s", shard->work->runtime->folder,
                  reason);
        return PMI_SHARD_ERROR;
    }
    return handle_process_end(shard, exceeded == LIMIT_TIME, reason);
}
