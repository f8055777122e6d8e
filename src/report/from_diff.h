// The report of `diff`.
#pragma once

#include "diff/deck_diff.h"
#include "report/report.h"

typedef struct {
    const Selection *selection; // that chose the contexts
    ReportView (*view_of)(const Report *report);
} DiffChoice;

// Runs the diff, and lists the methods that the view shows. Where `diff` has a visitor, that sees each pair
// too.
Report *report_from_diff(const DeckDiff *diff, const DiffChoice *choice, Error *error);

// The subject points into the head, the deck and `id`. Its handle is the deck's index.
ReportSubject report_subject_of(const Deck *deck, ContextRef context, const ContextHead *head,
                                char id[CONTEXT_ID_TEXT_SIZE]);

// Adds a context that one side or both did not compile. `detail` is that of the worse verdict.
void report_add_verdicts(Report *report, ReportSubject subject, Verdict base, Verdict diff,
                         const char *detail);

// For ReportRun: the same for all shards of one run, on any machine. Free it with g_free.
char *report_identity(const GPtrArray *decks, const Selection *selection, uint64_t sides);
