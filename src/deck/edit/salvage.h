// Opens what is intact of a damaged deck, by scanning it for frames.
#pragma once

#include "deck/deck.h"

typedef struct {
    uint64_t contexts;
    uint64_t results; // of contexts that are otherwise intact
    bool may_be_more; // the damage hides how many contexts there were
} Losses;

// The deck has only segments that decode. They keep their numbers, which therefore have gaps, so read it by
// segment. Adds to `losses`. NULL where the file is no deck, or one of a newer format.
Deck *deck_salvage(const char *path, Losses *losses, Error *error);
