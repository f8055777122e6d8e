#include "cli/compat/jit_dasm_record.h"

#include "cli/pmi_options.h"
#include "cli/print.h"
#include "os/folder.h"
#include "replay/supervisor.h"

#include <stdlib.h>

typedef struct {
    const RecordingOrder *order;
    bool is_whole;
    CommandEnd interruption;
} Job;

static bool run_crossgen(Job *job, Collector *collector, Collected *collected, Error *error)
{
    g_auto(GStrv) environment = collector_environment(collector, g_get_environ());
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    CommandEnd end = {0};
    if (!crossgen_run(job->order->crossgen, job->order->assembly, environment, &end, notes, error) ||
        command_was_stopped(end)) {
        job->interruption = end;
        collector_abandon(collector);
        return false;
    }
    print_notes(notes);
    job->is_whole = end.status == 0;
    return collector_finish(collector, collected, error);
}

static bool has_mishap(const PmiAssembly *assembly)
{
    bool found = assembly->failure != NULL;
    for (guint i = 0; i < assembly->skips->len; i++) {
        found |= g_array_index(assembly->skips, PmiSkip, i).mishap != PMI_REFUSED;
    }
    return found;
}

static bool run_pmi(Job *job, Collector *collector, Collected *collected, Error *error)
{
    const RecordingOrder *order = job->order;
    const DasmRequest *request = order->request;
    char *paths[] = {(char *)job->order->assembly, NULL};
    g_autoptr(Pmi) pmi = pmi_new(&(PmiRequest){.paths = paths,
                                               .references = request->platforms,
                                               .runtime = order->runtime,
                                               .runs_static_constructors = request->cctors,
                                               .is_tier0 = request->tier0,
                                               .jobs = order->jobs,
                                               .timeout = DEFAULT_TIMEOUT_SECONDS,
                                               .megabytes = DEFAULT_WORKER_MEGABYTES},
                                 error);
    if (!pmi || !pmi_run(pmi, collector, &job->interruption.signal, error)) {
        collector_abandon(collector);
        return false;
    }
    if (!collector_finish(collector, collected, error)) {
        return false;
    }
    const PmiAssembly *result = pmi_assemblies(pmi)->pdata[0];
    job->is_whole = !has_mishap(result);
    if (request->verbose || result->skips->len > 0 || !job->is_whole) {
        pmi_print_notes(pmi);
    }
    return true;
}

static bool record_in(Job *job, const char *scratch, GPtrArray **decks, Error *error)
{
    const RecordingOrder *order = job->order;
    g_autofree char *path = g_build_filename(scratch, "assembly.deck", NULL);
    Collector *collector = collector_start(path, order->orders, error);
    Collected collected = {0};
    bool is_recorded =
        collector && (order->crossgen ? run_crossgen : run_pmi)(job, collector, &collected, error);
    g_autoptr(GPtrArray) problems = collected.problems;
    if (!is_recorded) {
        return false;
    }
    // A JIT that does not fit, or a full disk, would be the same for every assembly.
    if (collected.reported_problem_count > 0) {
        return FAIL(error, "%s", (const char *)problems->pdata[0]);
    }
    return collected.contexts == 0 || (*decks = deck_open_all((char *[]){path, NULL}, error)) != NULL;
}

bool dasm_record(const RecordingOrder *order, GPtrArray **decks, bool *is_whole, Error *error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *scratch = g_dir_make_tmp("jit-dasm-XXXXXX", &cause);
    if (!scratch) {
        return FAIL(error, "%s", cause->message);
    }
    Job job = {order};
    bool is_recorded = record_in(&job, scratch, decks, error);
    folder_remove(scratch);
    *is_whole = job.is_whole;
    if (job.interruption.status || job.interruption.signal) {
        exit(command_end_likewise(job.interruption));
    }
    return is_recorded;
}
