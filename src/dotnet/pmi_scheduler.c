#include "dotnet/pmi_scheduler.h"

enum {
    POLL_INTERVAL_MS = 100,
    STARTUP_POLL_INTERVAL_MS = 5,
};

typedef struct {
    PmiWork *work;
    WatchedGroup group;
    GQueue pending;     // PmiShard *
    GPtrArray *running; // PmiShard *
    GPtrArray *results_by_process;
    PmiShard *last_started;
    // The last started process has no process number yet. No other starts until it has, so that numbers
    // identify shards and the deck lists the shards in a fixed order.
    bool is_starting;
} Scheduler;

static void assign_process_numbers(Scheduler *scheduler)
{
    while (scheduler->results_by_process->len < collector_process_count(scheduler->work->collector)) {
        g_ptr_array_add(scheduler->results_by_process, pmi_shard_get_result(scheduler->last_started));
        scheduler->is_starting = false;
    }
}

static bool start_next_shard(Scheduler *scheduler, Error *error)
{
    if (scheduler->is_starting || scheduler->pending.length == 0 ||
        scheduler->running->len >= MAX(scheduler->work->request->jobs, 1)) {
        return true;
    }
    scheduler->last_started = g_queue_pop_head(&scheduler->pending);
    scheduler->is_starting = true;
    g_ptr_array_add(scheduler->running, scheduler->last_started);
    return pmi_shard_start(scheduler->last_started, &scheduler->group, error);
}

static bool poll_shards(Scheduler *scheduler, Error *error)
{
    for (guint i = scheduler->running->len; i-- > 0;) {
        PmiShard *shard = scheduler->running->pdata[i];
        PmiShardStatus status = pmi_shard_poll(shard, error);
        if (status == PMI_SHARD_ERROR) {
            return false;
        }
        if (status == PMI_SHARD_RUNNING) {
            continue;
        }
        g_ptr_array_remove_index(scheduler->running, i);
        if (shard == scheduler->last_started) {
            scheduler->is_starting = false;
        }
        if (status == PMI_SHARD_NEEDS_RESTART) {
            g_queue_push_head(&scheduler->pending, shard);
        }
    }
    assign_process_numbers(scheduler);
    return true;
}

static bool run_until_done(Scheduler *scheduler, Error *error)
{
    PmiWork *work = scheduler->work;
    while (scheduler->pending.length > 0 || scheduler->running->len > 0) {
        if (!start_next_shard(scheduler, error)) {
            return false;
        }
        work->interruption = watched_group_wait(
            &scheduler->group, scheduler->is_starting ? STARTUP_POLL_INTERVAL_MS : POLL_INTERVAL_MS);
        if (work->interruption != 0) {
            return FAIL(error, "interrupted");
        }
        if (!poll_shards(scheduler, error)) {
            return false;
        }
        if (work->request->progress) {
            work->request->progress(work->done, work->count);
        }
    }
    return true;
}

bool pmi_run_shards(PmiWork *work, const GPtrArray *shards, GPtrArray *results_by_process, Error *error)
{
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    Scheduler scheduler = {.work = work, .running = running, .results_by_process = results_by_process};
    for (guint i = 0; i < shards->len; i++) {
        g_queue_push_tail(&scheduler.pending, shards->pdata[i]);
    }
    watched_group_begin(&scheduler.group);
    bool is_done = run_until_done(&scheduler, error);
    watched_group_end(&scheduler.group);
    g_queue_clear(&scheduler.pending);
    return is_done;
}
