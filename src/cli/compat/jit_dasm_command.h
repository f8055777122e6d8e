// The command line that jit-dasm and jit-dasm-pmi share, and the part of it that jit-diff has too.
#pragma once

#include "cli/compat/jit_dasm.h"

// The option tables fill this in.
extern DasmRequest dasm_request;

extern const GOptionEntry dasm_listing_options[];
extern const GOptionEntry dasm_pmi_options[];

// Parses the words, of which the first is the command's name, and leaves the operands after that.
// `tables` ends with NULL.
bool dasm_parse(char ***words, const char *usage, const char *summary, const GOptionEntry *const *tables,
                Error *error);

// The two tables hold what only one of the commands has. The second may be NULL.
int dasm_command(char **argv, const char *summary, const GOptionEntry *own_options,
                 const GOptionEntry *more_options);
