// --repro DIR, for the verbs that replay. Where there is one side, it is SIDE_DIFF.
#pragma once

#include "cli/context_options.h"
#include "diff/sides.h"
#include "replay/repro.h"

#include <jansson.h>

extern const GOptionEntry repro_options[];

typedef struct {
    const Chosen *chosen;
    GArray *repros[SIDE_COUNT]; // NULL without the option
    uint64_t left_out;
} Failures;

// Call it before the work, so that a folder that cannot be written costs no run.
bool failures_start(Failures *failures, const Chosen *chosen, Error *error);
void failures_free(Failures *failures);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Failures, failures_free)

static inline bool failures_are_wanted(const Failures *failures)
{
    return failures->repros[SIDE_DIFF] != NULL;
}

// Notes the context if it failed, crashed or hung, or else is known to `mismatch`. Returns whether it did.
bool failures_note(Failures *failures, SideIndex side, ContextRef context, Verdict verdict, bool mismatches);

// Writes the decks. `base` may be NULL.
bool failures_write(Failures *failures, const Side *base, const Side *diff, const Crew *crew, Error *error);

// Each deck with the command that reproduces its failure, and its static values.
void failures_print(const Failures *failures, FILE *stream, bool shows_values);
void failures_add_to_json(const Failures *failures, json_t *document);
