// Joins decks into one. The same inputs give the same bytes.
#pragma once

#include "deck/deck_file.h"
#include "deck/edit/salvage.h"

typedef struct {
    const GPtrArray *inputs; // paths, as from merge_inputs_find; the output may be among them
    bool thin;
    bool salvages;
    bool keeps_duplicates;
} Merge;

typedef struct {
    DeckSize size;
    uint64_t duplicates; // that were dropped
    Losses losses;
    bool is_complete;
} Merged;

// Only one input is held open at a time, besides spool folders and those that had to be salvaged.
bool deck_merge(const Merge *merge, const char *path, Merged *merged, Error *error);
