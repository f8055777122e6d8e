// The report of two sets of listings.
#pragma once

#include "diff/listing/analysis.h"
#include "report/report.h"

// `files` is from analysis_read. `view_of` tells what is to be shown once the report has its methods, and
// those get their listings. It is an error if no method is on both sides.
Report *report_from_analysis(const AnalysisInput *input, const GPtrArray *files,
                             ReportView (*view_of)(const Report *report), Error *error);
