#include "report/from_analysis.h"

#include "report/model.h"

#include <inttypes.h>
#include <string.h>

// What a method's handle is the index of.
typedef struct {
    const FilePair *file;
    MethodPair pair;
} Origin;

// Cuts " (Tier1)" off a header's name, and returns the tier; NULL for a JIT that prints none.
static const char *split_tier(char *name)
{
    char *open = strrchr(name, '(');
    if (!open || open == name || open[-1] != ' ' || !g_str_has_suffix(open, ")")) {
        return NULL;
    }
    open[-1] = open[strlen(open) - 1] = '\0';
    return open + 1;
}

static bool add_fault(Report *report, const ReportSubject *subject, const MethodPair *pair)
{
    bool in_base = pair->base && pair->base->fault != LISTING_WHOLE;
    bool in_diff = pair->diff && pair->diff->fault != LISTING_WHOLE;
    if (!in_base && !in_diff) {
        return false;
    }
    const ListedMethod *method = in_base ? pair->base : pair->diff;
    g_autofree char *detail = g_strdup_printf("the listing at line %" PRIu64 " %s", method->line,
                                              listing_fault_words(method->fault));
    report_add_failure(report, &(ReportFailure){*subject, REPORT_FAILED,
                                                in_base && in_diff ? "both"
                                                : in_base          ? "base"
                                                                   : "diff",
                                                detail});
    return true;
}

static uint64_t bytes_of(const ListedMethod *method)
{
    return method ? (uint64_t)method->metrics.values[METRIC_CODE_SIZE] : 0;
}

static void compare_pair(const MethodPair *pair, ReportMethod *method, ReportMetric *metrics)
{
    if (pair->base->masked_hash != pair->diff->masked_hash || method->base_bytes != method->diff_bytes) {
        method->parts |= 1U << PART_CODE;
    }
    for (ListingMetric i = METRIC_CODE_SIZE + 1; i < METRIC_COUNT; i++) {
        if (listing_metrics_have(&pair->base->metrics, i) && listing_metrics_have(&pair->diff->metrics, i)) {
            ReportMetric metric = {listing_metric_words[i].name, pair->base->metrics.values[i],
                                   pair->diff->metrics.values[i]};
            bool of_variables = i == METRIC_DEBUG_CLAUSE_COUNT || i == METRIC_DEBUG_VAR_COUNT;
            if (metric.base != metric.diff) {
                method->parts |= of_variables ? 1U << PART_VARS : 1U << PART_CODE;
            }
            metrics[method->metric_count++] = metric;
        }
    }
}

static void add_pair(Report *report, const Origin *origin, uint64_t handle)
{
    const MethodPair *pair = &origin->pair;
    g_autofree char *name = g_strdup((pair->base ? pair->base : pair->diff)->name);
    const char *tier = split_tier(name);
    ReportMetric metrics[METRIC_COUNT];
    ReportMethod method = {
        .subject = {.name = name, .tier = tier, .source = origin->file->name, .handle = handle},
        .presence = !pair->base   ? REPORT_ADDED
                    : !pair->diff ? REPORT_REMOVED
                                  : REPORT_PAIRED,
        .base_bytes = bytes_of(pair->base),
        .diff_bytes = bytes_of(pair->diff),
        .metrics = metrics};
    if (add_fault(report, &method.subject, pair)) {
        return;
    }
    if (pair->base && pair->diff) {
        compare_pair(pair, &method, metrics);
        if (method.parts == 0 && pair->base->code_hash != pair->diff->code_hash) {
            method.undecided_cause = "a number that may be an address differs";
            report_add_note(report, "JitDisasmDiffable=1 leaves addresses out of a listing", 0);
        }
    }
    report_add_method(report, &method);
}

static void add_file(Report *report, const FilePair *file, GArray *origins)
{
    g_autoptr(GArray) pairs = analysis_pair_methods(file);
    for (guint i = 0; i < pairs->len; i++) {
        Origin origin = {file, g_array_index(pairs, MethodPair, i)};
        add_pair(report, &origin, origins->len);
        g_array_append_val(origins, origin);
    }
}

static void note_lone_files(Report *report, const GPtrArray *files, bool in_diff)
{
    enum {
        MOST_NAMES = 10,
    };
    g_autoptr(GString) note = g_string_new(in_diff ? "Files only in the diff: " : "Files only in the base: ");
    unsigned count = 0;
    for (guint i = 0; i < files->len; i++) {
        const FilePair *file = files->pdata[i];
        if (!(in_diff ? file->base : file->diff) && count++ < MOST_NAMES) {
            g_string_append_printf(note, "%s%s", count > 1 ? ", " : "", file->name);
        }
    }
    if (count > MOST_NAMES) {
        g_string_append_printf(note, " and %u more", count - MOST_NAMES);
    }
    if (count > 0) {
        report_add_note(report, note->str, 0);
    }
}

static void close_files(const FilePair *file)
{
    if (file->base) {
        listing_close(file->base);
    }
    if (file->diff) {
        listing_close(file->diff);
    }
}

static bool attach_listings(Report *report, const GArray *origins, const ReportView *view, Error *error)
{
    g_autoptr(GPtrArray) methods = report_methods_to_list(report, view);
    const FilePair *open_file = NULL;
    for (guint i = 0; i < methods->len; i++) {
        const ReportMethod *method = methods->pdata[i];
        const Origin *origin = &g_array_index(origins, Origin, method->subject.handle);
        if (open_file && open_file != origin->file) {
            close_files(open_file);
        }
        open_file = origin->file;
        const MethodPair *pair = &origin->pair;
        g_autofree char *base = pair->base ? listing_method_text(open_file->base, pair->base, error) : NULL;
        g_autofree char *diff = pair->diff ? listing_method_text(open_file->diff, pair->diff, error) : NULL;
        if ((pair->base && !base) || (pair->diff && !diff)) {
            return false;
        }
        report_attach(report, method, base, diff, NULL);
    }
    return true;
}

Report *report_from_analysis(const AnalysisInput *input, const GPtrArray *files,
                             ReportView (*view_of)(const Report *report), Error *error)
{
    g_autoptr(Report) report = report_new(
        &(ReportRun){.kind = REPORT_ANALYZE, .base_label = input->base, .diff_label = input->diff});
    g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(Origin));
    for (guint i = 0; i < files->len; i++) {
        add_file(report, files->pdata[i], origins);
    }
    if (report->totals.contexts == 0) {
        error_set(error, STATUS_BAD_INPUT,
                  "nothing to compare: no method has the same file, name and tier on both sides");
        return NULL;
    }
    note_lone_files(report, files, false);
    note_lone_files(report, files, true);
    ReportView view = view_of(report);
    return attach_listings(report, origins, &view, error) ? g_steal_pointer(&report) : NULL;
}
