// `jit-diff diff`.
#pragma once

#include "cli/compat/jit_diff_config.h"

// `argv` starts with the word "diff". Returns the exit status, which as upstream's says nothing of
// differences.
int jit_diff_run(char **argv, const DiffConfig *config);
