#include "report/model.h"

#include <math.h>
#include <string.h>

const char *const report_kind_names[] = {"diff", "compare", "analyze", NULL};
const char *const report_outcome_names[] = {"missing", "failed", "crashed", "timed_out", NULL};
const char *const report_presence_names[] = {"changed", "added", "removed", NULL};

static const char *copy(Report *report, const char *text)
{
    return text ? g_string_chunk_insert(report->strings, text) : NULL;
}

// For text that many methods have in common.
static const char *share(Report *report, const char *text)
{
    return text ? g_string_chunk_insert_const(report->strings, text) : NULL;
}

static int compare_keys(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    return strcmp(left, right);
}

static GTree *new_tree(void)
{
    return g_tree_new_full(compare_keys, NULL, NULL, g_free);
}

void report_entry_drop_listings(ReportEntry *entry)
{
    if (entry->listings) {
        g_free(entry->listings->base);
        g_free(entry->listings->diff);
        g_free(entry->listings->inlining);
        statics_free(entry->listings->values);
        g_clear_pointer(&entry->listings, g_free);
    }
}

static void entry_free(void *entry)
{
    report_entry_drop_listings(entry);
    g_free(entry);
}

void report_set_run(Report *report, const ReportRun *run)
{
    report->run = *run;
    report->run.base_label = copy(report, run->base_label ? run->base_label : "base");
    report->run.diff_label = copy(report, run->diff_label ? run->diff_label : "diff");
    report->run.identity = copy(report, run->identity);
}

Report *report_new(const ReportRun *run)
{
    Report *report = g_new0(Report, 1);
    report->strings = g_string_chunk_new(1 << 16);
    report_set_run(report, run);
    for (size_t i = 0; i < GROUPING_COUNT; i++) {
        report->groups[i] = new_tree();
    }
    report->metrics = new_tree();
    report->misses = new_tree();
    report->notes = new_tree();
    report->entries = g_ptr_array_new_with_free_func(entry_free);
    report->failures = g_ptr_array_new_with_free_func(g_free);
    report->undecided = g_ptr_array_new_with_free_func(g_free);
    return report;
}

void report_free(Report *report)
{
    if (!report) {
        return;
    }
    for (size_t i = 0; i < GROUPING_COUNT; i++) {
        g_tree_unref(report->groups[i]);
    }
    g_tree_unref(report->metrics);
    g_tree_unref(report->misses);
    g_tree_unref(report->notes);
    g_ptr_array_unref(report->entries);
    g_ptr_array_unref(report->failures);
    g_ptr_array_unref(report->undecided);
    g_string_chunk_free(report->strings);
    g_free(report);
}

void *report_slot(Report *report, GTree *tree, const char *name, size_t size)
{
    void *slot = g_tree_lookup(tree, name);
    if (!slot) {
        slot = g_malloc0(size);
        g_tree_insert(tree, (char *)share(report, name), slot);
    }
    return slot;
}

// `method` is NULL for a context that was not compared.
static void add_to_totals(Totals *totals, const ReportMethod *method)
{
    totals->contexts++;
    if (method) {
        totals->compared += method->undecided_cause == NULL;
        totals->base_bytes += method->base_bytes;
        totals->diff_bytes += method->diff_bytes;
        totals->improved += method->diff_bytes < method->base_bytes;
        totals->regressed += method->diff_bytes > method->base_bytes;
        totals->same_size += method->diff_bytes == method->base_bytes && method->parts != 0;
    }
}

static void count_context(Report *report, const ReportSubject *subject, const ReportMethod *method)
{
    const char *names[GROUPING_COUNT] = {subject->tier, subject->assembly, subject->source};
    add_to_totals(&report->totals, method);
    for (size_t i = 0; i < GROUPING_COUNT; i++) {
        add_to_totals(report_slot(report, report->groups[i], names[i] ? names[i] : "", sizeof(Totals)),
                      method);
    }
}

static ReportSubject copy_subject(Report *report, const ReportSubject *subject)
{
    ReportSubject kept = *subject;
    kept.name = copy(report, subject->name ? subject->name : "");
    kept.id = copy(report, subject->id);
    kept.tier = share(report, subject->tier);
    kept.assembly = share(report, subject->assembly);
    kept.source = share(report, subject->source);
    return kept;
}

static double hundredths(double value)
{
    return round(value * METRIC_SCALE);
}

// JSON has no infinity, and one would swallow the total.
static bool is_usable(const ReportMetric *metric)
{
    return isfinite(hundredths(metric->base)) && isfinite(hundredths(metric->diff));
}

static bool differs(const ReportMetric *metric)
{
    return is_usable(metric) && hundredths(metric->base) != hundredths(metric->diff);
}

ReportEntry *report_keep_method(Report *report, const ReportMethod *method)
{
    size_t differing = 0;
    for (size_t i = 0; i < method->metric_count; i++) {
        differing += differs(&method->metrics[i]);
    }
    ReportEntry *entry = g_malloc0(sizeof *entry + differing * sizeof(ReportMetric));
    ReportMetric *kept = (ReportMetric *)(entry + 1);
    entry->method = *method;
    entry->method.subject = copy_subject(report, &method->subject);
    entry->method.metrics = kept;
    entry->method.metric_count = differing;
    for (size_t i = 0; i < method->metric_count; i++) {
        const ReportMetric *metric = &method->metrics[i];
        if (differs(metric)) {
            *kept++ = (ReportMetric){share(report, metric->name), hundredths(metric->base) / METRIC_SCALE,
                                     hundredths(metric->diff) / METRIC_SCALE};
        }
    }
    g_ptr_array_add(report->entries, entry);
    report->sorted = false;
    return entry;
}

void report_add_method(Report *report, const ReportMethod *method)
{
    if (method->presence != REPORT_PAIRED) {
        bool added = method->presence == REPORT_ADDED;
        ReportMethod alone = {.subject = method->subject,
                              .presence = method->presence,
                              .base_bytes = added ? 0 : method->base_bytes,
                              .diff_bytes = added ? method->diff_bytes : 0};
        OneSided *side = added ? &report->added : &report->removed;
        side->methods++;
        side->bytes += alone.base_bytes + alone.diff_bytes;
        report_keep_method(report, &alone);
        return;
    }
    count_context(report, &method->subject, method);
    for (size_t i = 0; i < method->metric_count; i++) {
        const ReportMetric *metric = &method->metrics[i];
        if (is_usable(metric)) {
            MetricTotals *totals = report_slot(report, report->metrics, metric->name, sizeof *totals);
            totals->methods++;
            totals->base += hundredths(metric->base);
            totals->diff += hundredths(metric->diff);
        }
    }
    if (method->undecided_cause) {
        report_keep_undecided(report, &(ReportUndecided){method->subject, method->base_bytes,
                                                         method->diff_bytes, method->undecided_cause});
    } else if (method->parts != 0 || method->base_bytes != method->diff_bytes) {
        report_keep_method(report, method);
    }
}

void report_keep_failure(Report *report, const ReportFailure *failure)
{
    ReportFailure kept = {copy_subject(report, &failure->subject), failure->outcome,
                          share(report, failure->side), share(report, failure->detail)};
    g_ptr_array_add(report->failures, g_memdup2(&kept, sizeof kept));
    report->sorted = false;
}

void report_add_failure(Report *report, const ReportFailure *failure)
{
    count_context(report, &failure->subject, NULL);
    report->outcomes[failure->outcome]++;
    report->uncompared_bytes += failure->subject.recorded_bytes;
    if (failure->outcome == REPORT_MISSING) {
        uint64_t *count =
            report_slot(report, report->misses, failure->detail ? failure->detail : "", sizeof *count);
        ++*count;
    } else {
        report_keep_failure(report, failure);
    }
}

void report_keep_undecided(Report *report, const ReportUndecided *undecided)
{
    ReportUndecided kept = *undecided;
    kept.subject = copy_subject(report, &undecided->subject);
    kept.subject.id = NULL; // it hashes run-time values, which could be guessed from it
    kept.cause = share(report, undecided->cause);
    g_ptr_array_add(report->undecided, g_memdup2(&kept, sizeof kept));
    report->sorted = false;
}

void report_add_undecided(Report *report, const ReportUndecided *undecided)
{
    count_context(report, &undecided->subject, NULL);
    report->uncompared_bytes += undecided->diff_bytes;
    report_keep_undecided(report, undecided);
}

void report_count_assumed(Report *report, uint64_t contexts)
{
    report->assumed += contexts;
}

void report_count_marks(Report *report, uint64_t borrowed, uint64_t differing)
{
    report->borrowed_marks += borrowed;
    report->differing_marks += differing;
}

void report_add_note(Report *report, const char *text, uint64_t contexts)
{
    *(uint64_t *)report_slot(report, report->notes, text, sizeof contexts) += contexts;
}

void report_set_remedy(Report *report, const char *command)
{
    report->remedy = share(report, command);
}

void report_attach(G_GNUC_UNUSED Report *report, const ReportMethod *method, const char *base_listing,
                   const char *diff_listing, const char *inlining)
{
    ReportEntry *entry = (ReportEntry *)method;
    report_entry_drop_listings(entry);
    Listings listings = {g_strdup(base_listing), g_strdup(diff_listing),
                         inlining && *inlining ? g_strdup(inlining) : NULL};
    entry->listings = g_memdup2(&listings, sizeof listings);
}

void report_attach_values(const ReportMethod *method, const Statics *values)
{
    ReportEntry *entry = (ReportEntry *)method;
    if (statics_affect_code(values)) {
        if (!entry->listings->values) {
            entry->listings->values = statics_new();
        }
        statics_add_all(entry->listings->values, values);
        entry->method.subject.has_run_time_values = true;
    }
}

static int compare_numbers(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

// Entries, failures and undecided pairs all start with their subject.
static int compare_subjects(const void *left_slot, const void *right_slot)
{
    const ReportSubject *left = *(const ReportSubject *const *)left_slot;
    const ReportSubject *right = *(const ReportSubject *const *)right_slot;
    int order = left->source == right->source ? 0 : g_strcmp0(left->source, right->source);
    order = order ? order : compare_numbers(left->context, right->context);
    order = order ? order : strcmp(left->name, right->name);
    order = order ? order : g_strcmp0(left->tier, right->tier);
    return order ? order : g_strcmp0(left->id, right->id);
}

void report_sort(Report *report)
{
    if (!report->sorted) {
        g_ptr_array_sort(report->entries, compare_subjects);
        g_ptr_array_sort(report->failures, compare_subjects);
        g_ptr_array_sort(report->undecided, compare_subjects);
        report->sorted = true;
    }
}

GatedSize report_get_gated_size(const Report *report)
{
    GatedSize size = {.base_bytes = report->totals.base_bytes + report->removed.bytes,
                      .diff_bytes = report->totals.diff_bytes + report->added.bytes};
    for (guint i = 0; i < report->undecided->len; i++) {
        const ReportUndecided *undecided = report->undecided->pdata[i];
        if (undecided->diff_bytes > undecided->base_bytes) {
            size.base_bytes += undecided->base_bytes;
            size.diff_bytes += undecided->diff_bytes;
        }
    }
    return size;
}

bool report_is_past_bound(const Report *report)
{
    GatedSize size = report_get_gated_size(report);
    double base = (double)size.base_bytes;
    return ((double)size.diff_bytes - base) * 100 > report->run.max_growth * base;
}

Status report_status(const Report *report)
{
    if (report->failures->len > 0) {
        return STATUS_FAILED;
    }
    if (report->run.gated ? report_is_past_bound(report) : report->entries->len > 0) {
        return STATUS_DIFFERENCES;
    }
    bool has_undecided = report->undecided->len > 0 && !report->run.gated;
    return report->outcomes[REPORT_MISSING] > 0 || has_undecided ? STATUS_MISSES : STATUS_CLEAN;
}
