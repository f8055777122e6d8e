#include "cli/report_options.h"

#include "cli/print.h"
#include "diff/text_diff.h"
#include "os/output.h"
#include "report/masking.h"
#include "report/model.h"
#include "report/writers.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_TOP = 10,
    DEFAULT_HTML_LISTINGS = 500,
    NOT_GIVEN = G_MININT,
};

static char *markdown_path;
static char *html_path;
static char *csv_path;
static int top = DEFAULT_TOP;
static int listings = NOT_GIVEN;
static char *metric_list;
static char **metrics;
static gboolean shows_values;

const GOptionEntry report_options[] = {
    {"markdown", 0, 0, G_OPTION_ARG_FILENAME, &markdown_path, "Write the report as a GitHub comment", "FILE"},
    {"html", 0, 0, G_OPTION_ARG_FILENAME, &html_path, "Write the report as one web page", "FILE"},
    {"csv", 0, 0, G_OPTION_ARG_FILENAME, &csv_path, "Write a row for each changed method", "FILE"},
    {"top", 0, 0, G_OPTION_ARG_INT, &top, "Show N methods each way (default 10)", "N"},
    {"listings", 0, 0, G_OPTION_ARG_INT, &listings,
     "Keep listings of the N largest changes too (default 500 for --html and shards)", "N"},
    {"metrics", 0, 0, G_OPTION_ARG_FILENAME, &metric_list, "Rank methods by these too, such as PerfScore",
     "NAME,..."},
    {"show-values", 0, 0, G_OPTION_ARG_NONE, &shows_values,
     "Do not mask the application's run-time values, which can be secrets", NULL},
    {NULL},
};

static const struct {
    char **path;
    void (*write)(Report *report, const ReportView *view, FILE *stream);
} files[] = {
    {&markdown_path, report_write_markdown},
    {&html_path, report_write_html},
    {&csv_path, report_write_csv},
};

bool report_options_check(char *const *inputs, Error *error)
{
    if (top < 0 || (listings < 0 && listings != NOT_GIVEN)) {
        return FAIL(error, "%s takes a number from 0", top < 0 ? "--top" : "--listings");
    }
    const char *outputs[] = {markdown_path, html_path, csv_path};
    return output_check_paths(&output_text_format, inputs, outputs, G_N_ELEMENTS(outputs), error);
}

// Gives the names the report's own spelling, and drops CodeSize, by which methods are always ranked.
static bool find_metrics(const Report *report, Error *error)
{
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_auto(GStrv) names = g_strsplit(metric_list ? metric_list : "", ",", -1);
    for (char **name = names; *name; name++) {
        if (g_ascii_strcasecmp(g_strstrip(*name), "CodeSize") == 0) {
            continue;
        }
        g_autoptr(GString) known = g_string_new("CodeSize");
        GTreeNode *node = g_tree_node_first(report->metrics);
        for (; node && g_ascii_strcasecmp(g_tree_node_key(node), *name) != 0; node = g_tree_node_next(node)) {
            g_string_append_printf(known, ", %s", (const char *)g_tree_node_key(node));
        }
        if (!node) {
            return FAIL(error,
                        "no compared method has the metric '%s' (most need a Checked JIT); there is %s",
                        *name, known->str);
        }
        g_strv_builder_add(found, g_tree_node_key(node));
    }
    g_strfreev(metrics);
    metrics = g_strv_builder_end(found);
    return true;
}

ReportView report_options_view(const Report *report)
{
    Error reported_by_emit;
    find_metrics(report, &reported_by_emit);
    // A shard may become part of a page later.
    int usual = html_path || report->run.shard_count > 1 ? DEFAULT_HTML_LISTINGS : 0;
    return (ReportView){.top = (size_t)MAX(top, 0),
                        .listings = (size_t)(listings < 0 ? usual : listings),
                        .metrics = metrics};
}

bool report_options_show_values(void)
{
    return shows_values;
}

int report_emit(Report *report, const GPtrArray *decks, bool json)
{
    Error error;
    if (!find_metrics(report, &error)) {
        return print_error(&error);
    }
    // Methods with listings are flagged already. For the others it decides only whether the id is written.
    if (decks && (json || csv_path) && !report_flag_run_time_values(report, decks, &error)) {
        return print_error(&error);
    }
    if (!shows_values) {
        report_mask_values(report);
    }
    ReportView view = report_options_view(report);
    int status = (int)report_status(report);
    // Files come first: a pager that quits early ends this process.
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (!*files[i].path) {
            continue;
        }
        Output *output = output_open(*files[i].path, 0666, &error);
        if (output) {
            files[i].write(report, &view, output_stream(output));
        }
        if (!output || !output_commit(output, &error)) {
            status = print_error(&error);
        }
    }
    (json ? report_write_json : report_write_text)(report, &view, stdout);
    return text_diff_has_worked(&error) ? status : print_error(&error);
}
