#include "cli/print.h"
#include "cli/report_options.h"
#include "cli/verb.h"
#include "report/from_analysis.h"

static AnalysisInput input = {.recursive = true};

static const GOptionEntry options[] = {
    {"base", 'b', 0, G_OPTION_ARG_FILENAME, &input.base, "The listings from before: a file or a folder",
     "PATH"},
    {"diff", 'd', 0, G_OPTION_ARG_FILENAME, &input.diff, "The listings from after", "PATH"},
    {"files", 0, 0, G_OPTION_ARG_FILENAME, &input.file_pattern,
     "Which files of a folder to read (default *.dasm)", "PATTERN"},
    {NULL},
};

static int run(const Invocation *invocation)
{
    if (!input.base || !input.diff) {
        return print_usage_error("analyze needs --base PATH and --diff PATH");
    }
    Error error;
    g_autoptr(GPtrArray) files = analysis_read(&input, &error);
    if (!files) {
        return print_error(&error);
    }
    g_auto(GStrv) paths = analysis_paths(files);
    if (!report_options_check(paths, &error)) {
        return print_error(&error);
    }
    g_autoptr(Report) report = report_from_analysis(&input, files, report_options_view, &error);
    return report ? report_emit(report, NULL, invocation->json) : print_error(&error);
}

const Verb analyze_verb = {
    .name = "analyze",
    .group = VERBS_COMPARE,
    .summary = "Compare two sets of assembly listings",
    .usage = "--base PATH --diff PATH [OPTION...]",
    .description =
        "Reads what a stock or Checked JIT printed under JitDisasm, pairs the methods by file, name\n"
        "and tier, and reports what changed. Folders are searched to any depth.",
    .example = "jitdeck analyze --base before.txt --diff after.txt\n"
               "jitdeck analyze --base dasm/base --diff dasm/diff --metrics PerfScore --html report.html",
    .options = {options, report_options},
    .run = run,
};
