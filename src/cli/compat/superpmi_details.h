// The CSV file of superpmi -details.
#pragma once

#include "cli/compat/superpmi.h"

typedef struct Details Details;

Details *details_open(const char *path, bool diffs, Error *error);

// With one outcome, `diff` is `base`.
void details_add(Details *details, uint32_t number, const Context *context, const Outcome *base,
                 const Outcome *diff, bool has_diff);

// Both free it, and accept NULL.
bool details_commit(Details *details, Error *error);
void details_discard(Details *details);
