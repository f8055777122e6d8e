#include "report/writers.h"

#include "diff/text_diff.h"
#include "os/json_text.h"
#include "report/ranking.h"
#include "report/summary.h"
#include "report/wording.h"

#include <string.h>

enum {
    MOST_ROWS = 100000, // keeps the page to a size that browsers open quickly
};

static const char body[] = {
#include "report_body_html.inc"
};
static const char style[] = {
#include "report_page_css.inc"
};
static const char text_script[] = {
#include "report_text_js.inc"
};
static const char plot_script[] = {
#include "report_plot_js.inc"
};
static const char listing_script[] = {
#include "report_listing_js.inc"
};
static const char methods_script[] = {
#include "report_methods_js.inc"
};
static const char page_script[] = {
#include "report_page_js.inc"
};

// Users' text reaches the page only as JSON, in which no '<' is left to end the script element.
static void put_json(FILE *stream, json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15));
    for (const char *rest = text; *rest;) {
        size_t length = strcspn(rest, "<");
        fwrite(rest, 1, length, stream);
        rest += length;
        if (*rest) {
            fputs("\\u003c", stream);
            rest++;
        }
    }
    json_decref(value);
}

// Frees the text.
static json_t *json_taking(char *text)
{
    json_t *value = json_text(text);
    g_free(text);
    return value;
}

static json_t *json_texts(void *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(array, json_text(texts[i]));
    }
    return array;
}

static json_t *tables_json(const Summary *summary)
{
    json_t *tables = json_array();
    for (guint i = 0; i < summary->tables->len; i++) {
        const Table *table = summary->tables->pdata[i];
        if (table->of_methods) {
            continue;
        }
        json_t *rows = json_array();
        for (guint row = 0; row < table->rows->len; row++) {
            json_array_append_new(rows, json_texts(table->rows->pdata[row], strlen(table->kinds)));
        }
        json_array_append_new(tables,
                              json_pack("{so ss so sI}", "title", json_text(table->title), "kinds",
                                        table->kinds, "rows", rows, "omitted", (json_int_t)table->omitted));
    }
    return tables;
}

static json_t *summary_json(const Report *report, const ReportView *view)
{
    g_autoptr(Summary) summary = summary_new(report, view);
    const Totals *totals = &report->totals;
    return json_pack("{ss so so so so so so so so s{sI sI sI sI sI sI sI sI}}", "kind",
                     report_kind_names[report->run.kind], "base", json_text(report->run.base_label), "diff",
                     json_text(report->run.diff_label), "verdict", json_text(summary->verdict), "facts",
                     json_texts(summary->facts->pdata, summary->facts->len), "notes",
                     json_texts(summary->notes->pdata, summary->notes->len), "remedy",
                     json_text(summary->remedy), "tables", tables_json(summary), "percent",
                     json_taking(wording_percent((double)totals->base_bytes, (double)totals->diff_bytes)),
                     "totals", "contexts", (json_int_t)totals->contexts, "compared",
                     (json_int_t)totals->compared, "improved", (json_int_t)totals->improved, "regressed",
                     (json_int_t)totals->regressed, "sameSize", (json_int_t)totals->same_size, "baseBytes",
                     (json_int_t)totals->base_bytes, "diffBytes", (json_int_t)totals->diff_bytes, "methods",
                     (json_int_t)report->entries->len);
}

static json_t *detail_json(const ReportEntry *entry)
{
    const Listings *listings = entry->listings;
    json_t *metrics = json_array();
    for (size_t i = 0; i < entry->method.metric_count; i++) {
        const ReportMetric *metric = &entry->method.metrics[i];
        json_array_append_new(metrics,
                              json_pack("[off]", json_text(metric->name), metric->base, metric->diff));
    }
    g_autofree char *lines = text_diff(listings->base, listings->diff, TEXT_DIFF_WHOLE);
    return json_pack("{so so so so so}", "about", json_taking(wording_entry(entry)), "metrics", metrics,
                     "inlining", json_text(listings->inlining), "lines", json_text(lines), "alike",
                     json_text(*lines ? NULL : listings->base));
}

// methods.js names the fields.
static json_t *row_json(const ReportEntry *entry)
{
    const ReportMethod *method = &entry->method;
    const ReportSubject *subject = &method->subject;
    char *what = method->presence == REPORT_PAIRED ? wording_parts(method->parts)
                                                   : g_strdup(report_presence_names[method->presence]);
    return json_pack("[oooooIIo*]", json_text(subject->name), json_text(subject->tier ? subject->tier : ""),
                     json_text(subject->assembly ? subject->assembly : ""),
                     json_taking(wording_place(subject)), json_taking(what), (json_int_t)method->base_bytes,
                     (json_int_t)method->diff_bytes, entry->listings ? detail_json(entry) : NULL);
}

static char *sha256_base64(const char *text)
{
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

void report_write_html(Report *report, const ReportView *view, FILE *stream)
{
    report_sort(report);
    g_autofree char *script = g_strconcat("\"use strict\";\n", text_script, plot_script, listing_script,
                                          methods_script, page_script, NULL);
    g_autofree char *hash = sha256_base64(script);
    fprintf(stream,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" "
            "content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>jitdeck %s</title>\n<style>\n%s</style>\n</head>\n<body>\n%s",
            hash, report_kind_names[report->run.kind], style, body);
    fputs("<script type=\"application/json\" id=\"summary-data\">", stream);
    put_json(stream, summary_json(report, view));
    fputs("</script>\n<script type=\"application/json\" id=\"method-data\">[", stream);
    g_autoptr(GPtrArray) entries = ranking_top(report, RANK_ANY, NULL, MOST_ROWS, NULL);
    for (guint i = 0; i < entries->len; i++) {
        fputs(i ? ",\n" : "\n", stream);
        put_json(stream, row_json(entries->pdata[i]));
    }
    fprintf(stream, "]</script>\n<script>%s</script>\n</body>\n</html>\n", script);
}
