// Finds the contexts whose recorded no-inline flags are not those that a side would have in a live run.
//
// A recorded flag is valid if the context that set it sets it again under the side, and is not itself
// affected. A context is affected if it read an invalid flag, or if it considered inlining a method on which
// an earlier context sets a flag only under the side. The verdict does not depend on which contexts are
// selected, so shards and samples agree with a whole run.
#pragma once

#include "replay/supervisor.h"

typedef struct NoInlineCheck NoInlineCheck;

typedef struct {
    const Side *side;
    const Crew *crew; // NULL if no further context can be replayed
} NoInlineRequest;

NoInlineCheck *no_inline_check_new(const NoInlineRequest *request, Error *error);
void no_inline_check_free(NoInlineCheck *check); // accepts NULL

void no_inline_check_add_outcome(NoInlineCheck *check, ContextRef context, const Outcome *outcome);

// Decides on `contexts`, whose outcomes have been added. It replays the other contexts on which they depend.
bool no_inline_check_resolve(NoInlineCheck *check, const ContextRef *contexts, size_t count, Error *error);

// Returns what a resolved `context` lacks, as for Outcome.detail, or NULL if it is not affected.
const char *no_inline_check_get_cause(const NoInlineCheck *check, ContextRef context);
