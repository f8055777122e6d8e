// The assemblies inside a single-file application.
#pragma once

#include "dotnet/assembly.h"

typedef struct Bundle Bundle;

// NULL where `path` is not a readable single-file application.
Bundle *bundle_open(const char *path);
void bundle_free(Bundle *bundle); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

// Appends a Bundle for each single-file application in `directory`.
void bundle_open_all(const char *directory, GPtrArray *bundles);

// Whether opening some of its assemblies takes decompressing them.
bool bundle_is_compressed(const Bundle *bundle);

// NULL where it has no assembly with that simple name. The assembly's path is BUNDLE/NAME.dll.
Assembly *bundle_open_assembly(const Bundle *bundle, const char *name);
