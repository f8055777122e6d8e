// The report of `compare`.
#pragma once

#include "diff/compare/deck_compare.h"
#include "report/from_diff.h"

typedef struct {
    const GPtrArray *decks; // the old and the new one
    const Crew *crew;
    // Patterns and tiers choose on both sides, numbers and ids in the new deck. A shard goes by names.
    DiffChoice choice;
    char *const *excluded_patterns; // methods to leave out on both sides; may be NULL
    bool gated;
    double max_growth;
} CompareRequest;

Report *report_from_compare(const CompareRequest *request, Error *error);
