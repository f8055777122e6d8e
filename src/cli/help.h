// --help, from the verb tables.
#pragma once

#include "cli/verb.h"

// Lists the verbs whose name starts with `prefix`.
void help_print_overview(const char *prefix);
void help_print_verb(const Verb *verb);
