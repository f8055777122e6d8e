// Outcomes of earlier replays, under the user's cache folder. A file holds those of one segment under one JIT
// and its settings, and is named by a hash of their content and of jitdeck itself, so it cannot go stale.
#pragma once

#include "replay/supervisor.h"

enum {
    CACHE_LIMIT_MEGABYTES = 256
};

// As replay_run, but in no particular order, and with nothing wanted. A cache that cannot be used is passed
// over.
bool replay_with_cache(const Side *side, const Crew *crew, const Replay *replay, Error *error);
