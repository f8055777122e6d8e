// Replays the methods that a report shows, for their listings and their inlining decisions.
#pragma once

#include "replay/supervisor.h"
#include "report/report.h"

typedef struct {
    char *listing; // NULL where it did not compile
    GNode *inlining;
    Statics *values; // the run-time values that its context read
    // Where the listing is symbolic: comment lines for what it may not show.
    char *references;
    char *parts[COMPARED_PART_COUNT];
} Listed;

// How a symbolic listing names what addresses stand for.
typedef struct {
    const Interface *spelling; // of primitive types in the JIT's own names
    bool is_format_1_subset;   // as in ExactStyle
} SymbolicStyle;

// An array of Listed, one for each ContextRef of `contexts`, in any order. With a `style`, the listings
// are symbolic.
GArray *listed_replay(const Side *side, const Crew *crew, const GArray *contexts, const SymbolicStyle *style,
                      Error *error);

// Either side may be NULL. Symbolic listings get comment lines for the differences that no instruction shows.
void listed_attach(Report *report, const ReportMethod *method, const Listed *base, const Listed *diff);
