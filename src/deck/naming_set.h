// The shared namings that a segment's contexts need, and no others.
#pragma once

#include "deck/context.h"

enum {
    NAMING_SET_RECENT = 1 << 12
};

// A zeroed set is empty.
typedef struct {
    VECTOR(EntryList) namings; // copies, in the order of first need
    size_t size;               // of their entries and lists
    Arena arena;
    WordMap handles;
    uint64_t recent[NAMING_SET_RECENT]; // some of those, quicker to find
} NamingSet;

// Adds the namings of the entry's handles, and those that they need. False where one has none that is shared,
// though it may have in a later context.
bool naming_set_cover(NamingSet *set, const Context *context, const Entry *entry);

void naming_set_clear(NamingSet *set);
void naming_set_free(NamingSet *set);
