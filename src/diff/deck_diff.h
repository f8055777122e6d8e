// Replays contexts on two sides, and compiles no more of the base than it must.
#pragma once

#include "replay/supervisor.h"

typedef struct {
    ContextRef context;
    const Outcome *base; // NULL where the diff side missed and the base was not tried
    const Outcome *diff;
} OutcomePair;

typedef struct {
    const Side *base;
    const Side *diff;
    const Crew *crew;
    bool uses_cache;
    const GArray *contexts; // ContextRef
    // Called once for each context, in order. False, with the error set, stops.
    bool (*visit)(const OutcomePair *pair, void *state, Error *error);
    void *state;
    bool skips_comparison; // only the verdicts are used, so no result becomes a miss (replay/comparable.h)
} DeckDiff;

bool deck_diff_run(const DeckDiff *diff, Error *error);
