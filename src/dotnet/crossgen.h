// Running crossgen2, the ReadyToRun compiler, for what it asks of its JIT. The images are thrown away.
#pragma once

#include "dotnet/module_build.h"
#include "os/command.h"

#include <glib.h>

// Each list is NULL-terminated, and anything may be NULL. All of it must outlast the Crossgen.
typedef struct {
    const char *compiler;    // a .NET version, or the path of crossgen2, of crossgen2.dll or of their folder
    const char *target;      // a runtime identifier, such as linux-arm64; NULL for this machine
    char *const *references; // folders or assemblies, which come before the assembly's own folder
    char *const *inputs;     // files or folders that will be compiled, and may lie in a framework
    char *const *arguments;  // more for crossgen2's command line
    unsigned jobs;
} CrossgenRequest;

typedef struct Crossgen Crossgen;

// The first folder of the references and inputs that holds CORE_LIBRARY, or NULL. Free it with g_free.
char *crossgen_framework_among(char *const *references, char *const *inputs);

// The framework is that one, or else the target's own. That and the compiler are fetched where needed. Lines
// for the user are added to `notes`.
Crossgen *crossgen_new(const CrossgenRequest *request, GPtrArray *notes, Error *error);
void crossgen_free(Crossgen *crossgen); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crossgen, crossgen_free)

const char *crossgen_framework(const Crossgen *crossgen);

// For Orders.library. Some builds of crossgen2 run on a JIT themselves.
const char *crossgen_library(const Crossgen *crossgen);

// As jits_resolve, for the target; NULL names the compiler's own JIT. Free the result with g_free.
char *crossgen_resolve_jit(const Crossgen *crossgen, const char *name, Error *error);

// Compiles one assembly. False only where crossgen2 could not be started. Why it failed, and which methods it
// left out, is added to `notes`.
bool crossgen_run(const Crossgen *crossgen, const char *assembly, char *const *environment, CommandEnd *end,
                  GPtrArray *notes, Error *error);
