// The verbs of mcs. Each takes upstream's collections too, unless it is said to need a deck.
#pragma once

#include "deck/number_set.h"

typedef struct {
    char **files;   // NULL-terminated
    char *set_text; // as it was typed, or NULL
    const NumberSet *set;
    bool recurses;
    bool drops_duplicates;
    bool thin;
} McsJob;

typedef bool McsVerb(const McsJob *job, Error *error);

// mcs_files.c
McsVerb mcs_merge, mcs_remove_duplicates, mcs_concat, mcs_copy, mcs_strip, mcs_fracture, mcs_check, mcs_index,
    mcs_dump_index;

// mcs_tables.c. These need a deck.
McsVerb mcs_dump_map, mcs_jit_flags, mcs_statistics, mcs_listings;

// The numbers that the set selects of 1 to `count`, as an array of ContextRef. Those past the end get a
// warning.
GArray *mcs_select(const NumberSet *set, bool inverted, uint32_t count);
