// The options that every verb with a report shares, and the one way to emit it.
#pragma once

#include "report/report.h"

// --markdown, --html, --csv, --top, --listings, --metrics and --show-values, for Verb.options.
extern const GOptionEntry report_options[];

// Call it before the work, so that a bad value or an unwritable path costs no run. `inputs` is
// NULL-terminated, or NULL; no output may replace one of them.
bool report_options_check(char *const *inputs, Error *error);

// What the options ask to show, for report_methods_to_list.
ReportView report_options_view(const Report *report);

bool report_options_show_values(void);

// Prints the report as text or JSON, and writes the files that the options name. Returns the exit status.
// `decks` holds the Deck * that the report was made from, or is NULL.
int report_emit(Report *report, const GPtrArray *decks, bool json);
