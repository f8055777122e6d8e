// The .NET installations on this machine, found without starting dotnet.
#pragma once

#include "base/error.h"

#include <glib.h>

typedef struct {
    char *version; // "10.0.12"
    char *folder;  // ROOT/shared/Microsoft.NETCore.App/VERSION
    char *host;    // ROOT/dotnet
} Runtime;

// .NET's names for this machine: "x64" or "arm64", and "linux-x64" or "linux-musl-arm64".
const char *runtimes_host_architecture(void);
const char *runtimes_host_rid(void);

// The `dotnet` in PATH, else under DOTNET_ROOT, else in a standard place. Free it with g_free.
char *runtimes_find_host(Error *error);

// Every Runtime of every installation, the newest first. Free it with g_ptr_array_unref.
GPtrArray *runtimes_installed(void);
