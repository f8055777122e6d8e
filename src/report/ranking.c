#include "report/ranking.h"

#include <math.h>
#include <string.h>

typedef struct {
    double weight;
    ReportEntry *entry;
} Ranked;

const ReportMetric *report_entry_metric(const ReportEntry *entry, const char *name)
{
    for (size_t i = 0; i < entry->method.metric_count; i++) {
        if (g_ascii_strcasecmp(entry->method.metrics[i].name, name) == 0) {
            return &entry->method.metrics[i];
        }
    }
    return NULL;
}

// NAN for an entry that is not part of the ranking.
static double weigh(const ReportEntry *entry, Ranking ranking, const char *metric_name)
{
    const ReportMethod *method = &entry->method;
    bool paired = method->presence == REPORT_PAIRED;
    double growth = (double)report_entry_growth(entry);
    if (metric_name) {
        const ReportMetric *metric = report_entry_metric(entry, metric_name);
        growth = metric ? metric->diff - metric->base : 0;
    }
    // Among changes at equal size, a change to the code says most, and is easiest to read in a small method.
    double same_size_weight =
        (method->parts & 1U << PART_CODE ? 0.5 : 0) + 1 / (3 + (double)method->base_bytes);
    switch (ranking) {
    case RANK_REGRESSED:
        return paired && growth > 0 ? growth : NAN;
    case RANK_IMPROVED:
        return paired && growth < 0 ? -growth : NAN;
    case RANK_SAME_SIZE:
        return paired && growth == 0 ? same_size_weight : NAN;
    case RANK_ADDED:
        return method->presence == REPORT_ADDED ? growth : NAN;
    case RANK_REMOVED:
        return method->presence == REPORT_REMOVED ? -growth : NAN;
    case RANK_ANY:
        break;
    }
    if (!paired) {
        return -1 / (1 + fabs(growth));
    }
    return growth == 0 ? same_size_weight : fabs(growth);
}

static int heaviest_first(const void *left, const void *right)
{
    double difference = ((const Ranked *)right)->weight - ((const Ranked *)left)->weight;
    return (difference > 0) - (difference < 0);
}

GPtrArray *ranking_top(const Report *report, Ranking ranking, const char *metric, size_t limit, size_t *total)
{
    g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (guint i = 0; i < report->entries->len; i++) {
        Ranked next = {weigh(report->entries->pdata[i], ranking, metric), report->entries->pdata[i]};
        if (!isnan(next.weight)) {
            g_array_append_val(ranked, next);
        }
    }
    if (limit > 0) {
        g_array_sort(ranked, heaviest_first);
    }
    GPtrArray *top = g_ptr_array_new();
    for (guint i = 0; i < ranked->len && i < limit; i++) {
        g_ptr_array_add(top, g_array_index(ranked, Ranked, i).entry);
    }
    if (total) {
        *total = ranked->len;
    }
    return top;
}

static void add_top(GHashTable *shown, const Report *report, Ranking ranking, const char *metric,
                    size_t limit)
{
    g_autoptr(GPtrArray) top = ranking_top(report, ranking, metric, limit, NULL);
    for (guint i = 0; i < top->len; i++) {
        g_hash_table_add(shown, top->pdata[i]);
    }
}

static GHashTable *shown_entries(Report *report, const ReportView *view)
{
    report_sort(report);
    GHashTable *shown = g_hash_table_new(NULL, NULL);
    for (Ranking ranking = RANK_REGRESSED; ranking <= RANK_SAME_SIZE; ranking++) {
        add_top(shown, report, ranking, NULL, view->top);
    }
    for (char **metric = view->metrics; metric && *metric; metric++) {
        add_top(shown, report, RANK_REGRESSED, *metric, view->top);
        add_top(shown, report, RANK_IMPROVED, *metric, view->top);
    }
    add_top(shown, report, RANK_ANY, NULL,
            MAX(view->listings, report->run.picked ? MOST_PICKED_LISTINGS : 0));
    return shown;
}

GPtrArray *report_methods_to_list(Report *report, const ReportView *view)
{
    g_autoptr(GHashTable) shown = shown_entries(report, view);
    GPtrArray *methods = g_ptr_array_new();
    for (guint i = 0; i < report->entries->len; i++) {
        ReportEntry *entry = report->entries->pdata[i];
        if (g_hash_table_contains(shown, entry)) {
            g_ptr_array_add(methods, &entry->method);
        }
    }
    return methods;
}

void report_trim_listings(Report *report, const ReportView *view)
{
    g_autoptr(GHashTable) shown = shown_entries(report, view);
    for (guint i = 0; i < report->entries->len; i++) {
        if (!g_hash_table_contains(shown, report->entries->pdata[i])) {
            report_entry_drop_listings(report->entries->pdata[i]);
        }
    }
}
