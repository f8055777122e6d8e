// The figures that a JIT prints after a method. A stock JIT prints only the first.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    METRIC_CODE_SIZE,
    METRIC_PROLOG_SIZE,
    METRIC_PERF_SCORE,
    METRIC_INSTR_COUNT,
    METRIC_ALLOC_SIZE,
    METRIC_EXTRA_ALLOC_BYTES,
    METRIC_DEBUG_CLAUSE_COUNT,
    METRIC_DEBUG_VAR_COUNT,
    METRIC_SPILL_COUNT,
    METRIC_SPILL_WEIGHT,
    METRIC_RESOLUTION_COUNT,
    METRIC_RESOLUTION_WEIGHT,
    METRIC_COUNT,
} ListingMetric;

// The words are jit-analyze's, since scripts read them.
typedef struct {
    const char *name;
    const char *title;
    const char *unit;
} MetricWords;

extern const MetricWords listing_metric_words[METRIC_COUNT];

typedef struct {
    double values[METRIC_COUNT]; // 0 where absent
    uint32_t present;            // a bit for each
} ListingMetrics;

// Takes the figures from a "; Total bytes of code" or "; Variable debug info" line, without its method name.
void listing_metrics_read(ListingMetrics *metrics, const char *line);

static inline bool listing_metrics_have(const ListingMetrics *metrics, ListingMetric metric)
{
    return metrics->present >> metric & 1;
}
