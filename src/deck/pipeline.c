#include "deck/pipeline.h"

#include "os/cores.h"

#include <stdatomic.h>

enum {
    MOST_THREADS = 6, // each holds a decoded segment, and may be writing another
    JOBS_FOR_A_THREAD = 3,
};

typedef struct {
    void *job;
    bool is_done;
    bool succeeded;
    Error error;
} Slot;

struct Pipeline {
    Stages stages;
    unsigned thread_count;
    GThreadPool *threads;
    GAsyncQueue *idle_readers;
    GQueue slots;
    GMutex lock;
    GCond progress;
    atomic_bool is_abandoned;
};

static void work(void *item, void *state)
{
    Slot *slot = item;
    Pipeline *pipeline = state;
    DeckReader *reader = g_async_queue_try_pop(pipeline->idle_readers);
    reader = reader ? reader : deck_reader_new();
    slot->succeeded = !pipeline->is_abandoned && pipeline->stages.work(slot->job, reader, &slot->error);
    deck_reader_forget(reader);
    g_async_queue_push(pipeline->idle_readers, reader);
    g_mutex_lock(&pipeline->lock);
    slot->is_done = true;
    g_cond_signal(&pipeline->progress);
    g_mutex_unlock(&pipeline->lock);
}

Pipeline *pipeline_new(Stages stages)
{
    Pipeline *pipeline = g_new0(Pipeline, 1);
    unsigned cores = cores_available();
    pipeline->stages = stages;
    pipeline->thread_count = MIN(cores, MOST_THREADS);
    pipeline->idle_readers = g_async_queue_new_full((GDestroyNotify)deck_reader_free);
    g_mutex_init(&pipeline->lock);
    g_cond_init(&pipeline->progress);
    if (!stages.reader) {
        pipeline->threads = g_thread_pool_new(work, pipeline, (int)pipeline->thread_count, TRUE, NULL);
    }
    return pipeline;
}

static void free_oldest(Pipeline *pipeline)
{
    Slot *slot = g_queue_pop_head(&pipeline->slots);
    if (pipeline->stages.free_job) {
        pipeline->stages.free_job(slot->job);
    }
    g_free(slot);
}

void pipeline_free(Pipeline *pipeline)
{
    if (!pipeline) {
        return;
    }
    pipeline->is_abandoned = true;
    if (pipeline->threads) {
        g_thread_pool_free(pipeline->threads, FALSE, TRUE);
    }
    while (pipeline->slots.length > 0) {
        free_oldest(pipeline);
    }
    g_async_queue_unref(pipeline->idle_readers);
    g_mutex_clear(&pipeline->lock);
    g_cond_clear(&pipeline->progress);
    g_free(pipeline);
}

static bool finish_down_to(Pipeline *pipeline, unsigned waiting, Error *error)
{
    const Stages *stages = &pipeline->stages;
    while (pipeline->slots.length > waiting) {
        Slot *slot = g_queue_peek_head(&pipeline->slots);
        g_mutex_lock(&pipeline->lock);
        while (!slot->is_done) {
            g_cond_wait(&pipeline->progress, &pipeline->lock);
        }
        g_mutex_unlock(&pipeline->lock);
        if (!slot->succeeded || (stages->finish && !stages->finish(slot->job, stages->state, &slot->error))) {
            slot->succeeded = false;
            *error = slot->error;
            return false;
        }
        free_oldest(pipeline);
    }
    return true;
}

bool pipeline_add(Pipeline *pipeline, void *job, Error *error)
{
    Slot *slot = g_new0(Slot, 1);
    slot->job = job;
    g_queue_push_tail(&pipeline->slots, slot);
    if (pipeline->threads) {
        g_thread_pool_push(pipeline->threads, slot, NULL);
    } else {
        slot->succeeded = pipeline->stages.work(job, pipeline->stages.reader, &slot->error);
        slot->is_done = true;
    }
    return finish_down_to(pipeline, pipeline->thread_count * JOBS_FOR_A_THREAD, error);
}

bool pipeline_drain(Pipeline *pipeline, Error *error)
{
    return finish_down_to(pipeline, 0, error);
}
