// Finding the assemblies that a profile's modules stand for, as the next start would.
#pragma once

#include "dotnet/assembly.h"
#include "startup/profile.h"

typedef enum {
    MODULE_NOT_FOUND,
    MODULE_CURRENT,
    MODULE_STALE, // the assembly of that name is another build
} ModuleState;

typedef struct {
    ModuleState state;
    Assembly *assembly; // NULL where not found
    bool is_shared;     // the assembly is part of an installed framework
} FoundModule;

typedef struct {
    FoundModule *modules; // one for each of the profile's
    size_t count;
} Application;

// Where the host looks for assemblies. `folders` is NULL-terminated, or NULL.
// `host` is a `dotnet`, or NULL for every installed one.
GPtrArray *application_own_folders(char *const *folders);
GPtrArray *application_open_bundles(char *const *folders); // Bundle *: the single-file applications there
GPtrArray *application_framework_folders(const char *host, unsigned major);

// Looks in `folders`, in the single-file applications there, and in the shared frameworks of every installed
// .NET.
Application *application_in_folders(const StartupProfile *profile, char *const *folders);

// The same for `dotnet APP.dll` or an application's own executable. NULL for any other command, and for
// a compressed single-file application, which would take too long to read before a start.
Application *application_of_command(const StartupProfile *profile, char *const *command);

void application_free(Application *application);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Application, application_free)

size_t application_count(const Application *application, ModuleState state);

// The module's assembly where it is current, else NULL.
const Assembly *application_assembly(const Application *application, size_t module);
