#include "cli/compat/jit_dasm_command.h"

#include "cli/jit_options.h"
#include "cli/print.h"
#include "os/text_file.h"

enum {
    MAX_LIST_BYTES = 16 << 20
};

DasmRequest dasm_request;
static char *jit;
static char *output;
static char *list_path;
static gboolean recursive;

const GOptionEntry dasm_listing_options[] = {
    {"altjit", 0, 0, G_OPTION_ARG_FILENAME, &dasm_request.altjit,
     "Compile for the target of this crossgen2 JIT", "NAME"},
    {"gcinfo", 0, 0, G_OPTION_ARG_NONE, &dasm_request.gc_info, "List GC info too; needs a Checked JIT", NULL},
    {"debuginfo", 0, 0, G_OPTION_ARG_NONE, &dasm_request.debug_info,
     "List debug info too; needs a Checked JIT", NULL},
    {"nodiffable", 0, 0, G_OPTION_ARG_NONE, &dasm_request.not_diffable,
     "Print addresses and large constants as they are", NULL},
    {"verbose", 'v', 0, G_OPTION_ARG_NONE, &dasm_request.verbose, "Name each assembly", NULL},
    {NULL},
};

const GOptionEntry dasm_pmi_options[] = {
    {"cctors", 0, 0, G_OPTION_ARG_NONE, &dasm_request.cctors, "With PMI, run static constructors first",
     NULL},
    {"tier0", 0, 0, G_OPTION_ARG_NONE, &dasm_request.tier0, "With PMI, compile at tier 0", NULL},
    {NULL},
};

static const GOptionEntry options[] = {
    {"jit", 'j', 0, G_OPTION_ARG_FILENAME, &jit, "A library, a folder, a .NET version or a tag", "JIT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     "Write a .dasm for each assembly here, not to standard output", "DIR"},
    {"platform", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &dasm_request.platforms, "A folder of references",
     "DIR"},
    {"file", 'f', 0, G_OPTION_ARG_FILENAME, &list_path, "Take more assemblies from this file, one a line",
     "FILE"},
    {"recursive", 'r', 0, G_OPTION_ARG_NONE, &recursive, "Look in subfolders too", NULL},
    {"methods", 'm', 0, G_OPTION_ARG_FILENAME_ARRAY, &dasm_request.methods, "List only methods that match",
     "PATTERN"},
    {NULL},
};

bool dasm_parse(char ***words, const char *usage, const char *summary, const GOptionEntry *const *tables,
                Error *error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_option_context_set_summary(context, summary);
    for (; *tables; tables++) {
        g_option_context_add_main_entries(context, *tables, NULL);
    }
    g_autoptr(GError) cause = NULL;
    return g_option_context_parse_strv(context, words, &cause) ||
           FAIL(error, "%s; see --help", cause->message);
}

// A path may have been pasted with its quotes.
static bool add_listed(char *line, void *paths, G_GNUC_UNUSED Error *error)
{
    size_t length = strlen(g_strstrip(line));
    if (length > 1 && line[0] == '"' && line[length - 1] == '"') {
        line[length - 1] = '\0';
        line++;
    }
    if (*line) {
        g_strv_builder_add(paths, line);
    }
    return true;
}

static bool gather_paths(char **operands, Error *error)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_strv_builder_addv(paths, (const char **)operands + (g_strcmp0(*operands, "--") == 0));
    if (list_path && !text_file_visit_lines(list_path, MAX_LIST_BYTES, add_listed, paths, error)) {
        return false;
    }
    dasm_request.paths = g_strv_builder_end(paths);
    return *dasm_request.paths || FAIL(error, "name assemblies or their folders, or give --file; see --help");
}

static bool list(DasmTotals *totals, Error *error)
{
    g_autoptr(Dasm) dasm = dasm_new(&dasm_request, error);
    bool is_ready = dasm && dasm_add_side(dasm, jit, output, error);
    for (char **path = dasm_request.paths; is_ready && *path; path++) {
        is_ready = dasm_add_assemblies(dasm, *path, NULL, recursive, error);
    }
    return is_ready && dasm_run(dasm, totals, error);
}

int dasm_command(char **argv, const char *summary, const GOptionEntry *own_options,
                 const GOptionEntry *more_options)
{
    const GOptionEntry *tables[] = {options,     dasm_listing_options, interface_options,
                                    own_options, more_options,         NULL};
    g_auto(GStrv) words = g_strdupv(argv);
    Error error;
    DasmTotals totals;
    if (!dasm_parse(&words, "ASSEMBLY...", summary, tables, &error) || !gather_paths(words + 1, &error) ||
        !list(&totals, &error)) {
        print_error(&error);
        return STATUS_FAILED;
    }
    return totals.failed_assemblies > 0 ? STATUS_FAILED : STATUS_CLEAN;
}
