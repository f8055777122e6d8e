#include "cli/crossgen_options.h"

#include "cli/jit_options.h"
#include "cli/print.h"
#include "dotnet/assembly_files.h"

#include <string.h>

static gboolean is_wanted;
static CrossgenRequest request;
static Crossgen *crossgen;
static GPtrArray *assemblies;

const GOptionEntry crossgen_options[] = {
    {"crossgen", 0, 0, G_OPTION_ARG_NONE, &is_wanted, "Record crossgen2 as it compiles the assemblies", NULL},
    {"target", 0, 0, G_OPTION_ARG_FILENAME, (void *)&request.target,
     "With --crossgen, a platform such as linux-arm64 or win-x86", "RID"},
    {"compiler", 0, 0, G_OPTION_ARG_FILENAME, (void *)&request.compiler,
     "With --crossgen, its .NET version or its path", "CROSSGEN2"},
    {"compiler-option", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&request.arguments,
     "With --crossgen, pass this on to it", "ARGUMENT"},
    {NULL},
};

bool crossgen_is_wanted(void)
{
    return is_wanted;
}

// A bare name that is no file stands for that assembly of the framework.
static bool add_operand(const char *operand, Error *error)
{
    g_autofree char *name = g_strconcat(operand, g_str_has_suffix(operand, ".dll") ? "" : ".dll", NULL);
    g_autofree char *shipped = g_build_filename(crossgen_framework(crossgen), name, NULL);
    bool is_shipped = !strchr(operand, '/') && !g_file_test(operand, G_FILE_TEST_EXISTS) &&
                      g_file_test(shipped, G_FILE_TEST_EXISTS);
    return assembly_files_add(assemblies, is_shipped ? shipped : operand, false, error);
}

bool crossgen_from_options(const Crossgen **found, char *const *operands, char *const *references,
                           Error *error)
{
    if (!is_wanted) {
        return !(request.target || request.compiler || request.arguments) ||
               FAIL(error, "--target, --compiler and --compiler-option go with --crossgen");
    }
    Crew crew;
    if (!crew_from_options(&crew, error)) {
        return false;
    }
    request.jobs = crew.jobs;
    request.references = references;
    request.inputs = operands;
    assemblies = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    *found = crossgen = crossgen_new(&request, notes, error);
    for (; crossgen && *operands; operands++) {
        if (!add_operand(*operands, error)) {
            return false;
        }
    }
    print_notes(notes);
    return crossgen != NULL;
}

bool crossgen_run_operands(char *const *environment, CommandEnd *end, Error *error)
{
    *end = (CommandEnd){0};
    for (guint i = 0; i < assemblies->len && !command_was_stopped(*end); i++) {
        g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
        CommandEnd latest;
        if (!crossgen_run(crossgen, assemblies->pdata[i], environment, &latest, notes, error)) {
            return false;
        }
        print_notes(notes);
        *end = command_was_stopped(latest) ? latest : latest.status != 0 ? (CommandEnd){STATUS_FAILED} : *end;
    }
    return true;
}
