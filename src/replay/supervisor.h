// Replays a list of contexts in workers. A JIT that crashes, hangs or eats memory costs only the context at
// hand.
#pragma once

#include "replay/side.h"

enum {
    DEFAULT_TIMEOUT_SECONDS = 60,
    DEFAULT_WORKER_MEGABYTES = 2048,
};

typedef struct {
    unsigned jobs;
    double timeout; // seconds for one context
    void (*progress)(size_t done,
                     size_t count); // a few times a second, and with (0, 0) at the end; may be NULL
    unsigned megabytes;             // that a worker may take; 0 for the default
} Crew;

typedef struct {
    const ContextRef *contexts; // fastest in the decks' order
    size_t count;
    Wanted wanted;
    // Called once for each context, in order. The outcome holds during the call. False, with the error set,
    // stops.
    bool (*visit)(size_t index, const Outcome *outcome, void *state, Error *error);
    void *state;
} Replay;

// False where a JIT does not start or a deck is damaged. Call it with no other thread running.
bool replay_run(const Side *side, const Crew *crew, const Replay *replay, Error *error);

// The same without workers, for a debugger or a profiler: the JIT runs in this process and prints to its
// standard output. All contexts must need one configuration, and a process can do this once.
bool replay_in_process(const Side *side, const Replay *replay, Error *error);
