#include "cli/compat/commands.h"
#include "cli/compat/jit_dasm_command.h"

static gboolean ignored;

static const GOptionEntry options[] = {
    {"corerun", 'c', 0, G_OPTION_ARG_FILENAME, &dasm_request.tool,
     "A corerun, a dotnet or an installed version (default: the newest)", "RUNTIME"},
    {"nocopy", 0, 0, G_OPTION_ARG_NONE, &ignored, "Does nothing: the JIT is never copied into the runtime",
     NULL},
    {NULL},
};

int jit_dasm_pmi_main(int argc, char **argv)
{
    (void)argc;
    dasm_request.pmi = true;
    return dasm_command(argv, "Lists the code that the runtime makes of every method of whole assemblies.",
                        options, dasm_pmi_options);
}
