// The one model behind the reports of diff, compare and analyze.
//
// Make a report, add each context once in any order, attach listings to the methods that
// report_methods_to_list names, and give it to report_emit (cli/report_options.h).
// Every string is copied. NULL stands for "none" wherever a string is not the method's name.
#pragma once

#include "base/error.h"
#include "deck/inspect/statics.h"
#include "iface/interface.h"

#include <glib.h>
#include <stdint.h>

typedef struct Report Report;

typedef enum {
    REPORT_DIFF,
    REPORT_COMPARE,
    REPORT_ANALYZE,
} ReportKind;

typedef struct {
    ReportKind kind;
    const char *base_label; // what each side is, for people
    const char *diff_label;
    const char *identity; // stands for the inputs and the sides; only shards that agree on it are joined
    unsigned shard;       // K of N, from 1; both 0 for a whole run
    unsigned shard_count;
    bool picked;       // the user named the methods, so their listing diffs are shown in full
    bool gated;        // differences count for the exit status only past max_growth
    double max_growth; // percent; see report_is_past_bound
} ReportRun;

Report *report_new(const ReportRun *run);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

// Which method, and from where.
typedef struct {
    const char *name; // without the tier
    const char *tier;
    const char *assembly;
    const char *source; // the deck or listing file
    const char *id;
    uint64_t context;         // from 1; 0 where there is none
    uint64_t handle;          // the caller's own, to find the method again when it is to be listed
    uint64_t recorded_bytes;  // of code; counts in `uncompared_bytes` if the method is not compared
    bool has_run_time_values; // its id and its listings depend on some, which are not masked
} ReportSubject;

// A figure that both JITs gave for a method, such as PerfScore. It is kept to two decimals.
typedef struct {
    const char *name;
    double base;
    double diff;
} ReportMetric;

typedef enum {
    REPORT_PAIRED,
    REPORT_ADDED,   // on the diff side only; stays out of the totals
    REPORT_REMOVED, // on the base side only; likewise
} ReportPresence;

typedef struct {
    ReportSubject subject;
    ReportPresence presence;
    uint32_t parts; // a bit for each Part that differs
    uint64_t base_bytes;
    uint64_t diff_bytes;
    const ReportMetric *metrics;
    size_t metric_count;
    // Set where the sizes and metrics are equal and the code may not be. They count in the totals, and the
    // pair is listed as undecided.
    const char *undecided_cause;
} ReportMethod;

// A pair of equal size with no differing part only feeds the totals, and takes no memory.
void report_add_method(Report *report, const ReportMethod *method);

typedef enum {
    REPORT_MISSING,
    REPORT_FAILED,
    REPORT_CRASHED,
    REPORT_TIMED_OUT,
    REPORT_OUTCOME_COUNT,
} ReportOutcome;

typedef struct {
    ReportSubject subject;
    ReportOutcome outcome;
    const char *side;   // "base", "diff" or "both"
    const char *detail; // for a miss, only the name of the call: misses are counted by it and not kept
} ReportFailure;

// A context that could not be compared. Add one for the context, even where both sides failed.
void report_add_failure(Report *report, const ReportFailure *failure);

// A pair whose code differs, or may, for a reason other than what is being compared.
typedef struct {
    ReportSubject subject;
    uint64_t base_bytes;
    uint64_t diff_bytes;
    const char *cause;
} ReportUndecided;

// It is not compared. A gate counts its growth, and not its shrinkage.
void report_add_undecided(Report *report, const ReportUndecided *undecided);

// Counts contexts that were compiled with made-up addresses.
void report_count_assumed(Report *report, uint64_t contexts);

// Counts contexts that were given another JIT's no-inline marks, and those where the sides may disagree on a
// mark.
void report_count_marks(Report *report, uint64_t borrowed, uint64_t differing);

// A sentence for the reader; a repeat is dropped. With `contexts` above 0 it reads "TEXT (N contexts)", and
// repeats add up, across shards too. So keep counts out of the text.
void report_add_note(Report *report, const char *text, uint64_t contexts);

// The command that would record the misses. It is shown only where there are some.
void report_set_remedy(Report *report, const char *command);

// How much of a report is shown.
typedef struct {
    size_t top;      // rows in each table of methods; these methods are always listed
    size_t listings; // how many of the largest changes are listed besides
    char **metrics;  // metrics to rank methods by as well as size, NULL-terminated; or NULL
} ReportView;

// The `const ReportMethod *` whose listings the view shows, by source and context. Call it after the last
// report_add_method. Free the array with g_ptr_array_unref.
GPtrArray *report_methods_to_list(Report *report, const ReportView *view);

// `method` is one of those. `inlining` has a line for each inlining decision that changed.
void report_attach(Report *report, const ReportMethod *method, const char *base_listing,
                   const char *diff_listing, const char *inlining);

// After report_attach, for each side that has a listing: the run-time values that its context read.
void report_attach_values(const ReportMethod *method, const Statics *values);

// 1 for failures, else 2 for differences (past the bound, where gated), else 3 for misses, or for
// undecided pairs without a gate; else 0.
Status report_status(const Report *report);
