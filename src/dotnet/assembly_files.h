// The managed assemblies among the files and folders that a user names.
#pragma once

#include "base/error.h"

#include <glib.h>

// Adds their paths to `found`, in order of name. In a folder, whatever is no assembly is passed over; a file
// that is named must be one.
bool assembly_files_add(GPtrArray *found, const char *path, bool recursive, Error *error);
