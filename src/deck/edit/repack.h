// Writes chosen contexts of decks into another deck, on every core. A segment from which nothing is dropped
// is copied as it is stored.
#pragma once

#include "deck/inspect/statics.h"
#include "deck/reader.h"
#include "deck/selection.h"
#include "deck/writer.h"

typedef struct {
    bool thin;         // drop the results
    bool is_selection; // sessions are cut down by session_for_selection
    Statics *statics;  // gains the static values of the contexts; may be NULL
    // For many small outputs in a row, which would each decode the same segment: with a reader, the caller's
    // thread does all the work.
    DeckReader *reader;
    bool joins_parts; // where one deck goes on with the process of the one before, they share a segment again
} Repacking;

typedef struct Repacker Repacker;

Repacker *repacker_new(DeckWriter *writer, Repacking options);
void repacker_free(Repacker *repacker); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repacker, repacker_free)

// The contexts are of that deck, in order. The deck must last until the repacker has finished or is freed.
bool repacker_add(Repacker *repacker, const Deck *deck, const ContextRef *contexts, size_t count,
                  Error *error);

// Takes the deck, and closes it once all that was added has been written.
bool repacker_release(Repacker *repacker, Deck *deck, Error *error);

// The writer is left to finish.
bool repacker_finish(Repacker *repacker, Error *error);

// The session without what tells of the process's other methods: its assemblies, its unknown fields, and
// the settings that name methods to print, or files. Free its `settings` with free.
Session session_for_selection(const Session *session);
