#include "cli/compat/superpmi_details.h"

#include "diff/jit_metrics.h"
#include "os/output.h"
#include "report/csv.h"

#include <inttypes.h>

#define SIZE_METRIC "ActualCodeBytes"

// The metrics' columns are those of the first compile that succeeds, so rows wait for that.
struct Details {
    Output *output;
    bool diffs;
    bool has_header;
    GPtrArray *metrics; // their names
    GPtrArray *waiting; // rows without their metrics
};

Details *details_open(const char *path, bool diffs, Error *error)
{
    Output *output = output_open(path, 0666, error);
    if (!output) {
        return NULL;
    }
    Details *details = g_new(Details, 1);
    *details = (Details){output, diffs, false, g_ptr_array_new_with_free_func(g_free),
                         g_ptr_array_new_with_free_func(free)};
    // Upstream's scripts read these two, whichever JIT ran.
    g_ptr_array_add(details->metrics, g_strdup(SIZE_METRIC));
    g_ptr_array_add(details->metrics, g_strdup("PerfScore"));
    return details;
}

static void learn_metrics(Details *details, const Outcome *outcome)
{
    const char *name;
    double value;
    for (Cursor cursor = cursor_over(outcome->parts[PART_METRICS]);
         jit_metrics_next(&cursor, &name, &value);) {
        if (!g_ptr_array_find_with_equal_func(details->metrics, name, g_str_equal, NULL)) {
            g_ptr_array_add(details->metrics, g_strdup(name));
        }
    }
}

static double metric_of(const Outcome *outcome, const char *name)
{
    double value;
    if (!outcome || superpmi_result(outcome) != SUPERPMI_SUCCESS) {
        return 0;
    }
    return strcmp(name, SIZE_METRIC) == 0                                 ? outcome->figures.code_bytes
           : jit_metrics_find(outcome->parts[PART_METRICS], name, &value) ? value
                                                                          : 0;
}

static void write_row(const Details *details, const char *start, const Outcome *base, const Outcome *diff)
{
    FILE *csv = output_stream(details->output);
    fputs(start, csv);
    for (guint i = 0; i < details->metrics->len; i++) {
        fprintf(csv, ",%.15g", metric_of(base, details->metrics->pdata[i]));
        if (details->diffs) {
            fprintf(csv, ",%.15g", metric_of(diff, details->metrics->pdata[i]));
        }
    }
    fputc('\n', csv);
}

static void write_header_and_waiting(Details *details)
{
    FILE *csv = output_stream(details->output);
    fputs("Context,Context size,Method full name,Tier name,", csv);
    fputs(details->diffs ? "Base result,Diff result,MinOpts,Has diff,Base instructions,Diff instructions"
                         : "Result,MinOpts,Instructions",
          csv);
    for (guint i = 0; i < details->metrics->len; i++) {
        const char *name = details->metrics->pdata[i];
        if (details->diffs) {
            fprintf(csv, ",Base %s,Diff %s", name, name);
        } else {
            fprintf(csv, ",%s", name);
        }
    }
    fputc('\n', csv);
    for (guint i = 0; i < details->waiting->len; i++) {
        write_row(details, details->waiting->pdata[i], NULL, NULL);
    }
    details->has_header = true;
}

static const char *truth(bool value)
{
    return value ? "True" : "False";
}

static char *start_of_row(const Details *details, uint32_t number, const Context *context,
                          const Outcome *base, const Outcome *diff, bool has_diff)
{
    static const char *const results[] = {"Success", "Error", "Miss"};
    Tier tier = context->head.tier;
    bool is_min_opts = tier_is_min_opts(tier);
    char *text;
    size_t length;
    FILE *row = open_memstream(&text, &length);
    fprintf(row, "%" PRIu32 ",%zu,", number, superpmi_context_size(context));
    csv_put_text(row, context->head.name);
    fputc(',', row);
    csv_put_text(row, tier_names[tier]);
    fprintf(row, ",%s", results[superpmi_result(base)]);
    // Instructions are 0 upstream too, unless it runs under its PIN tool.
    if (details->diffs) {
        fprintf(row, ",%s,%s,%s,0,0", results[superpmi_result(diff)], truth(is_min_opts), truth(has_diff));
    } else {
        fprintf(row, ",%s,0", truth(is_min_opts));
    }
    fclose(row);
    return text;
}

void details_add(Details *details, uint32_t number, const Context *context, const Outcome *base,
                 const Outcome *diff, bool has_diff)
{
    char *start = start_of_row(details, number, context, base, diff, has_diff);
    if (!details->has_header) {
        if (superpmi_result(base) != SUPERPMI_SUCCESS && superpmi_result(diff) != SUPERPMI_SUCCESS) {
            g_ptr_array_add(details->waiting, start);
            return;
        }
        learn_metrics(details, base);
        learn_metrics(details, diff);
        write_header_and_waiting(details);
    }
    write_row(details, start, base, diff);
    free(start);
}

bool details_commit(Details *details, Error *error)
{
    if (details && !details->has_header) {
        write_header_and_waiting(details);
    }
    bool written = !details || output_commit(g_steal_pointer(&details->output), error);
    details_discard(details);
    return written;
}

void details_discard(Details *details)
{
    if (details) {
        output_discard(details->output);
        g_ptr_array_unref(details->metrics);
        g_ptr_array_unref(details->waiting);
        g_free(details);
    }
}
