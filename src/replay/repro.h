// Writes a deck of one context for each failure. It holds the answers that the failing JIT borrowed from
// other contexts, which another replay finds out, and nothing else of them.
#pragma once

#include "deck/inspect/statics.h"
#include "replay/supervisor.h"

typedef struct {
    ContextRef context;
    Verdict verdict; // VERDICT_COMPILED for a mismatch
    char *path;
    // Set by repros_write:
    Statics *statics;
    bool is_erratic; // it ended otherwise the second time
} Repro;

// An array of Repro that frees their `path` and `statics`.
GArray *repros_new(void);

// The contexts failed on that side, and are in order.
bool repros_write(GArray *repros, const Side *side, const Crew *crew, Error *error);
