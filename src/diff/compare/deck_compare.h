// Pairs the methods of two decks, and finds each pair equal, changed or undecided.
#pragma once

#include "diff/compare/pairing.h"

typedef struct {
    uint32_t parts;              // a bit for each Part that differs
    bool is_equal_normalized;    // the recorded results differ only through nondeterminism
    const char *undecided_cause; // NULL where it was compared
} PairResult;

typedef struct {
    MethodIndex indexes[2]; // a summary's partner is in the other
    Pairing pairing;
    PairResult *results; // for each summary of the new deck that has a partner
    GStringChunk *causes;
    // Some pair reads a static readonly value that differs, and its static constructor is not among the
    // contexts.
    bool lacks_static_constructor;
} DeckComparison;

// `decks` holds the old and the new one, and `contexts` the ContextRef of both. `comparison` starts zeroed.
bool deck_compare(DeckComparison *comparison, const GPtrArray *decks, const GArray *contexts,
                  const Crew *crew, Error *error);

// Leaves it zeroed.
void deck_comparison_free(DeckComparison *comparison);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeckComparison, deck_comparison_free)

const Session *deck_comparison_session(const DeckComparison *comparison, size_t deck,
                                       const MethodSummary *summary);

// For a paired summary of the new deck: whether its partner is of another .NET version.
bool deck_comparison_is_upgrade(const DeckComparison *comparison, const MethodSummary *summary);

// Whether some process of the deck was recorded without structural identities, in format 1.
bool deck_lacks_identities(const Deck *deck);
