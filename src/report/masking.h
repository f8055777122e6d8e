// Keeps the recorded application's run-time values out of a report.
#pragma once

#include "report/report.h"

// Sets ReportSubject.has_run_time_values for each method and failure whose context read one. `decks` holds
// the Deck * that the report was made from.
bool report_flag_run_time_values(Report *report, const GPtrArray *decks, Error *error);

// Masks the listings of flagged methods, and drops their ids: an id is a hash of the values among other
// things, so trying each possible value would find a short one.
void report_mask_values(Report *report);
