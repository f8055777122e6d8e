#include "diff/listing/listing_metrics.h"

#include <glib.h>
#include <math.h>
#include <string.h>

const MetricWords listing_metric_words[METRIC_COUNT] = {
    {"CodeSize", "Code Size", "byte"},
    {"PrologSize", "Prolog Size", "byte"},
    {"PerfScore", "Perf Score", "PerfScoreUnit"},
    {"InstrCount", "Instruction Count", "Instruction"},
    {"AllocSize", "Allocation Size", "byte"},
    {"ExtraAllocBytes", "Extra Allocation Size", "byte"},
    {"DebugClauseCount", "Debug Clause Count", "Clause"},
    {"DebugVarCount", "Debug Variable Count", "Variable"},
    {"SpillCount", "Spill Count", "Count"},
    {"SpillWeight", "Spill Weighted", "Count"},
    {"ResolutionCount", "Resolution Count", "Count"},
    {"ResolutionWeight", "Resolution Weighted", "Count"},
};

static void set(ListingMetrics *metrics, ListingMetric metric, double value)
{
    metrics->values[metric] = value;
    metrics->present |= 1U << metric;
}

void listing_metrics_read(ListingMetrics *metrics, const char *line)
{
    static const struct {
        const char *before;
        ListingMetric metric;
    } figures[] = {
        {"Total bytes of code ", METRIC_CODE_SIZE},
        {"prolog size ", METRIC_PROLOG_SIZE},
        {"PerfScore ", METRIC_PERF_SCORE},
        {"perf score ", METRIC_PERF_SCORE},
        {"instruction count ", METRIC_INSTR_COUNT},
        {"allocated bytes for code ", METRIC_ALLOC_SIZE},
        {"Variable debug info: ", METRIC_DEBUG_CLAUSE_COUNT},
        {"live range(s), ", METRIC_DEBUG_VAR_COUNT},
        {"SpillCount ", METRIC_SPILL_COUNT},
        {"SpillCountWt ", METRIC_SPILL_WEIGHT},
        {"ResolutionMovs ", METRIC_RESOLUTION_COUNT},
        {"ResolutionMovsWt ", METRIC_RESOLUTION_WEIGHT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        const char *found = strstr(line, figures[i].before);
        const char *number = found ? found + strlen(figures[i].before) : "";
        double value = g_ascii_isdigit(*number) ? g_ascii_strtod(number, NULL) : NAN;
        // The JIT counts bytes in 32 bits.
        if (isfinite(value) && (figures[i].metric != METRIC_CODE_SIZE || value <= UINT32_MAX)) {
            set(metrics, figures[i].metric, value);
        }
    }
    if (listing_metrics_have(metrics, METRIC_ALLOC_SIZE)) {
        set(metrics, METRIC_EXTRA_ALLOC_BYTES,
            metrics->values[METRIC_ALLOC_SIZE] - metrics->values[METRIC_CODE_SIZE]);
    }
}
