// The inside of a report, for its readers and writers.
#pragma once

#include "report/report.h"

enum {
    // Metrics are summed as whole hundredths, so that the order of the methods cannot change a total.
    METRIC_SCALE = 100,
};

// As JSON spells them. Each ends with NULL.
extern const char *const report_kind_names[];
extern const char *const report_outcome_names[];
extern const char *const report_presence_names[];

typedef struct {
    uint64_t contexts; // compared or not
    uint64_t compared;
    uint64_t improved;
    uint64_t regressed;
    uint64_t same_size; // changed, at equal size
    uint64_t base_bytes;
    uint64_t diff_bytes;
} Totals;

typedef struct {
    uint64_t methods; // those that have the metric
    double base;      // in hundredths
    double diff;
} MetricTotals;

typedef struct {
    uint64_t methods;
    uint64_t bytes;
} OneSided;

typedef enum {
    BY_TIER,
    BY_ASSEMBLY,
    BY_SOURCE,
    GROUPING_COUNT,
} Grouping;

typedef struct {
    char *base; // each may be NULL
    char *diff;
    char *inlining;
    Statics *values; // of both sides
} Listings;

// A changed, added or removed method. Of its metrics it keeps those that differ.
typedef struct {
    ReportMethod method;
    Listings *listings; // or NULL
} ReportEntry;

struct Report {
    ReportRun run;
    Totals totals;
    uint64_t outcomes[REPORT_OUTCOME_COUNT];
    uint64_t uncompared_bytes;
    uint64_t assumed;
    uint64_t borrowed_marks;
    uint64_t differing_marks;
    OneSided added;
    OneSided removed;
    GTree *groups[GROUPING_COUNT]; // name -> Totals
    GTree *metrics;                // name -> MetricTotals
    GTree *misses;                 // call -> uint64_t
    GTree *notes;                  // text -> uint64_t
    const char *remedy;
    GPtrArray *entries;   // ReportEntry
    GPtrArray *failures;  // ReportFailure
    GPtrArray *undecided; // ReportUndecided
    bool sorted;
    GStringChunk *strings;
};

static inline uint64_t totals_changed(const Totals *totals)
{
    return totals->improved + totals->regressed + totals->same_size;
}

static inline int64_t report_entry_growth(const ReportEntry *entry)
{
    return (int64_t)(entry->method.diff_bytes - entry->method.base_bytes);
}

void report_set_run(Report *report, const ReportRun *run);

// The value under `name` in one of the report's trees, zeroed where it is new.
void *report_slot(Report *report, GTree *tree, const char *name, size_t size);

// These store without counting, for what was counted in an earlier run.
ReportEntry *report_keep_method(Report *report, const ReportMethod *method);
void report_keep_failure(Report *report, const ReportFailure *failure);
void report_keep_undecided(Report *report, const ReportUndecided *undecided);

void report_entry_drop_listings(ReportEntry *entry);

// Puts entries and failures in an order that does not depend on how they arrived. Writers need it.
void report_sort(Report *report);

// What a gate bounds: the compared methods, the added and removed ones, and the undecided ones that grew.
typedef struct {
    uint64_t base_bytes;
    uint64_t diff_bytes;
} GatedSize;

GatedSize report_get_gated_size(const Report *report);

// Whether that grew by more than the run's bound.
bool report_is_past_bound(const Report *report);
