// Replays contexts whose results are to be compared. A result that rests on an unknown, which is a
// synthesized address or a no-inline flag that the side may not have, becomes a miss.
#pragma once

#include "replay/no_inline_check.h"

// Contexts are taken this many at a time, so that memory does not grow with the deck.
enum {
    REPLAY_WINDOW_SIZE = 1 << 15
};

// replay_run, or a function like it.
typedef bool ReplayFunction(const Side *side, const Crew *crew, const Replay *replay, Error *error);

// Set `request` and `run`, and zero the rest.
typedef struct {
    NoInlineRequest request;
    ReplayFunction *run;
    NoInlineCheck *check; // created on first need
} ComparableReplay;

// As replay_run. It may be called for one part of a selection after another.
bool comparable_replay_run(ComparableReplay *comparable, const Replay *replay, Error *error);

void comparable_replay_clear(ComparableReplay *comparable);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ComparableReplay, comparable_replay_clear)
