// Masks run-time values in the listings of one method (docs/reports.md, "Run-time values").
//
// The JIT computes with such a value, so no test on a number tells whether it came from one. All are masked.
#pragma once

#include "deck/inspect/statics.h"

// Replaces *base and *diff, either of which may be NULL. `values` holds those of both sides. A line of one
// side equals a line of the other after masking only if it did before, so a change stays visible.
void listing_mask_values(char **base, char **diff, const Statics *values);
