// `collect --crossgen`: its options, and its run over the assemblies.
#pragma once

#include "dotnet/crossgen.h"

extern const GOptionEntry crossgen_options[]; // for Verb.options

bool crossgen_is_wanted(void);

// Finds the compiler, which lasts, and the assemblies. Without --crossgen there is none, and its other
// options are an error.
bool crossgen_from_options(const Crossgen **found, char *const *operands, char *const *references,
                           Error *error);

// As command_run. It goes on past an assembly that fails, and then ends with STATUS_FAILED.
bool crossgen_run_operands(char *const *environment, CommandEnd *end, Error *error);
