#include "cli/compat/jit_analyze.h"

#include "cli/print.h"
#include "cli/report_options.h"
#include "os/output.h"
#include "os/terminal.h"
#include "report/from_analysis.h"
#include "report/writers.h"

static bool find_metric(const char *name, const UpstreamSums *sums, ListingMetric *found, Error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (*found = 0; *found < METRIC_COUNT; ++*found) {
        const char *spelt = listing_metric_words[*found].name;
        if (g_ascii_strcasecmp(spelt, name) != 0) {
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", spelt);
            continue;
        }
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            if (!(sums->present[side] >> *found & 1)) {
                return FAIL(error, "the %s listings have no %s; only a Checked JIT prints more than CodeSize",
                            side == SIDE_BASE ? "base" : "diff", spelt);
            }
        }
        return true;
    }
    return FAIL(error, "unknown metric '%s'; there are %s", name, known->str);
}

static GPtrArray *summarise(const JitAnalyzeRequest *request, const UpstreamSums *sums, Error *error)
{
    if (sums->paired == 0) {
        error_set(error, STATUS_BAD_INPUT,
                  "nothing to compare: no whole method has the same file and name on both sides");
        return NULL;
    }
    g_autofree char *list = request->metrics ? g_strjoinv(",", request->metrics) : NULL;
    g_auto(GStrv) names = g_strsplit(list && *list ? list : "CodeSize", ",", -1);
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func((GDestroyNotify)upstream_summary_free);
    for (char **name = names; *name; name++) {
        ListingMetric metric;
        UpstreamSummary *summary = find_metric(g_strstrip(*name), sums, &metric, error)
                                       ? upstream_summary_new(sums, metric, &request->style, error)
                                       : NULL;
        if (!summary) {
            return NULL;
        }
        g_ptr_array_add(summaries, summary);
    }
    return g_steal_pointer(&summaries);
}

static bool write_summaries(const char *path, const GPtrArray *summaries,
                            void (*write)(const UpstreamSummary *, FILE *), Error *error)
{
    Output *output = path ? output_open(path, 0666, error) : NULL;
    for (guint i = 0; output && i < summaries->len; i++) {
        write(summaries->pdata[i], output_stream(output));
    }
    return !path || (output && output_commit(output, error));
}

static bool write_json(const char *path, const AnalysisInput *input, const GPtrArray *files, Error *error)
{
    g_autoptr(Report) report = report_from_analysis(input, files, report_options_view, error);
    Output *output = report ? output_open(path, 0666, error) : NULL;
    if (output) {
        report_write_json(report, NULL, output_stream(output));
    }
    return output && output_commit(output, error);
}

static void put_line(const char *indent, const char *text)
{
    fputs(indent, stdout);
    terminal_put(stdout, text);
    fputc('\n', stdout);
}

static void warn_of_lone_files(const GPtrArray *files, size_t side, bool in_full)
{
    const char *here = side == SIDE_BASE ? "base" : "diff";
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        const FilePair *file = files->pdata[i];
        if (!(side == SIDE_BASE ? file->diff : file->base)) {
            g_ptr_array_add(names, file->name);
        }
    }
    if (names->len > 0 && !in_full) {
        print_note("files only in the %s are left out: %u; --warn names them", here, names->len);
    } else if (names->len > 0) {
        printf("Warning: %u files in %s but not in %s.\n\nOnly in %s files:\n", names->len, here,
               side == SIDE_BASE ? "diff" : "base", here);
        for (guint i = 0; i < names->len; i++) {
            put_line("", names->pdata[i]);
        }
    }
}

static void warn_of_lone_methods(const FileSum *file)
{
    bool file_named = false;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        bool side_named = false;
        for (guint i = 0; i < file->methods->len; i++) {
            const MethodSum *method = file->methods->pdata[i];
            if (method_sum_is_paired(method) || method->copies[side] == 0) {
                continue;
            }
            if (!file_named) {
                put_line("Mismatched methods in ", file->name);
            }
            if (!side_named) {
                puts(side == SIDE_BASE ? "Base:" : "Diff:");
            }
            file_named = side_named = true;
            put_line("    ", method->name);
        }
    }
}

static int print_results(const JitAnalyzeRequest *request, const GPtrArray *files, const UpstreamSums *sums,
                         const GPtrArray *summaries)
{
    unsigned differing = 0;
    for (guint i = 0; i < files->len && !request->style.skip_text_diff && request->style.count > 0; i++) {
        differing += file_pair_differs_in_text(files->pdata[i]);
    }
    if (differing > 0) {
        printf("Found %u files with textual diffs.\n", differing);
    }
    int status = JIT_ANALYZE_NO_NET_CHANGE;
    for (guint i = 0; i < summaries->len; i++) {
        upstream_write_text(summaries->pdata[i], stdout);
        status = upstream_summary_has_net_change(summaries->pdata[i]) ? JIT_ANALYZE_NET_CHANGE : status;
    }
    for (size_t side = 0; side < SIDE_COUNT && !request->concat_files; side++) {
        warn_of_lone_files(files, side, request->warn);
    }
    for (guint i = 0; i < sums->files->len && request->warn; i++) {
        warn_of_lone_methods(sums->files->pdata[i]);
    }
    for (guint i = 0; i < sums->faults->len; i++) {
        print_note("%s", (const char *)sums->faults->pdata[i]);
        status = JIT_ANALYZE_ERROR;
    }
    return status;
}

static bool analyze(const JitAnalyzeRequest *request, int *status, Error *error)
{
    g_autofree char *pattern = g_strconcat(request->style.filter ? request->style.filter : "*",
                                           request->extension ? request->extension : ".dasm", NULL);
    AnalysisInput input = {request->base, request->diff, request->recursive, pattern};
    g_autoptr(GPtrArray) files = analysis_read(&input, error);
    if (!files) {
        return false;
    }
    g_auto(GStrv) inputs = analysis_paths(files);
    const char *outputs[] = {request->tsv_path, request->markdown_path, request->json_path};
    if (!output_check_paths(&output_text_format, inputs, outputs, G_N_ELEMENTS(outputs), error)) {
        return false;
    }
    g_autofree char *folder_name = g_path_get_basename(request->base);
    g_autoptr(UpstreamSums) sums = upstream_sums_new(files, request->concat_files ? folder_name : NULL);
    g_autoptr(GPtrArray) summaries = summarise(request, sums, error);
    if (!summaries || !write_summaries(request->tsv_path, summaries, upstream_write_tsv, error) ||
        !write_summaries(request->markdown_path, summaries, upstream_write_markdown, error) ||
        (request->json_path && !write_json(request->json_path, &input, files, error))) {
        return false;
    }
    *status = print_results(request, files, sums, summaries);
    return true;
}

int jit_analyze_run(const JitAnalyzeRequest *request)
{
    Error error;
    int status = JIT_ANALYZE_ERROR;
    if (!analyze(request, &status, &error)) {
        print_error(&error);
    }
    return status;
}
