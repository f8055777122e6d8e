// Reads decks on every core, and takes the results in order, so that no output depends on the threads.
#pragma once

#include "deck/reader.h"

typedef struct {
    // On any thread. The reader is the job's own meanwhile.
    bool (*work)(void *job, DeckReader *reader, Error *error);
    // On the caller's thread, in the order of adding. May be NULL.
    bool (*finish)(void *job, void *state, Error *error);
    GDestroyNotify free_job; // also in that order; may be NULL
    void *state;
    DeckReader *reader; // NULL, or one with which the caller's thread does all the work
} Stages;

typedef struct Pipeline Pipeline;

Pipeline *pipeline_new(Stages stages);
void pipeline_free(Pipeline *pipeline); // accepts NULL; drops the jobs that are left
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pipeline, pipeline_free)

// Takes the job, and finishes earlier ones where too many wait. Both are false once a job has failed.
bool pipeline_add(Pipeline *pipeline, void *job, Error *error);
bool pipeline_drain(Pipeline *pipeline, Error *error);
