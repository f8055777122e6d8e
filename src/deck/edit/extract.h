// Writes a selection of contexts as a deck that holds nothing of the other methods.
#pragma once

#include "deck/deck_file.h"
#include "deck/inspect/statics.h"
#include "deck/reader.h"
#include "deck/selection.h"

typedef struct {
    const GPtrArray *decks;     // Deck *
    const ContextRef *contexts; // in order
    size_t count;
    bool thin;
    Statics *statics;   // gains the static values that the output holds; may be NULL
    DeckReader *reader; // as in Repacking
} Extraction;

// `size` may be NULL.
bool deck_extract(const Extraction *extraction, const char *path, DeckSize *size, Error *error);

// One context, with the answers that others lent to it in a replay. They are stored as one more variant.
bool deck_extract_with_loans(DeckReader *reader, const Deck *deck, uint32_t number, EntryList loans,
                             const char *path, Statics *statics, Error *error);
