// Reads what one library ran, out of a Callgrind profile with several dumps.
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

// The name for all of a library's code that has no symbol.
#define UNNAMED_FUNCTION "(no symbol)"

// From a function's name to its count, a uint64_t *. It owns both.
GHashTable *function_counts_new(void);
uint64_t *function_counts_slot(GHashTable *functions, const char *name);

// Adds the instructions of the library's own code to `functions`, for `count` dumps after the first, and puts
// each dump's total in `totals`. Returns how many dumps there were.
size_t callgrind_profile_read(FILE *profile, const char *library, uint64_t *totals, size_t count,
                              GHashTable *functions);
