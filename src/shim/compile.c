#include "shim/compile.h"

#include "os/clock.h"
#include "shim/crash.h"
#include "shim/lazy_literals.h"
#include "shim/lookups.h"
#include "shim/method_filter.h"
#include "shim/namer.h"
#include "shim/recording.h"
#include "shim/variants.h"
#include "shim/watchdog.h"

#include <errno.h>
#include <unistd.h>

// All that one compile needs. Reuse keeps allocation out of the questions.
typedef struct Workspace Workspace;

struct Workspace {
    Workspace *next; // the compile that this one is inside, or the next spare one
    Recorder recorder;
    Namer namer;
    VariantRunner variants;
    SpoolScratch scratch;
    Context context;
    uint64_t start_time;
    bool is_kept; // it matches the method filter. Any other compile is recorded only for its no-inline flags.
    volatile bool is_in_jit;
    WatchedCompile watched;
    size_t snapshot_entry_count; // of the last snapshot, or 0
    uint32_t snapshot_microseconds;
};

enum {
    MAX_SPARE_WORKSPACES = 8,
    MAX_KEPT_SCRATCH = 1 << 21,
};

static struct {
    const Session *session;
    JitCompiler *compiler;
    Marks marks;
    pthread_mutex_t lock;
    Workspace *spare;
    size_t spare_count;
} process = {.marks = {{PTHREAD_MUTEX_INITIALIZER}}, .lock = PTHREAD_MUTEX_INITIALIZER};

// Initial-exec, so that a signal handler can read it.
static _Thread_local Workspace *current __attribute__((tls_model("initial-exec")));

static Workspace *take_workspace(void)
{
    pthread_mutex_lock(&process.lock);
    Workspace *workspace = process.spare;
    if (workspace) {
        process.spare = workspace->next;
        process.spare_count--;
    }
    pthread_mutex_unlock(&process.lock);
    return workspace ? workspace : memory_zeroed(1, sizeof *workspace);
}

static void return_workspace(Workspace *workspace)
{
    pthread_mutex_lock(&process.lock);
    bool is_reused =
        process.spare_count < MAX_SPARE_WORKSPACES && workspace->scratch.capacity <= MAX_KEPT_SCRATCH;
    if (is_reused) {
        workspace->next = process.spare;
        process.spare = workspace;
        process.spare_count++;
    }
    pthread_mutex_unlock(&process.lock);
    if (!is_reused) {
        recorder_free(&workspace->recorder);
        namer_free(&workspace->namer);
        variant_runner_free(&workspace->variants);
        spool_scratch_free(&workspace->scratch);
        free(workspace);
    }
}

// Sets the fields that a compile has even before it ends.
static void fill_head(const Workspace *workspace, Ending ending, ContextHead *head)
{
    const Recorder *recorder = &workspace->recorder;
    uint64_t microseconds = (clock_nanoseconds() - workspace->start_time) / 1000;
    head->microseconds = microseconds < UINT32_MAX ? (uint32_t)microseconds : UINT32_MAX;
    head->start_microseconds = (workspace->start_time - process.session->start_clock_nanoseconds) / 1000 + 1;
    head->ending = ending;
    head->tier = tier_of(process.session->interface, recorder->jit_flags, recorder->result.marks,
                         recorder->has_instrumentation);
}

static void stop_clock(Workspace *workspace, Ending ending)
{
    const Recorder *recorder = &workspace->recorder;
    ContextHead *head = &workspace->context.head;
    workspace->is_in_jit = false;
    workspace->context.asked = answers_list(&recorder->answers);
    fill_head(workspace, ending, head);
    head->set_flags = buffer_bytes(&recorder->result.parts[PART_MARKS]);
    head->inherited_flags = (Bytes){.data = (const uint8_t *)recorder->inherited_flags.items,
                                    .size = recorder->inherited_flags.count * sizeof(uint64_t)};
    head->code_address = recorder->result.sections.count > 0 ? recorder->result.sections.items[0].address : 0;
}

// Adds the namings to `context` and writes it. Returns the size of the record.
static size_t write_context(Context *context, const Namer *namer, SpoolScratch *scratch)
{
    context->own_namings = namer->own.items;
    context->own_naming_count = namer->own.count;
    context->head.flags = (namer->has_reusable_handle ? CONTEXT_TRANSIENT : 0) |
                          (context->head.inherited_flags.size > 0 ? CONTEXT_INHERITED_MARKS : 0);
    Bytes record = spool_context(scratch, context, namer->shared.items, namer->shared.count);
    recording_append(record);
    return record.size;
}

// Writes a compile that takes long as far as it has come, in case it never ends. Runs on the watchdog's
// thread. A compile that waits for the runtime is not the JIT's hang, and would not replay as one.
static uint64_t write_snapshot(WatchedCompile *watched)
{
    enum {
        DELAY_NS_PER_BYTE = 1000 // so the snapshots of one compile take at most 1 MB a second
    };
    Workspace *workspace = (Workspace *)((char *)watched - offsetof(Workspace, watched));
    Arena arena = {0};
    Context context = {.session = process.session};
    if (!workspace->is_kept ||
        (workspace->is_in_jit ? workspace->recorder.is_in_runtime
                              : !variants_record_hang(&workspace->variants, &arena, &context))) {
        return 0;
    }
    context.asked = answers_copy_entries(&workspace->recorder.answers, &arena);
    size_t entry_count = context.asked.count;
    for (size_t i = 0; i < process.session->variant_count; i++) {
        entry_count += context.variants[i].count;
    }
    SpoolScratch scratch = {0};
    fill_head(workspace, ENDING_UNFINISHED, &context.head);
    bool has_become_hang = context.head.microseconds >= SPOOL_HANG_MICROSECONDS &&
                           workspace->snapshot_microseconds < SPOOL_HANG_MICROSECONDS;
    size_t size = 0;
    if (entry_count != workspace->snapshot_entry_count || has_become_hang) {
        workspace->snapshot_entry_count = entry_count;
        workspace->snapshot_microseconds = context.head.microseconds;
        size = write_context(&context, &workspace->namer, &scratch);
    }
    spool_scratch_free(&scratch);
    arena_free(&arena);
    return (uint64_t)size * DELAY_NS_PER_BYTE;
}

// Runs in a signal handler. A JIT that recurses too deeply often runs out of stack inside a question.
static void write_crashed_context(bool is_fatal)
{
    Workspace *workspace = current;
    if (!workspace || !workspace->is_kept) {
        return;
    }
    if (workspace->is_in_jit && (is_fatal || !workspace->recorder.is_in_runtime)) {
        stop_clock(workspace, ENDING_CRASHED);
    } else if (!variants_record_crash(&workspace->variants, is_fatal, &workspace->context)) {
        return;
    }
    write_context(&workspace->context, &workspace->namer, &workspace->scratch);
}

// The runtime may not return from a failed assertion.
static void write_asserting_context(void)
{
    write_crashed_context(true);
}

void compile_prepare(Session *session, const Jit *jit)
{
    process.session = session;
    session->process_id = (uint32_t)getpid();
    session->program_name = memory_copy_text(program_invocation_short_name);
    session->start_unix_microseconds = clock_get_unix_microseconds();
    session->start_clock_nanoseconds = clock_nanoseconds();
    process.compiler = jit->compiler;
    variants_start(session, jit, &process.marks);
    recorder_prepare(session->interface);
    name_queries_prepare(session);
    lookups_prepare(session);
    lazy_literals_prepare(session->interface);
    method_filter_prepare(session, recording_order(ORDER_ONLY));
    recording_start(session);
    crash_watch(write_crashed_context);
    watchdog_start(write_snapshot);
}

static void ask_further(Workspace *workspace)
{
    Context *context = &workspace->context;
    variants_compile(&workspace->variants, &workspace->recorder, context, &workspace->watched);
    // Before the compile, an enum among the parameters may not yet have had the name that the JIT prints for
    // it.
    bool may_be_renamed = workspace->namer.provisional_method != 0;
    if (!workspace->is_kept && !may_be_renamed) {
        return;
    }
    namer_add_entries(&workspace->namer, context->asked);
    if (may_be_renamed) {
        workspace->is_kept = method_filter_matches(&workspace->namer, context_method(context));
    }
    for (size_t i = 0; i < process.session->variant_count; i++) {
        namer_add_entries(&workspace->namer, context->variants[i]);
    }
}

// Runs when the runtime's exception passes, too. The runtime is not asked anything more then, but crossgen2
// is: it throws for every method that it leaves to run time, as late as when code is emitted.
static void end_compile(Workspace **ended)
{
    Workspace *workspace = *ended;
    watchdog_remove_compile(&workspace->watched);
    if (workspace->is_in_jit) {
        stop_clock(workspace, ENDING_THREW);
        if (process.session->ahead_of_time) {
            ask_further(workspace);
        }
    }
    if (workspace->is_kept) {
        write_context(&workspace->context, &workspace->namer, &workspace->scratch);
        method_filter_add_namings(&workspace->namer);
        namer_commit(&workspace->namer);
    }
    current = workspace->next;
    return_workspace(workspace);
}

uint32_t compile_and_record(const Request *request)
{
    Workspace *workspace __attribute__((cleanup(end_compile))) = take_workspace();
    Recorder *recorder = &workspace->recorder;
    Context *context = &workspace->context;
    workspace->next = current;
    current = workspace;
    *context = (Context){.session = process.session};
    workspace->is_kept = false;

    recorder_start(recorder, process.session, request->runtime, request->runtime, &process.marks);
    recorder->before_assert = write_asserting_context;
    recorder_add_request(recorder, request->method_info, request->flags);
    context->asked = answers_list(&recorder->answers);
    // The method is named first, so that a compile which crashes or throws has a name.
    namer_start(&workspace->namer, process.session, request->runtime);
    namer_add_method(&workspace->namer, context->asked);
    workspace->is_kept = method_filter_matches(&workspace->namer, context_method(context));

    workspace->start_time = clock_nanoseconds();
    workspace->is_in_jit = true;
    workspace->snapshot_entry_count = workspace->snapshot_microseconds = 0;
    watchdog_add_compile(&workspace->watched, workspace->start_time);
    uint32_t status = process.compiler->methods->compile_method(process.compiler, &recorder->responder.info,
                                                                request->method_info, request->flags,
                                                                request->entry, request->code_size);
    watchdog_remove_compile(&workspace->watched);
    stop_clock(workspace, status == 0 ? ENDING_COMPILED : ENDING_REFUSED);
    context->head.jit_status = status;
    if (status == 0) {
        context->head.code_bytes = *request->code_size;
        result_finish(&recorder->result, *request->code_size, &recorder->answers);
        for (size_t part = 0; part < PART_COUNT; part++) {
            context->parts[part] = buffer_bytes(&recorder->result.parts[part]);
        }
        lazy_literals_record(recorder);
        lookups_record(recorder, &workspace->namer.queries);
        context->asked = answers_list(&recorder->answers);
    }
    ask_further(workspace);
    return status;
}
