// NuGet packages, fetched once through the user's own dotnet and feeds, and kept in NuGet's own cache.
#pragma once

#include "base/error.h"

// The names of the official packages for this machine. Free each with g_free.
char *packages_runtime_name(void);  // Microsoft.NETCore.App.Runtime.RID
char *packages_crossgen_name(void); // Microsoft.NETCore.App.Crossgen2.RID

// The unpacked package's folder, or NULL where it has not been fetched. Free it with g_free.
char *packages_find(const char *name, const char *version);

// The same, fetching the package where needed. That takes the .NET SDK.
char *packages_fetch(const char *name, const char *version, Error *error);

// The versions that have been fetched, the newest first. NULL-terminated; free it with g_strfreev.
char **packages_versions(const char *name);

// `notify` is called before each download, which can take a while.
void packages_on_fetch(void (*notify)(const char *name, const char *version));
