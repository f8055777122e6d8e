#include "cli/compat/commands.h"
#include "cli/compat/jit_analyze.h"
#include "cli/print.h"

#include <math.h>

static JitAnalyzeRequest request;
static int count;
static gboolean recursive, warn, no_reconcile, skip_text_diff, diffs_only, subset_of_diffs, concat_files;

static const GOptionEntry options[] = {
    {"base", 'b', 0, G_OPTION_ARG_FILENAME, &request.base, "The listings from before", "PATH"},
    {"diff", 'd', 0, G_OPTION_ARG_FILENAME, &request.diff, "The listings from after", "PATH"},
    {"recursive", 'r', 0, G_OPTION_ARG_NONE, &recursive, "Look in subfolders too", NULL},
    {"file-extension", 0, 0, G_OPTION_ARG_FILENAME, &request.extension,
     "Of the files to read (default .dasm)", "EXT"},
    {"filter", 0, 0, G_OPTION_ARG_FILENAME, &request.style.filter, "Read only files whose stem matches",
     "PATTERN"},
    {"count", 'c', 0, G_OPTION_ARG_INT, &count, "Rows in each list (default 20)", "N"},
    {"metrics", 'm', 0, G_OPTION_ARG_FILENAME_ARRAY, &request.metrics, "What to summarise (default CodeSize)",
     "NAME,..."},
    {"warn", 'w', 0, G_OPTION_ARG_NONE, &warn, "Name the files and methods on one side only", NULL},
    {"no-reconcile", 0, 0, G_OPTION_ARG_NONE, &no_reconcile, "Leave out methods on one side only", NULL},
    {"skip-text-diff", 0, 0, G_OPTION_ARG_NONE, &skip_text_diff, "Say nothing of changes that move no metric",
     NULL},
    {"concat-files", 0, 0, G_OPTION_ARG_NONE, &concat_files, "Take each side's files as one", NULL},
    {"note", 0, 0, G_OPTION_ARG_FILENAME, &request.style.note, "Print this above each summary", "TEXT"},
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &request.json_path, "Write the JSON of jitdeck analyze", "FILE"},
    {"tsv", 0, 0, G_OPTION_ARG_FILENAME, &request.tsv_path, "Write a row for each changed method", "FILE"},
    {"md", 0, 0, G_OPTION_ARG_FILENAME, &request.markdown_path, "Write the summary as Markdown", "FILE"},
    {"override-total-base-metric", 0, 0, G_OPTION_ARG_FILENAME, &request.style.totals[SIDE_BASE],
     "Print this as the base's total", "NUMBER"},
    {"override-total-diff-metric", 0, 0, G_OPTION_ARG_FILENAME, &request.style.totals[SIDE_DIFF],
     "Print this as the diff's total", "NUMBER"},
    {"is-diffs-only", 0, 0, G_OPTION_ARG_NONE, &diffs_only, "The listings hold only changed methods", NULL},
    {"is-subset-of-diffs", 0, 0, G_OPTION_ARG_NONE, &subset_of_diffs, "They hold only some of those", NULL},
    {NULL},
};

static bool is_number(const char *text)
{
    char *end = NULL;
    return text && isfinite(g_ascii_strtod(text, &end)) && end > text && *end == '\0';
}

static bool parse(int argc, char **argv, Error *error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("--base PATH --diff PATH");
    g_option_context_set_summary(context, "Compares two files or folders of assembly listings.\n"
                                          "Exits with 255 on a net change, and with 1 on an error.");
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &cause)) {
        return FAIL(error, "%s; see 'jit-analyze --help'", cause->message);
    }
    if (argc > 1) {
        return FAIL(error, "unexpected '%s'; see 'jit-analyze --help'", argv[1]);
    }
    if (!request.base || !request.diff) {
        return FAIL(error, "both --base PATH and --diff PATH are needed");
    }
    const char *const *totals = request.style.totals;
    if ((totals[SIDE_BASE] || totals[SIDE_DIFF]) &&
        !(is_number(totals[SIDE_BASE]) && is_number(totals[SIDE_DIFF]))) {
        return FAIL(error,
                    "--override-total-base-metric and --override-total-diff-metric each need a number");
    }
    return count >= 0 || FAIL(error, "--count takes a number from 0");
}

int jit_analyze_main(int argc, char **argv)
{
    request = JIT_ANALYZE_DEFAULTS;
    count = (int)request.style.count;
    Error error;
    if (!parse(argc, argv, &error)) {
        print_error(&error);
        return JIT_ANALYZE_ERROR;
    }
    request.recursive = recursive;
    request.warn = warn;
    request.concat_files = concat_files;
    request.style.count = (size_t)count;
    request.style.reconcile = !no_reconcile;
    request.style.skip_text_diff = skip_text_diff;
    request.style.diffs_only = diffs_only;
    request.style.subset_of_diffs = subset_of_diffs;
    return jit_analyze_run(&request);
}
