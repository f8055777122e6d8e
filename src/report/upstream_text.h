// jit-analyze's summary and TSV, in the words and layout that scripts and readers know.
#pragma once

#include "report/upstream_sums.h"

typedef struct {
    size_t count;   // rows in each list
    bool reconcile; // count a method on one side only as 0 on the other
    bool skip_text_diff;
    bool diffs_only;      // the listings hold only changed methods, so say nothing of unchanged ones
    bool subset_of_diffs; // and not all of those
    const char *note;     // each may be NULL
    const char *filter;
    const char *totals[SIDE_COUNT]; // numbers to print in place of the totals
} UpstreamStyle;

// One metric's changes.
typedef struct UpstreamSummary UpstreamSummary;

UpstreamSummary *upstream_summary_new(const UpstreamSums *sums, ListingMetric metric,
                                      const UpstreamStyle *style, Error *error);
void upstream_summary_free(UpstreamSummary *summary);

bool upstream_summary_has_net_change(const UpstreamSummary *summary);

void upstream_write_text(const UpstreamSummary *summary, FILE *stream);
void upstream_write_markdown(const UpstreamSummary *summary, FILE *stream);
void upstream_write_tsv(const UpstreamSummary *summary, FILE *stream);
