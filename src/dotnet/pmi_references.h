// Where an assembly's dependencies may be.
#pragma once

#include "base/error.h"

#include <glib.h>

// As assembly_files_add, with absolute paths.
bool pmi_add_files(GPtrArray *paths, const char *file_or_folder, Error *error);

// The most likely first: those that the user gave, those of deps.json, the assembly's neighbours, `others`,
// then the frameworks that are installed with the runtime. NULL where deps.json is damaged. Free it with
// g_ptr_array_unref.
GPtrArray *pmi_references(const char *assembly_path, const GPtrArray *given, const GPtrArray *others,
                          const char *runtime_folder, Error *error);
