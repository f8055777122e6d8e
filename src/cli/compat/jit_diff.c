#include "cli/compat/jit_diff.h"

#include "cli/compat/jit_analyze.h"
#include "cli/compat/jit_dasm_command.h"
#include "cli/compat/jit_diff_options.h"
#include "cli/print.h"
#include "dotnet/crossgen.h"
#include "os/folder.h"
#include "os/terminal.h"

#include <errno.h>

static const char *const side_names[SIDE_COUNT] = {[SIDE_BASE] = "base", [SIDE_DIFF] = "diff"};

typedef struct {
    const DiffOptions *options;
    Dasm *dasm;
    char *folders[SIDE_COUNT];
    GString *corpus; // for people
} Run;

static bool add_part(Run *run, const char *label, const char *path, const char *root, bool recursive,
                     Error *error)
{
    g_string_append_printf(run->corpus, "%s%s", run->corpus->len > 0 ? ", " : "", label);
    return dasm_add_assemblies(run->dasm, path, root, recursive, error);
}

static bool add_tests(Run *run, Error *error)
{
    const char *root = run->options->test_root;
    if (!run->options->tests) {
        g_autofree char *benchmarks = g_build_filename(root, "JIT", "Performance", "CodeQuality", NULL);
        return add_part(run, "benchmarks", benchmarks, NULL, true, error);
    }
    g_autofree char *interop = g_build_filename(root, "Interop", NULL);
    g_autofree char *jit = g_build_filename(root, "JIT", NULL);
    // A tree is often built in part.
    bool has_interop = g_file_test(interop, G_FILE_TEST_IS_DIR);
    return (!has_interop || add_part(run, "Interop tests", interop, root, true, error)) &&
           ((has_interop && !g_file_test(jit, G_FILE_TEST_IS_DIR)) ||
            add_part(run, "JIT tests", jit, root, true, error));
}

static bool add_corpus(Run *run, Error *error)
{
    const DiffOptions *options = run->options;
    const char *framework = options->core_root ? options->core_root : dasm_framework(run->dasm);
    g_autofree char *core_library = g_build_filename(framework, CORE_LIBRARY, NULL);
    if ((options->corelib && !add_part(run, CORE_LIBRARY, core_library, NULL, false, error)) ||
        (options->frameworks && !add_part(run, "framework assemblies", framework, NULL, false, error)) ||
        ((options->tests || options->benchmarks) && !add_tests(run, error))) {
        return false;
    }
    for (char **path = options->assemblies; path && *path; path++) {
        g_autofree char *name = g_path_get_basename(*path);
        if (!add_part(run, name, *path, NULL, true, error)) {
            return false;
        }
    }
    return true;
}

// The analysis would take a listing that an earlier run left under this tag for one of these JITs'.
static bool check_for_strays(const Run *run, const char *side_folder, const char *below, Error *error)
{
    g_autofree char *folder = g_build_filename(side_folder, below, NULL);
    g_auto(GStrv) names = folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *listing = g_build_filename(below, *name, NULL);
        if (g_str_has_suffix(listing, ".dasm") && !dasm_has_listing(run->dasm, listing)) {
            return FAIL(error,
                        "%s holds %s, which is not a part of this run; give another --tag, or remove it",
                        side_folder, listing);
        }
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
            !check_for_strays(run, side_folder, listing, error)) {
            return false;
        }
    }
    return true;
}

static bool is_analysed(const DiffOptions *options)
{
    return options->is_wanted[SIDE_BASE] && options->is_wanted[SIDE_DIFF] && !options->no_analysis;
}

static bool prepare(Run *run, Error *error)
{
    const DiffOptions *options = run->options;
    run->dasm = dasm_new(&dasm_request, error);
    if (!run->dasm || !add_corpus(run, error)) {
        return false;
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        run->folders[side] = g_build_filename(options->folder, side_names[side], NULL);
        if (options->is_wanted[side] &&
            !dasm_add_side(run->dasm, options->jits[side], run->folders[side], error)) {
            error_prefix(error, "--%s", side_names[side]);
            return false;
        }
        if (is_analysed(options) && !check_for_strays(run, run->folders[side], "", error)) {
            return false;
        }
    }
    // Making it now takes the tag, so that a run which starts meanwhile gets the next.
    return g_mkdir_with_parents(options->folder, 0777) == 0 ||
           FAIL(error, "cannot write %s: %s", options->folder, g_strerror(errno));
}

static void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

static void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_put(stdout, line);
    putchar('\n');
    fflush(stdout);
}

static bool analyse(const Run *run, const char *title)
{
    const DiffOptions *options = run->options;
    g_autofree char *tsv = options->tsv ? g_build_filename(options->folder, "diffs.tsv", NULL) : NULL;
    JitAnalyzeRequest request = JIT_ANALYZE_DEFAULTS;
    request.base = run->folders[SIDE_BASE];
    request.diff = run->folders[SIDE_DIFF];
    request.recursive = true;
    request.metrics = (char *[]){options->metrics, NULL};
    request.tsv_path = tsv;
    request.style.count = options->count;
    request.style.note = title;
    return jit_analyze_run(&request) != JIT_ANALYZE_ERROR;
}

static int list_and_analyse(const Run *run)
{
    g_autofree char *title =
        g_strdup_printf("%s Diffs for %s", dasm_request.pmi ? "PMI" : "Crossgen", run->corpus->str);
    say("Beginning %s", title);
    gint64 start = g_get_monotonic_time();
    Error error;
    DasmTotals totals;
    if (!dasm_run(run->dasm, &totals, &error)) {
        print_error(&error);
        return STATUS_FAILED;
    }
    say("Completed %s in %.2fs: %zu methods in %s", title,
        (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC, totals.methods, run->options->folder);
    bool is_sound = !is_analysed(run->options) || analyse(run, title);
    if (totals.unlisted_changes > 0) {
        say("Changes that the listings do not show, in constants or in GC, unwind, EH or debug info: %zu "
            "method%s. "
            "'jitdeck diff' names them.",
            totals.unlisted_changes, totals.unlisted_changes == 1 ? "" : "s");
    }
    if (totals.failed_assemblies > 0) {
        print_note("the listings of %u assembl%s are incomplete, as said above", totals.failed_assemblies,
                   totals.failed_assemblies == 1 ? "y" : "ies");
    }
    return is_sound && totals.failed_assemblies == 0 ? STATUS_CLEAN : STATUS_FAILED;
}

int jit_diff_run(char **argv, const DiffConfig *config)
{
    Error error;
    g_autoptr(GString) corpus = g_string_new(NULL);
    Run run = {diff_options_read(argv, config, &error), .corpus = corpus};
    int status = run.options && prepare(&run, &error) ? list_and_analyse(&run) : print_error(&error);
    dasm_free(run.dasm);
    g_free(run.folders[SIDE_BASE]);
    g_free(run.folders[SIDE_DIFF]);
    return status;
}
