#include "cli/compat/jit_diff_options.h"

#include "cli/compat/jit_analyze.h"
#include "cli/compat/jit_dasm_command.h"
#include "cli/compat/jit_diff_checkout.h"
#include "cli/jit_options.h"
#include "cli/print.h"
#include "os/folder.h"

#define TAG_PREFIX "dasmset_"

static DiffOptions given;
static char *roots[SIDE_COUNT];
static char *build, *crossgen, *output, *tag, *count;
static gboolean pmi;

static gboolean take_side(const char *option, const char *value, gpointer unused, GError **error)
{
    (void)unused;
    (void)error;
    size_t side = option[strspn(option, "-")] == 'b' ? SIDE_BASE : SIDE_DIFF;
    given.is_wanted[side] = true;
    g_free(given.jits[side]);
    given.jits[side] = g_strdup(value);
    return TRUE;
}

#define OPTIONAL_PATH (G_OPTION_FLAG_OPTIONAL_ARG | G_OPTION_FLAG_FILENAME)

static const GOptionEntry options[] = {
    {"base", 'b', OPTIONAL_PATH, G_OPTION_ARG_CALLBACK, __extension__(void *) take_side,
     "The JIT from before: a folder, a tag, a library or a .NET version", "[JIT]"},
    {"diff", 'd', OPTIONAL_PATH, G_OPTION_ARG_CALLBACK, __extension__(void *) take_side, "The JIT from after",
     "[JIT]"},
    {"base_root", 0, 0, G_OPTION_ARG_FILENAME, &roots[SIDE_BASE], "The checkout of a bare --base", "DIR"},
    {"diff_root", 0, 0, G_OPTION_ARG_FILENAME, &roots[SIDE_DIFF],
     "The checkout of all else (default: the one around here)", "DIR"},
    {"arch", 0, 0, G_OPTION_ARG_FILENAME, &dasm_request.architecture, "x64, arm64, x86 or arm", "ARCH"},
    {"build", 0, 0, G_OPTION_ARG_FILENAME, &build, "Checked, Debug or Release", "BUILD"},
    {"core_root", 0, 0, G_OPTION_ARG_FILENAME, &given.core_root, "The framework's folder", "DIR"},
    {"test_root", 0, 0, G_OPTION_ARG_FILENAME, &given.test_root, "The built test tree", "DIR"},
    {"crossgen", 0, 0, G_OPTION_ARG_FILENAME, &crossgen, "Its path or .NET version", "CROSSGEN2"},
    {"pmi", 0, 0, G_OPTION_ARG_NONE, &pmi, "Compile in the runtime, not in crossgen2", NULL},
    {"sequential", 's', 0, G_OPTION_ARG_NONE, &dasm_request.sequential, "Use one core", NULL},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write DIR/TAG/base and DIR/TAG/diff", "DIR"},
    {"tag", 't', 0, G_OPTION_ARG_FILENAME, &tag, "The name of this run (default: the next dasmset_N)", "TAG"},
    {"noanalyze", 0, 0, G_OPTION_ARG_NONE, &given.no_analysis, "Only write the listings", NULL},
    {"metrics", 'm', 0, G_OPTION_ARG_FILENAME, &given.metrics,
     "What to summarise; all but CodeSize need Checked JITs", "NAME,..."},
    {"count", 0, 0, G_OPTION_ARG_FILENAME, &count, "Rows in each list (default 20)", "N"},
    {"tsv", 0, 0, G_OPTION_ARG_NONE, &given.tsv, "Write diffs.tsv too", NULL},
    {NULL},
};

static const GOptionEntry corpus_options[] = {
    {"corelib", 'c', 0, G_OPTION_ARG_NONE, &given.corelib, "Compile System.Private.CoreLib (the default)",
     NULL},
    {"frameworks", 'f', 0, G_OPTION_ARG_NONE, &given.frameworks, "Compile every assembly of the framework",
     NULL},
    {"benchmarks", 0, 0, G_OPTION_ARG_NONE, &given.benchmarks, "Compile the benchmarks of the test tree",
     NULL},
    {"tests", 0, 0, G_OPTION_ARG_NONE, &given.tests, "Compile its Interop and JIT tests", NULL},
    {"assembly", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.assemblies,
     "Compile this assembly, or this tree of them", "PATH"},
    {NULL},
};

static const GOptionEntry *const tables[] = {options,          corpus_options,    dasm_listing_options,
                                             dasm_pmi_options, interface_options, NULL};

static bool has_corpus(void)
{
    return given.corelib || given.frameworks || given.benchmarks || given.tests || given.assemblies;
}

// One --assembly may be followed by several paths, as a shell's pattern gives.
static bool take_operands(char **operands, Error *error)
{
    if (*operands && !given.assemblies) {
        return FAIL(error, "unexpected '%s'; assemblies follow --assembly", *operands);
    }
    if (*operands) {
        g_autoptr(GStrvBuilder) all = g_strv_builder_new();
        g_strv_builder_addv(all, (const char **)given.assemblies);
        g_strv_builder_addv(all, (const char **)operands);
        g_strfreev(given.assemblies);
        given.assemblies = g_strv_builder_end(all);
    }
    return true;
}

// A tag of jitdeck's own stays a tag, which can stand for crossgen2's JITs of its version too.
static void expand_tool(const DiffConfig *config, char **name)
{
    const char *path = diff_config_foreign_tool(config, *name);
    if (path) {
        g_free(*name);
        *name = g_strdup(path);
    }
}

static bool apply_config(const DiffConfig *config, Error *error)
{
    static const GOptionEntry sides[] = {
        {"base", 0, 0, G_OPTION_ARG_FILENAME, &given.jits[SIDE_BASE]},
        {"diff", 0, 0, G_OPTION_ARG_FILENAME, &given.jits[SIDE_DIFF]},
        {NULL},
    };
    bool names_sides = given.is_wanted[SIDE_BASE] || given.is_wanted[SIDE_DIFF];
    if (!diff_config_apply(config, sides, error) || !diff_config_apply(config, options, error) ||
        !diff_config_apply(config, dasm_listing_options, error) ||
        !diff_config_apply(config, interface_options, error) ||
        (pmi && !diff_config_apply(config, dasm_pmi_options, error)) ||
        (!has_corpus() && !diff_config_apply(config, corpus_options, error))) {
        return false;
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        given.is_wanted[side] |= !names_sides && given.jits[side];
        expand_tool(config, &given.jits[side]);
    }
    expand_tool(config, &crossgen);
    return true;
}

static bool check_folder(const char *option, const char *path, Error *error)
{
    return !path || g_file_test(path, G_FILE_TEST_IS_DIR) ||
           FAIL(error, "%s %s: no such folder", option, path);
}

static bool check(Error *error)
{
    guint64 rows = JIT_ANALYZE_DEFAULTS.style.count;
    if (count && !g_ascii_string_to_unsigned(count, 10, 0, G_MAXINT, &rows, NULL)) {
        return FAIL(error, "--count takes a number from 0, not '%s'", count);
    }
    given.count = rows;
    if (!given.is_wanted[SIDE_BASE] && !given.is_wanted[SIDE_DIFF]) {
        return FAIL(error, "give --base, --diff or both; see 'jit-diff diff --help'");
    }
    return check_folder("--base_root", roots[SIDE_BASE], error) &&
           check_folder("--diff_root", roots[SIDE_DIFF], error) &&
           check_folder("--core_root", given.core_root, error) &&
           check_folder("--test_root", given.test_root, error);
}

// Takes the path, which is NULL where it was not found.
static bool use_default(const char *option, char **setting, char *path)
{
    if (path) {
        print_note("using %s %s", option, path);
        *setting = path;
    }
    return path != NULL;
}

static bool default_jits(CheckoutFlavour flavour, Error *error)
{
    const char *searched[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        bool is_bare = given.is_wanted[side] && !given.jits[side];
        searched[side] = is_bare ? roots[side] : NULL;
        if (is_bare && !roots[side] && roots[SIDE_DIFF]) {
            return FAIL(error, "in a checkout, a bare --base needs --base_root");
        }
    }
    char *found[SIDE_COUNT] = {0};
    if ((searched[SIDE_BASE] || searched[SIDE_DIFF]) &&
        !checkout_find_jits(searched, flavour, found, error)) {
        return false;
    }
    use_default("--base", &given.jits[SIDE_BASE], found[SIDE_BASE]);
    use_default("--diff", &given.jits[SIDE_DIFF], found[SIDE_DIFF]);
    return true;
}

static bool default_folders(CheckoutFlavour flavour, Error *error)
{
    const char *root = roots[SIDE_DIFF];
    if (root && !given.core_root &&
        !use_default("--core_root", &given.core_root, checkout_find_core_root(root, flavour, error))) {
        return false;
    }
    if ((given.tests || given.benchmarks) && !given.test_root) {
        if (!root) {
            return FAIL(error, "%s needs --test_root, or a checkout",
                        given.tests ? "--tests" : "--benchmarks");
        }
        if (!use_default("--test_root", &given.test_root, checkout_find_tests(root, flavour, error))) {
            return false;
        }
    }
    const char *const near_crossgen[] = {given.core_root, given.jits[SIDE_DIFF], given.jits[SIDE_BASE]};
    for (size_t i = 0; !pmi && !crossgen && i < G_N_ELEMENTS(near_crossgen); i++) {
        use_default("--crossgen", &crossgen, checkout_find_crossgen(near_crossgen[i]));
    }
    if (!output) {
        use_default("--output", &output,
                    root ? g_build_filename(root, "artifacts", "diffs", NULL) : g_strdup("diffs"));
    }
    return true;
}

static char *next_tag(void)
{
    guint64 last = 0;
    g_auto(GStrv) names = folder_names(output);
    for (char **name = names; *name; name++) {
        if (g_str_has_prefix(*name, TAG_PREFIX)) {
            last = MAX(last, g_ascii_strtoull(*name + strlen(TAG_PREFIX), NULL, 10));
        }
    }
    return g_strdup_printf(TAG_PREFIX "%" G_GUINT64_FORMAT, last + 1);
}

const DiffOptions *diff_options_read(char **argv, const DiffConfig *config, Error *error)
{
    g_auto(GStrv) words = g_strdupv(argv);
    if (!dasm_parse(&words, "diff [--base [JIT]] [--diff [JIT]]",
                    "Lists whole assemblies under two JITs, and summarises the differences.", tables,
                    error) ||
        !take_operands(words + 1, error) || !apply_config(config, error) || !check(error)) {
        return NULL;
    }
    given.corelib |= !has_corpus();
    roots[SIDE_DIFF] = roots[SIDE_DIFF] ? roots[SIDE_DIFF] : checkout_around_us();
    CheckoutFlavour flavour = {dasm_request.architecture, build};
    if (!default_jits(flavour, error) || !default_folders(flavour, error)) {
        return NULL;
    }
    tag = tag ? tag : next_tag();
    given.folder = g_build_filename(output, tag, NULL);

    static char *platforms[2];
    platforms[0] = given.core_root;
    dasm_request.platforms = platforms;
    dasm_request.paths = given.assemblies;
    dasm_request.pmi = pmi;
    dasm_request.tool = pmi ? NULL : crossgen;
    return &given;
}
