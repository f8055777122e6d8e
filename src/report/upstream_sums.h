// Listings summed as jit-analyze sums them: methods that share a file and a name count as one.
#pragma once

#include "diff/listing/analysis.h"
#include "diff/sides.h"

typedef struct {
    const char *name;
    const char *file;
    unsigned copies[SIDE_COUNT]; // 0 where the side lacks the method
    double values[SIDE_COUNT][METRIC_COUNT];
} MethodSum;

typedef struct {
    const char *name;
    const FilePair *pair; // NULL where all files were taken as one
    GPtrArray *methods;   // MethodSum, in the base's order and then the diff's
} FileSum;

typedef struct {
    GPtrArray *files;             // FileSum
    GPtrArray *faults;            // a line for each damaged method; its name is left out on both sides
    uint32_t present[SIDE_COUNT]; // a bit for each metric that some method has
    size_t paired;                // names on both sides
} UpstreamSums;

// Files on one side only are left out, unless `one_name` is given: then all files count as one of that name.
// The sums point into `files`.
UpstreamSums *upstream_sums_new(const GPtrArray *files, const char *one_name);
void upstream_sums_free(UpstreamSums *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UpstreamSums, upstream_sums_free)

static inline bool method_sum_is_paired(const MethodSum *method)
{
    return method->copies[SIDE_BASE] > 0 && method->copies[SIDE_DIFF] > 0;
}

static inline double method_sum_delta(const MethodSum *method, ListingMetric metric)
{
    return method->values[SIDE_DIFF][metric] - method->values[SIDE_BASE][metric];
}

// Whether anything in the two files' methods differs, comments and order included.
bool file_pair_differs_in_text(const FilePair *file);

// How many lines were added or removed in the methods whose code differs.
bool file_pair_count_changed_lines(const FilePair *file, size_t *count, Error *error);
