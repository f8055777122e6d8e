#include "report/read_json.h"

#include "os/json_text.h"
#include "os/text_stream.h"
#include "report/json_form.h"
#include "report/json_stream.h"

#include <errno.h>
#include <math.h>
#include <string.h>

// Everything in a report adds up, so each shard is read straight into the whole.

static int index_of(const char *const *names, const char *name)
{
    for (int i = 0; name && names[i]; i++) {
        if (strcmp(names[i], name) == 0) {
            return i;
        }
    }
    return -1;
}

static bool add_count(const json_t *object, const char *key, uint64_t *sum, Error *error)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_integer(value) || json_integer_value(value) < 0) {
        return FAIL(error, "'%s' is absent or not a count", key);
    }
    *sum += (uint64_t)json_integer_value(value);
    return true;
}

static bool add_counts(const json_t *object, const JsonCount *counts, void *holder, Error *error)
{
    for (; counts->key; counts++) {
        if (!add_count(object, counts->key, (uint64_t *)((char *)holder + counts->offset), error)) {
            return false;
        }
    }
    return true;
}

static bool read_subject(const json_t *object, ReportSubject *subject, Error *error)
{
    *subject = (ReportSubject){json_text_at(object, "name"), json_text_at(object, "tier"),
                               json_text_at(object, "assembly"), json_text_at(object, "source"),
                               json_text_at(object, "id")};
    subject->has_run_time_values = json_is_true(json_object_get(object, "run_time_values"));
    if (!subject->name) {
        return FAIL(error, "a method has no name");
    }
    return !json_object_get(object, "context") || add_count(object, "context", &subject->context, error);
}

static bool read_metric(json_t *object, ReportMetric *metric, Error *error)
{
    json_error_t cause;
    return json_unpack_ex(object, &cause, 0, "{ss sF sF}", "name", &metric->name, "base", &metric->base,
                          "diff", &metric->diff) == 0 ||
           FAIL(error, "bad metric: %s", cause.text);
}

static bool read_method(Report *report, ReportPresence presence, const json_t *object, Error *error)
{
    ReportMethod method = {.presence = presence};
    if (!read_subject(object, &method.subject, error) ||
        !add_count(object, "base_bytes", &method.base_bytes, error) ||
        !add_count(object, "diff_bytes", &method.diff_bytes, error)) {
        return false;
    }
    const json_t *parts = json_object_get(object, "parts");
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const char *name = json_string_value(json_array_get(parts, i));
        Part part = 0;
        while (part < COMPARED_PART_COUNT && g_strcmp0(part_names[part], name) != 0) {
            part++;
        }
        if (part == COMPARED_PART_COUNT) {
            return FAIL(error, "%s has an unknown part", method.subject.name);
        }
        method.parts |= 1U << part;
    }
    const json_t *metric_array = json_object_get(object, "metrics");
    method.metric_count = json_array_size(metric_array);
    g_autofree ReportMetric *metrics = g_new(ReportMetric, method.metric_count);
    method.metrics = metrics;
    for (size_t i = 0; i < method.metric_count; i++) {
        if (!read_metric(json_array_get(metric_array, i), &metrics[i], error)) {
            return false;
        }
    }
    ReportEntry *entry = report_keep_method(report, &method);
    const char *base = json_text_at(object, "base_listing");
    const char *diff = json_text_at(object, "diff_listing");
    const char *inlining = json_text_at(object, "inlining");
    if (base || diff || inlining) {
        report_attach(report, &entry->method, base, diff, inlining);
    }
    return true;
}

static bool read_failure(Report *report, const json_t *object, Error *error)
{
    int outcome = index_of(report_outcome_names, json_text_at(object, "outcome"));
    if (outcome <= REPORT_MISSING) {
        return FAIL(error, "a failure has an unknown outcome");
    }
    ReportFailure failure = {.outcome = (ReportOutcome)outcome,
                             .side = json_text_at(object, "side"),
                             .detail = json_text_at(object, "detail")};
    if (!read_subject(object, &failure.subject, error)) {
        return false;
    }
    report_keep_failure(report, &failure);
    return true;
}

static bool read_undecided(Report *report, const json_t *object, Error *error)
{
    ReportUndecided undecided = {.cause = json_text_at(object, "cause")};
    if (!read_subject(object, &undecided.subject, error) ||
        !add_count(object, "base_bytes", &undecided.base_bytes, error) ||
        !add_count(object, "diff_bytes", &undecided.diff_bytes, error)) {
        return false;
    }
    report_keep_undecided(report, &undecided);
    return true;
}

static bool read_metric_totals(Report *report, json_t *object, Error *error)
{
    ReportMetric metric;
    if (!read_metric(object, &metric, error)) {
        return false;
    }
    MetricTotals *totals = report_slot(report, report->metrics, metric.name, sizeof *totals);
    totals->base += round(metric.base * METRIC_SCALE);
    totals->diff += round(metric.diff * METRIC_SCALE);
    return add_count(object, "methods", &totals->methods, error);
}

static bool read_named(Report *report, GTree *tree, const json_t *object, const char *name_key,
                       const JsonCount *counts, size_t size, Error *error)
{
    const char *name = json_text_at(object, name_key);
    return name ? add_counts(object, counts, report_slot(report, tree, name, size), error)
                : FAIL(error, "'%s' is absent", name_key);
}

static bool read_element(void *state, const char *key, json_t *element, Error *error)
{
    static const JsonCount contexts[] = {{"contexts", 0}, {NULL}};
    Report *report = state;
    int presence = index_of(json_presence_keys, key);
    bool read = true;
    if (presence >= 0) {
        read = read_method(report, (ReportPresence)presence, element, error);
    } else if (strcmp(key, "failures") == 0) {
        read = read_failure(report, element, error);
    } else if (strcmp(key, "undecided") == 0) {
        read = read_undecided(report, element, error);
    } else if (strcmp(key, "metrics") == 0) {
        read = read_metric_totals(report, element, error);
    } else if (strcmp(key, "notes") == 0) {
        read = read_named(report, report->notes, element, "text", contexts, sizeof(uint64_t), error);
    } else if (strcmp(key, "misses") == 0) {
        read = read_named(report, report->misses, element, "call", contexts, sizeof(uint64_t), error);
    }
    for (size_t i = 0; i < GROUPING_COUNT; i++) {
        if (strcmp(key, json_grouping_keys[i]) == 0) {
            read = read_named(report, report->groups[i], element, "name", json_totals_counts, sizeof(Totals),
                              error);
        }
    }
    if (!read) {
        error_prefix(error, "not a result of diff, compare or analyze: in '%s'", key);
    }
    return read;
}

// The strings in `run` belong to `head`.
static bool read_head(Report *report, json_t *head, ReportRun *run, Error *error)
{
    json_int_t format = json_integer_at(head, "report_format");
    int kind = index_of(report_kind_names, json_text_at(head, "kind"));
    if (format > REPORT_JSON_FORMAT) {
        return FAIL(error, "report format %lld is newer than this jitdeck reads", format);
    }
    if (format != REPORT_JSON_FORMAT || kind < 0 || !json_text_at(head, "base") ||
        !json_text_at(head, "diff")) {
        return FAIL(error, "not a result of diff, compare or analyze");
    }
    json_int_t shard = json_integer_at(head, "shard");
    json_int_t shards = json_integer_at(head, "shards");
    if ((shard || shards) && (shard < 1 || shard > shards || shards > G_MAXINT)) {
        return FAIL(error, "there can be no shard %lld of %lld", shard, shards);
    }
    const json_t *bound = json_object_get(head, "max_growth");
    *run = (ReportRun){.kind = (ReportKind)kind,
                       .base_label = json_text_at(head, "base"),
                       .diff_label = json_text_at(head, "diff"),
                       .identity = json_text_at(head, "identity"),
                       .shard = (unsigned)shard,
                       .shard_count = (unsigned)shards,
                       .picked = json_is_true(json_object_get(head, "picked")),
                       .gated = json_is_number(bound),
                       .max_growth = json_number_value(bound)};
    if (!add_counts(head, json_totals_counts, &report->totals, error) ||
        !add_counts(head, json_report_counts, report, error)) {
        return false;
    }
    // Reports of release 0.1.0 lack this key.
    if (json_object_get(head, "uncompared_bytes") &&
        !add_count(head, "uncompared_bytes", &report->uncompared_bytes, error)) {
        return false;
    }
    if (kind == REPORT_ANALYZE) {
        report->totals.base_bytes -= (uint64_t)json_integer_at(head, "removed_bytes");
        report->totals.diff_bytes -= (uint64_t)json_integer_at(head, "added_bytes");
    }
    uint64_t failures = report->failures->len;
    const uint64_t *outcomes = report->outcomes;
    if (report->entries->len !=
            totals_changed(&report->totals) + report->added.methods + report->removed.methods ||
        failures != outcomes[REPORT_FAILED] + outcomes[REPORT_CRASHED] + outcomes[REPORT_TIMED_OUT] ||
        report->totals.contexts !=
            report->totals.compared + failures + outcomes[REPORT_MISSING] + report->undecided->len) {
        return FAIL(error, "its counts do not match its lists of methods; was it edited?");
    }
    return true;
}

// Of the last byte that was read from `stream`. It moves the stream's position.
static size_t get_line_number(FILE *stream)
{
    size_t line_number = 1;
    off_t position = ftello(stream);
    rewind(stream);
    while (--position > 0) {
        line_number += getc_unlocked(stream) == '\n';
    }
    return line_number;
}

static json_t *read_file(Report *report, const char *path, ReportRun *run, Error *error)
{
    FILE *stream = text_stream_open(path, SIZE_MAX, error);
    if (!stream) {
        return NULL;
    }
    json_auto_t *head = json_stream_read(stream, read_element, report, error);
    if (ferror(stream)) {
        error_set(error, STATUS_BAD_INPUT, "%s", g_strerror(errno));
    }
    if (!head) {
        error_prefix(error, "%s:%zu", path, get_line_number(stream));
    }
    fclose(stream);
    if (!head) {
        return NULL;
    }
    if (!read_head(report, head, run, error)) {
        error_prefix(error, "%s", path);
        return NULL;
    }
    return json_incref(head);
}

static bool check_related(const ReportRun *first, const char *first_path, const ReportRun *run,
                          const char *path, Error *error)
{
    if (first->shard_count < 2 || run->shard_count < 2) {
        return FAIL(error, "%s is a whole run, not a shard, so nothing can be joined to it",
                    run->shard_count < 2 ? path : first_path);
    }
    if (run->shard_count != first->shard_count) {
        return FAIL(error, "%s is one of %u shards, but %s is one of %u", first_path, first->shard_count,
                    path, run->shard_count);
    }
    if (run->kind != first->kind || g_strcmp0(run->identity, first->identity) != 0 ||
        run->picked != first->picked || run->gated != first->gated || run->max_growth != first->max_growth) {
        return FAIL(error, "%s and %s are shards of different runs: their inputs, JITs or options differ",
                    first_path, path);
    }
    return true;
}

static bool check_complete(GHashTable *path_of_shard, unsigned count, Error *error)
{
    unsigned absent = count - g_hash_table_size(path_of_shard);
    if (count < 2 || absent == 0) {
        return true;
    }
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (unsigned shard = 1, named = 0; named < MIN(absent, 10); shard++) {
        if (!g_hash_table_contains(path_of_shard, GUINT_TO_POINTER(shard))) {
            g_string_append_printf(numbers, "%s%u", named++ ? ", " : "", shard);
        }
    }
    return FAIL(error, "%s %s%s of %u %s missing", absent > 1 ? "shards" : "shard", numbers->str,
                absent > 10 ? " and more" : "", count, absent > 1 ? "are" : "is");
}

Report *report_read_json(char *const *paths, Error *error)
{
    g_autoptr(Report) report = report_new(&(ReportRun){0});
    g_autoptr(GHashTable) path_of_shard = g_hash_table_new(NULL, NULL);
    unsigned remedy_shard = G_MAXUINT;
    for (char *const *path = paths; *path; path++) {
        ReportRun run;
        json_auto_t *head = read_file(report, *path, &run, error);
        if (!head || (path > paths && !check_related(&report->run, paths[0], &run, *path, error))) {
            return NULL;
        }
        const char *twin = g_hash_table_lookup(path_of_shard, GUINT_TO_POINTER(run.shard));
        if (twin) {
            error_set(error, STATUS_BAD_INPUT, "shard %u of %u is given twice: %s and %s", run.shard,
                      run.shard_count, twin, *path);
            return NULL;
        }
        g_hash_table_insert(path_of_shard, GUINT_TO_POINTER(run.shard), *path);
        // Labels and the remedy may hold one machine's paths. The lowest shard's are used, whatever the
        // order.
        if (path == paths || run.shard == 1) {
            report_set_run(report, &run);
        }
        if (json_text_at(head, "remedy") && run.shard < remedy_shard) {
            report_set_remedy(report, json_text_at(head, "remedy"));
            remedy_shard = run.shard;
        }
    }
    if (!check_complete(path_of_shard, report->run.shard_count, error)) {
        return NULL;
    }
    report->run.shard = report->run.shard_count = 0;
    return g_steal_pointer(&report);
}
