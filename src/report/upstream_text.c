#include "report/upstream_text.h"

#include "os/terminal.h"
#include "report/csv.h"
#include "report/wording.h"

#include <math.h>
#include <string.h>

// A file or a method in one of the lists.
typedef struct {
    const char *name;
    double base;
    double delta;
    double order; // what the list is being sorted by
    const FileSum *file;
    const MethodSum *method;
} Row;

struct UpstreamSummary {
    const UpstreamSums *sums;
    const UpstreamStyle *style;
    ListingMetric metric;
    double totals[SIDE_COUNT];
    double delta;
    double relative_delta;
    size_t lone_methods[SIDE_COUNT];
    double lone_totals[SIDE_COUNT];
    GArray *files;      // Row
    GArray *methods;    // Row, the changed ones
    GArray *text_files; // Row, with the count of changed lines as its delta
};

typedef struct {
    char text[G_ASCII_DTOSTR_BUF_SIZE + 320];
} Number;

// As .NET prints a double: the fewest digits that read back the same.
static Number shortest(double value)
{
    Number number;
    for (int digits = 15; digits <= 17; digits++) {
        g_snprintf(number.text, sizeof number.text, "%.*G", digits, value);
        if (g_ascii_strtod(number.text, NULL) == value) {
            break;
        }
    }
    return number;
}

static Number two_decimals(double value, const char *suffix)
{
    Number number;
    if (isfinite(value)) {
        g_snprintf(number.text, sizeof number.text, "%.2f%s", value, suffix);
    } else {
        g_strlcpy(number.text,
                  isnan(value) ? "NaN"
                  : value > 0  ? "Infinity"
                               : "-Infinity",
                  sizeof number.text);
    }
    return number;
}

static Number percent(double ratio)
{
    return two_decimals(ratio * 100, " %");
}

static Number figure(const UpstreamSummary *summary, double value)
{
    return summary->metric == METRIC_PERF_SCORE ? two_decimals(value, "") : shortest(value);
}

// Listings give two decimals or six; what is left past those comes from adding them up.
static double settled(double sum)
{
    return round(sum * 1e6) / 1e6 + 0.0;
}

static bool is_counted(const UpstreamSummary *summary, const MethodSum *method)
{
    return summary->style->reconcile || method_sum_is_paired(method);
}

static void add_method(UpstreamSummary *summary, Row *file, const MethodSum *method)
{
    ListingMetric metric = summary->metric;
    Row row = {method->name, method->values[SIDE_BASE][metric], settled(method_sum_delta(method, metric)),
               .method = method};
    file->base += row.base;
    file->delta = settled(file->delta + row.delta);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        summary->totals[side] = settled(summary->totals[side] + method->values[side][metric]);
        if (method->copies[side] > 0 && !method_sum_is_paired(method)) {
            summary->lone_methods[side]++;
            summary->lone_totals[side] = settled(summary->lone_totals[side] + method->values[side][metric]);
        }
    }
    if (method_sum_is_paired(method) && row.base != 0) {
        summary->relative_delta += row.delta / row.base;
    }
    if (row.delta != 0) {
        g_array_append_val(summary->methods, row);
    }
}

static bool add_file(UpstreamSummary *summary, const FileSum *file, Error *error)
{
    Row row = {file->name, .file = file};
    for (guint i = 0; i < file->methods->len; i++) {
        if (is_counted(summary, file->methods->pdata[i])) {
            add_method(summary, &row, file->methods->pdata[i]);
        }
    }
    g_array_append_val(summary->files, row);
    summary->delta = settled(summary->delta + row.delta);
    size_t lines = 0;
    if (row.delta == 0 && file->pair && !summary->style->skip_text_diff && summary->style->count > 0 &&
        !file_pair_count_changed_lines(file->pair, &lines, error)) {
        return false;
    }
    if (lines > 0) {
        row.delta = (double)lines;
        g_array_append_val(summary->text_files, row);
    }
    return true;
}

UpstreamSummary *upstream_summary_new(const UpstreamSums *sums, ListingMetric metric,
                                      const UpstreamStyle *style, Error *error)
{
    UpstreamSummary *summary = g_new(UpstreamSummary, 1);
    *summary = (UpstreamSummary){sums,
                                 style,
                                 metric,
                                 .files = g_array_new(FALSE, FALSE, sizeof(Row)),
                                 .methods = g_array_new(FALSE, FALSE, sizeof(Row)),
                                 .text_files = g_array_new(FALSE, FALSE, sizeof(Row))};
    for (guint i = 0; i < sums->files->len; i++) {
        if (!add_file(summary, sums->files->pdata[i], error)) {
            upstream_summary_free(summary);
            return NULL;
        }
    }
    return summary;
}

void upstream_summary_free(UpstreamSummary *summary)
{
    g_array_unref(summary->files);
    g_array_unref(summary->methods);
    g_array_unref(summary->text_files);
    g_free(summary);
}

bool upstream_summary_has_net_change(const UpstreamSummary *summary)
{
    return summary->delta != 0;
}

static int by_order(const void *left, const void *right)
{
    double left_order = ((const Row *)left)->order;
    double right_order = ((const Row *)right)->order;
    return (left_order < right_order) - (left_order > right_order);
}

static int by_order_then_name(const void *left, const void *right)
{
    int order = by_order(left, right);
    return order ? order : strcmp(((const Row *)left)->name, ((const Row *)right)->name);
}

// The rows whose delta has this sign, the largest first.
static GArray *largest(const GArray *rows, int sign, bool relative)
{
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint i = 0; i < rows->len; i++) {
        Row row = g_array_index(rows, Row, i);
        if (row.delta * sign > 0) {
            row.order = fabs(relative ? row.delta / row.base : row.delta);
            g_array_append_val(chosen, row);
        }
    }
    g_array_sort(chosen, by_order_then_name);
    return chosen;
}

static const char *judgement(double delta)
{
    return delta < 0 ? "an improvement" : "a regression";
}

static void put_totals(const UpstreamSummary *summary, FILE *stream)
{
    const UpstreamStyle *style = summary->style;
    const MetricWords *words = &listing_metric_words[summary->metric];
    if (style->note) {
        fputc('\n', stream);
        terminal_put_lines(stream, style->note);
        fputc('\n', stream);
    }
    fprintf(stream, "\nSummary of %s diffs:", words->title);
    if (style->filter) {
        fputs(" (using filter '", stream);
        terminal_put(stream, style->filter);
        fputs("')", stream);
    }
    fputs("\n(Lower is better)\n\n", stream);
    bool overridden = style->totals[SIDE_BASE] != NULL;
    double totals[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        totals[side] = overridden ? g_ascii_strtod(style->totals[side], NULL) : summary->totals[side];
        fprintf(stream, "Total %ss of %s: %s%s\n", words->unit, side == SIDE_BASE ? "base" : "diff",
                shortest(totals[side]).text, overridden ? " (overridden on cmd)" : "");
    }
    double delta = settled(totals[SIDE_DIFF] - totals[SIDE_BASE]);
    fprintf(stream, "Total %ss of delta: %s (%s of base)\n", words->unit, figure(summary, delta).text,
            percent(delta == 0 ? 0 : delta / totals[SIDE_BASE]).text);
    if (summary->relative_delta != 0 && !overridden) {
        fprintf(stream, "Total relative delta: %s\n", two_decimals(summary->relative_delta, "").text);
    }
    if (delta != 0) {
        fprintf(stream, "    diff is %s.\n", judgement(delta));
    }
    if (summary->relative_delta != 0) {
        fprintf(stream, "    relative diff is %s.\n", judgement(summary->relative_delta));
    }
}

static void put_reconciled(const UpstreamSummary *summary, FILE *stream)
{
    const char *unit = listing_metric_words[summary->metric].unit;
    if (summary->lone_methods[SIDE_BASE] + summary->lone_methods[SIDE_DIFF] == 0) {
        return;
    }
    fprintf(stream, "\nTotal %s diff includes %s %ss from reconciling methods\n", unit,
            shortest(settled(summary->lone_totals[SIDE_DIFF] - summary->lone_totals[SIDE_BASE])).text, unit);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        fprintf(stream, "\t%s had %4zu unique methods, %8s unique %ss\n", side == SIDE_BASE ? "Base" : "Diff",
                summary->lone_methods[side], figure(summary, summary->lone_totals[side]).text, unit);
    }
}

static void put_row(const UpstreamSummary *summary, const Row *row, FILE *stream)
{
    Number share = percent(row->delta / row->base);
    fprintf(stream, "    %8s ", figure(summary, row->delta).text);
    if (!row->method) {
        fputs(": ", stream);
        terminal_put(stream, row->name);
        fprintf(stream, " (%s of base)\n", share.text);
        return;
    }
    fprintf(stream, "(%6s of base) : ", share.text);
    terminal_put(stream, row->method->file);
    fputs(" - ", stream);
    terminal_put(stream, row->name);
    const unsigned *copies = row->method->copies;
    if (copies[SIDE_BASE] != copies[SIDE_DIFF]) {
        fprintf(stream, " (%u base, %u diff methods)", copies[SIDE_BASE], copies[SIDE_DIFF]);
    } else if (copies[SIDE_BASE] > 1) {
        fprintf(stream, " (%u methods)", copies[SIDE_BASE]);
    }
    fputc('\n', stream);
}

// Returns how many rows go that way.
static guint put_top(const UpstreamSummary *summary, const GArray *rows, int sign, bool relative,
                     FILE *stream)
{
    g_autoptr(GArray) top = largest(rows, sign, relative);
    if (top->len > 0) {
        fprintf(stream, "\nTop %s %s (%ss):\n", rows == summary->files ? "file" : "method",
                sign > 0 ? "regressions" : "improvements",
                relative ? "percentage" : listing_metric_words[summary->metric].unit);
    }
    for (guint i = 0; i < top->len && i < summary->style->count; i++) {
        put_row(summary, &g_array_index(top, Row, i), stream);
    }
    return top->len;
}

static void put_text_files(const UpstreamSummary *summary, FILE *stream)
{
    g_autoptr(GArray) files = largest(summary->text_files, 1, false);
    if (files->len > 0) {
        fprintf(stream, "\n%u files had text diffs but no metric diffs.\n", files->len);
    }
    for (guint i = 0; i < files->len && i < summary->style->count; i++) {
        terminal_put(stream, g_array_index(files, Row, i).name);
        fprintf(stream, " had %.0f diffs\n", g_array_index(files, Row, i).delta);
    }
}

static void put_details(const UpstreamSummary *summary, FILE *stream)
{
    const char *title = listing_metric_words[summary->metric].title;
    put_reconciled(summary, stream);
    if (summary->style->count == 0) {
        return;
    }
    guint regressed = put_top(summary, summary->files, 1, false, stream);
    guint improved = put_top(summary, summary->files, -1, false, stream);
    fprintf(stream, "\n%u total files with %s differences (%u improved, %u regressed), %u unchanged.\n",
            improved + regressed, title, improved, regressed, summary->files->len - improved - regressed);
    regressed = put_top(summary, summary->methods, 1, false, stream);
    improved = put_top(summary, summary->methods, -1, false, stream);
    put_top(summary, summary->methods, 1, true, stream);
    put_top(summary, summary->methods, -1, true, stream);
    if (!summary->style->subset_of_diffs) {
        fprintf(stream, "\n%u total methods with %s differences (%u improved, %u regressed)",
                improved + regressed, title, improved, regressed);
        // Upstream takes the one-sided methods off this count too.
        size_t paired = summary->sums->paired;
        if (!summary->style->diffs_only) {
            fprintf(stream, ", %zu unchanged", paired - MIN(paired, improved + regressed));
        }
        fputs(".\n", stream);
    }
    put_text_files(summary, stream);
}

static const char rule[] = "--------------------------------------------------------------------------------";

void upstream_write_text(const UpstreamSummary *summary, FILE *stream)
{
    put_totals(summary, stream);
    fputc('\n', stream);
    put_details(summary, stream);
    fprintf(stream, "\n%s\n", rule);
}

static void put_fenced(const UpstreamSummary *summary, void (*put)(const UpstreamSummary *, FILE *),
                       FILE *stream)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    put(summary, memory);
    fclose(memory);
    g_autofree char *fence = wording_fence(text, 3);
    fprintf(stream, "%s\n%s%s\n", fence, text, fence);
}

void upstream_write_markdown(const UpstreamSummary *summary, FILE *stream)
{
    put_fenced(summary, put_totals, stream);
    fputs("<details>\n\n<summary>Detail diffs</summary>\n\n", stream);
    put_fenced(summary, put_details, stream);
    fprintf(stream, "\n</details>\n\n%s\n\n", rule);
}

static void put_tsv_row(const MethodSum *method, FILE *stream)
{
    tsv_put_text(stream, method->file);
    fputc('\t', stream);
    tsv_put_text(stream, method->name);
    fputc('\t', stream);
    for (ListingMetric metric = 0; metric < METRIC_COUNT; metric++) {
        double base = method->values[SIDE_BASE][metric];
        double delta = settled(method_sum_delta(method, metric));
        fprintf(stream, "%s\t%s\t%s\t%s\t", shortest(base).text,
                shortest(method->values[SIDE_DIFF][metric]).text, shortest(delta).text,
                shortest(base == 0 ? 0 : delta / base).text);
    }
    fputc('\n', stream);
}

// Paired methods that changed, by their delta; then those of the base alone; then those of the diff.
static void put_tsv_file(const UpstreamSummary *summary, const FileSum *file, FILE *stream)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint i = 0; i < file->methods->len; i++) {
        const MethodSum *method = file->methods->pdata[i];
        Row row = {.order = method_sum_is_paired(method) ? settled(method_sum_delta(method, summary->metric))
                                                         : -INFINITY,
                   .method = method};
        if (row.order != 0 && is_counted(summary, method)) {
            g_array_append_val(rows, row);
        }
    }
    g_array_sort(rows, by_order);
    for (guint i = 0; i < rows->len; i++) {
        put_tsv_row(g_array_index(rows, Row, i).method, stream);
    }
}

void upstream_write_tsv(const UpstreamSummary *summary, FILE *stream)
{
    fputs("File\tMethod", stream);
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        const char *name = listing_metric_words[i].name;
        fprintf(stream, "\tBase %s\tDiff %s\tDelta %s\tPercentage %s", name, name, name, name);
    }
    fputc('\n', stream);
    g_autoptr(GArray) files = g_array_copy(summary->files);
    for (guint i = 0; i < files->len; i++) {
        g_array_index(files, Row, i).order = g_array_index(files, Row, i).delta;
    }
    g_array_sort(files, by_order);
    for (guint i = 0; i < files->len; i++) {
        put_tsv_file(summary, g_array_index(files, Row, i).file, stream);
    }
}
