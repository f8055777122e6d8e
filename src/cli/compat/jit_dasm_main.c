#include "cli/compat/commands.h"
#include "cli/compat/jit_dasm_command.h"

static const GOptionEntry options[] = {
    {"crossgen", 'c', 0, G_OPTION_ARG_FILENAME, &dasm_request.tool,
     "Its path or .NET version (default: the framework's)", "CROSSGEN2"},
    {NULL},
};

int jit_dasm_main(int argc, char **argv)
{
    (void)argc;
    return dasm_command(argv, "Lists the code that crossgen2 makes of whole assemblies.", options, NULL);
}
