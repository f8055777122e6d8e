#include "report/writers.h"

#include "diff/listing/listing_lines.h"
#include "os/json_text.h"
#include "report/json_form.h"

const JsonCount json_totals_counts[] = {
    {"contexts", offsetof(Totals, contexts)},     {"compared", offsetof(Totals, compared)},
    {"improved", offsetof(Totals, improved)},     {"regressed", offsetof(Totals, regressed)},
    {"same_size", offsetof(Totals, same_size)},   {"base_bytes", offsetof(Totals, base_bytes)},
    {"diff_bytes", offsetof(Totals, diff_bytes)}, {NULL},
};

const JsonCount json_report_counts[] = {
    {"missing", offsetof(Report, outcomes[REPORT_MISSING])},
    {"failed", offsetof(Report, outcomes[REPORT_FAILED])},
    {"crashed", offsetof(Report, outcomes[REPORT_CRASHED])},
    {"timed_out", offsetof(Report, outcomes[REPORT_TIMED_OUT])},
    {"assumed", offsetof(Report, assumed)},
    {"borrowed_marks", offsetof(Report, borrowed_marks)},
    {"differing_marks", offsetof(Report, differing_marks)},
    {"added_methods", offsetof(Report, added.methods)},
    {"added_bytes", offsetof(Report, added.bytes)},
    {"removed_methods", offsetof(Report, removed.methods)},
    {"removed_bytes", offsetof(Report, removed.bytes)},
    {NULL},
};

const char *const json_grouping_keys[GROUPING_COUNT] = {"tiers", "assemblies", "sources"};
const char *const json_presence_keys[] = {"methods", "added", "removed", NULL};

// Enough digits for hundredths, and few enough that 0.1 prints as 0.1.
static const size_t dump_flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new_nocheck(object, key, json_integer((json_int_t)count));
}

static void set_text_if_any(json_t *object, const char *key, const char *text)
{
    if (text) {
        json_object_set_new_nocheck(object, key, json_text(text));
    }
}

static void set_counts(json_t *object, const JsonCount *counts, const void *holder)
{
    for (; counts->key; counts++) {
        set_count(object, counts->key, *(const uint64_t *)((const char *)holder + counts->offset));
    }
}

static void set_totals(json_t *object, const void *totals)
{
    set_counts(object, json_totals_counts, totals);
    set_count(object, "changed", totals_changed(totals));
}

static void set_metric_totals(json_t *object, const void *value)
{
    const MetricTotals *totals = value;
    set_count(object, "methods", totals->methods);
    json_object_set_new(object, "base", json_real(totals->base / METRIC_SCALE));
    json_object_set_new(object, "diff", json_real(totals->diff / METRIC_SCALE));
}

static void set_contexts(json_t *object, const void *count)
{
    set_count(object, "contexts", *(const uint64_t *)count);
}

static json_t *subject_json(const ReportSubject *subject)
{
    json_t *object = json_object();
    json_object_set_new_nocheck(object, "name", json_text(subject->name));
    json_object_set_new_nocheck(object, "tier", json_text(subject->tier));
    set_text_if_any(object, "assembly", subject->assembly);
    set_text_if_any(object, "source", subject->source);
    if (subject->context) {
        set_count(object, "context", subject->context);
    }
    set_text_if_any(object, "id", subject->id);
    if (subject->has_run_time_values) {
        json_object_set_new_nocheck(object, "run_time_values", json_true());
    }
    return object;
}

static void set_listing(json_t *object, const char *key, const char *count_key, const char *listing)
{
    if (listing) {
        set_count(object, count_key, listing_count_instructions(listing));
        set_text_if_any(object, key, listing);
    }
}

static json_t *entry_json(const ReportEntry *entry)
{
    const ReportMethod *method = &entry->method;
    json_t *object = subject_json(&method->subject);
    set_count(object, "base_bytes", method->base_bytes);
    set_count(object, "diff_bytes", method->diff_bytes);
    json_t *parts = json_array();
    json_object_set_new_nocheck(object, "parts", parts);
    for (unsigned i = 0; i < COMPARED_PART_COUNT; i++) {
        if (method->parts >> i & 1) {
            json_array_append_new(parts, json_string_nocheck(part_names[i]));
        }
    }
    if (method->metric_count > 0) {
        json_t *metrics = json_array();
        json_object_set_new_nocheck(object, "metrics", metrics);
        for (size_t i = 0; i < method->metric_count; i++) {
            const ReportMetric *metric = &method->metrics[i];
            json_array_append_new(metrics, json_pack("{so sf sf}", "name", json_text(metric->name), "base",
                                                     metric->base, "diff", metric->diff));
        }
    }
    if (entry->listings) {
        set_listing(object, "base_listing", "base_instructions", entry->listings->base);
        set_listing(object, "diff_listing", "diff_instructions", entry->listings->diff);
        set_text_if_any(object, "inlining", entry->listings->inlining);
    }
    return object;
}

// Arrays are written an element at a time, since a million methods as one Jansson value would not fit.
typedef struct {
    FILE *stream;
    size_t length;
} ArrayWriter;

static ArrayWriter open_array(FILE *stream, const char *key)
{
    fprintf(stream, ",\n  \"%s\": [", key);
    return (ArrayWriter){stream, 0};
}

static void put_element(ArrayWriter *array, json_t *element)
{
    fputs(array->length++ ? ",\n    " : "\n    ", array->stream);
    json_dumpf(element, array->stream, dump_flags);
    json_decref(element);
}

static void close_array(const ArrayWriter *array)
{
    fputs(array->length ? "\n  ]" : "]", array->stream);
}

static void put_tree(FILE *stream, const char *key, GTree *tree, const char *name_key,
                     void (*set_value)(json_t *, const void *))
{
    ArrayWriter array = open_array(stream, key);
    for (GTreeNode *node = g_tree_node_first(tree); node; node = g_tree_node_next(node)) {
        json_t *object = json_pack("{so}", name_key, json_text(g_tree_node_key(node)));
        set_value(object, g_tree_node_value(node));
        put_element(&array, object);
    }
    close_array(&array);
}

static void put_head(FILE *stream, const Report *report)
{
    const ReportRun *run = &report->run;
    json_t *head =
        json_pack("{ss so so so sb si}", "kind", report_kind_names[run->kind], "base",
                  json_text(run->base_label), "diff", json_text(run->diff_label), "identity",
                  json_text(run->identity), "picked", run->picked, "status", report_status(report));
    if (run->shard_count > 1) {
        set_count(head, "shard", run->shard);
        set_count(head, "shards", run->shard_count);
    }
    if (run->gated) {
        json_object_set_new(head, "max_growth", json_real(run->max_growth));
    }
    set_totals(head, &report->totals);
    set_counts(head, json_report_counts, report);
    set_count(head, "uncompared_bytes", report->uncompared_bytes);
    if (run->kind == REPORT_ANALYZE) {
        // Listings are totalled whole, as upstream totals them.
        set_count(head, "base_bytes", report->totals.base_bytes + report->removed.bytes);
        set_count(head, "diff_bytes", report->totals.diff_bytes + report->added.bytes);
    }
    set_text_if_any(head, "remedy", report->outcomes[REPORT_MISSING] ? report->remedy : NULL);

    fprintf(stream, "{\n  \"report_format\": %d", REPORT_JSON_FORMAT);
    const char *key;
    json_t *value;
    json_object_foreach(head, key, value)
    {
        fprintf(stream, ",\n  \"%s\": ", key);
        json_dumpf(value, stream, dump_flags);
    }
    json_decref(head);
}

void report_write_json(Report *report, G_GNUC_UNUSED const ReportView *view, FILE *stream)
{
    report_sort(report);
    put_head(stream, report);
    put_tree(stream, "notes", report->notes, "text", set_contexts);
    put_tree(stream, "misses", report->misses, "call", set_contexts);
    for (size_t i = 0; i < GROUPING_COUNT; i++) {
        put_tree(stream, json_grouping_keys[i], report->groups[i], "name", set_totals);
    }
    put_tree(stream, "metrics", report->metrics, "name", set_metric_totals);

    ArrayWriter array = open_array(stream, "failures");
    for (guint i = 0; i < report->failures->len; i++) {
        const ReportFailure *failure = report->failures->pdata[i];
        json_t *object = subject_json(&failure->subject);
        set_text_if_any(object, "outcome", report_outcome_names[failure->outcome]);
        set_text_if_any(object, "side", failure->side);
        set_text_if_any(object, "detail", failure->detail);
        put_element(&array, object);
    }
    close_array(&array);

    array = open_array(stream, "undecided");
    for (guint i = 0; i < report->undecided->len; i++) {
        const ReportUndecided *undecided = report->undecided->pdata[i];
        json_t *object = subject_json(&undecided->subject);
        set_count(object, "base_bytes", undecided->base_bytes);
        set_count(object, "diff_bytes", undecided->diff_bytes);
        set_text_if_any(object, "cause", undecided->cause);
        put_element(&array, object);
    }
    close_array(&array);

    for (ReportPresence presence = REPORT_PAIRED; presence <= REPORT_REMOVED; presence++) {
        array = open_array(stream, json_presence_keys[presence]);
        for (guint i = 0; i < report->entries->len; i++) {
            const ReportEntry *entry = report->entries->pdata[i];
            if (entry->method.presence == presence) {
                put_element(&array, entry_json(entry));
            }
        }
        close_array(&array);
    }
    fputs("\n}\n", stream);
}
