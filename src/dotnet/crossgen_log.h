// What crossgen2 says under --verbose, cut down to what a user can act on.
#pragma once

#include "os/command.h"

#include <glib.h>

// Adds lines about `assembly` to `notes`.
void crossgen_log_explain(const char *log_path, const char *assembly, CommandEnd end, GPtrArray *notes);
