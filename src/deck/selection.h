// Which contexts a command works on.
#pragma once

#include "deck/deck.h"
#include "deck/number_set.h"

// A context must meet every condition that is given, and one of the values of each list.
typedef struct {
    const NumberSet *numbers; // within each deck
    char *const *ids;         // whole, or their first digits
    char *const *patterns;
    uint32_t tiers; // a bit for each Tier
    unsigned shard; // K of N, from 1: that share, by estimated cost, of what meets the rest
    unsigned shard_count;
    bool inverted; // the other conditions, or the shard where there are none
} Selection;

// A context of one of several decks.
typedef struct {
    uint32_t deck;
    uint32_t number;
} ContextRef;

// An array of ContextRef, in order. `decks` holds Deck *. A number that no deck has is an error.
GArray *selection_apply(const Selection *selection, const GPtrArray *decks, Error *error);

// An array of MethodPattern *, one for each of `texts`, which may be NULL.
GPtrArray *method_patterns_new(char *const *texts);
// Whether any of them matches.
bool method_patterns_match(const GPtrArray *patterns, const char *name, const char *assembly);

// How many contexts from the start of the list are in the segment of the first.
size_t selection_count_in_segment(const Segment *segment, const ContextRef *contexts, size_t count);

// Whether it leaves anything out, other than by shard.
bool selection_is_partial(const Selection *selection);

// Stands for its conditions, other than the shard.
uint64_t selection_hash(const Selection *selection);
