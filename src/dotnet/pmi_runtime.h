// The runtime that compiles whole assemblies, and how to start the managed helper on it.
#pragma once

#include "base/error.h"

#include <glib.h>

typedef struct {
    char *folder; // holds its System.Private.CoreLib.dll
    char **words; // a command line, up to the helper's own arguments
} PmiRuntime;

// `name` is a dotnet host or its folder, a framework folder under one, a corerun or its folder, or an
// installed version. NULL means the newest runtime of the `dotnet` that the user would get.
bool pmi_runtime_find(PmiRuntime *runtime, const char *name, Error *error);

// Whether pmi_runtime_find would take the folder for itself: a framework folder or a Core_Root.
bool pmi_runtime_is_in(const char *folder);

void pmi_runtime_clear(PmiRuntime *runtime);
