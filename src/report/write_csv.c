#include "report/writers.h"

#include "diff/listing/listing_lines.h"
#include "report/csv.h"
#include "report/ranking.h"
#include "report/wording.h"

#include <inttypes.h>

static void put_instructions(FILE *stream, const char *listing)
{
    fputc(',', stream);
    if (listing) {
        fprintf(stream, "%zu", listing_count_instructions(listing));
    }
}

static void put_entry(FILE *stream, const ReportEntry *entry, const GPtrArray *metrics)
{
    const ReportMethod *method = &entry->method;
    const ReportSubject *subject = &method->subject;
    g_autofree char *parts = wording_parts(method->parts);
    g_autofree char *context = subject->context ? g_strdup_printf("%" PRIu64, subject->context) : NULL;
    const char *texts[] = {report_presence_names[method->presence],
                           subject->name,
                           subject->tier,
                           subject->assembly,
                           subject->source,
                           context,
                           subject->id,
                           parts};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        csv_put_text(stream, texts[i]);
        fputc(',', stream);
    }
    fprintf(stream, "%" PRIu64 ",%" PRIu64 ",%" PRId64, method->base_bytes, method->diff_bytes,
            report_entry_growth(entry));
    put_instructions(stream, entry->listings ? entry->listings->base : NULL);
    put_instructions(stream, entry->listings ? entry->listings->diff : NULL);
    for (guint i = 0; i < metrics->len; i++) {
        const ReportMetric *metric = report_entry_metric(entry, metrics->pdata[i]);
        if (metric) {
            fprintf(stream, ",%.15g,%.15g", metric->base, metric->diff);
        } else {
            fputs(",,", stream);
        }
    }
    fputc('\n', stream);
}

void report_write_csv(Report *report, G_GNUC_UNUSED const ReportView *view, FILE *stream)
{
    report_sort(report);
    fputs("change,name,tier,assembly,source,context,id,parts,base_bytes,diff_bytes,delta_bytes,"
          "base_instructions,diff_instructions",
          stream);
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(report->metrics); node; node = g_tree_node_next(node)) {
        g_ptr_array_add(metrics, g_tree_node_key(node));
        for (size_t side = 0; side < 2; side++) {
            g_autofree char *heading = g_strconcat(side ? "diff_" : "base_", g_tree_node_key(node), NULL);
            fputc(',', stream);
            csv_put_text(stream, heading);
        }
    }
    fputc('\n', stream);
    for (guint i = 0; i < report->entries->len; i++) {
        put_entry(stream, report->entries->pdata[i], metrics);
    }
}
