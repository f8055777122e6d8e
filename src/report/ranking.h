// Which methods come first.
#pragma once

#include "report/model.h"

typedef enum {
    RANK_REGRESSED,
    RANK_IMPROVED,
    RANK_SAME_SIZE,
    RANK_ADDED,
    RANK_REMOVED,
    RANK_ANY, // paired methods by the size of their change, then added and removed ones
} Ranking;

// The first `limit` entries, of `*total` (which may be NULL). `metric` is NULL to rank by size.
// The report must be sorted. Ties keep its order, so the top of a run is among the tops of its shards.
GPtrArray *ranking_top(const Report *report, Ranking ranking, const char *metric, size_t limit,
                       size_t *total);

// NULL where the method's metric did not change.
const ReportMetric *report_entry_metric(const ReportEntry *entry, const char *name);

// Drops the listings that one run with this view would not have made.
void report_trim_listings(Report *report, const ReportView *view);

enum {
    MOST_PICKED_LISTINGS = 200, // a pattern can match everything
};
