// Counts the outcomes of a replay, and reports the contexts that did not come out clean.
#pragma once

#include "cli/context_options.h"
#include "deck/reader.h"
#include "replay/outcome.h"

#include <jansson.h>

typedef struct {
    const Chosen *chosen;
    DeckReader *reader;
    uint64_t verdicts[VERDICT_COUNT];
    uint64_t mismatched;
    uint64_t assumed;
    uint64_t unreproduced_crashes;
    uint64_t uncompared_bytes;  // recorded, of the contexts that did not compile
    const Deck *deck_to_record; // the first with a miss that a new recording can answer, or NULL
    uint64_t code_bytes;
    uint64_t nanoseconds;
    GHashTable *misses; // from a call to its count
    json_t *problems;   // the first of each kind
} Tally;

Tally tally_start(const Chosen *chosen);
void tally_free(Tally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_free)

// `index` is the context's in the Chosen.
bool tally_add(Tally *tally, size_t index, const Outcome *outcome, Error *error);

Status tally_status(const Tally *tally);
json_t *tally_json(const Tally *tally);

// A line for each problem, up to a limit.
void tally_print_problems(const Tally *tally, FILE *stream);

// Those and the totals, on standard output.
void tally_print(const Tally *tally, bool verified);
