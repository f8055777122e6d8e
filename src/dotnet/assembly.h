// What an assembly holds. Types and methods are known by their rows.
#pragma once

#include "dotnet/metadata.h"
#include "dotnet/module_build.h"

#include <glib.h>

typedef struct {
    char *path;
    const char *name;
    ModuleBuild build;
    Metadata metadata;
    GBytes *file;
    GHashTable *type_rows; // by name, filled on first use
} Assembly;

// Each gives NULL where there is no readable assembly.
Assembly *assembly_parse(GBytes *file);
Assembly *assembly_open(const char *path);
Assembly *assembly_open_in(const char *folder, const char *name);

void assembly_free(Assembly *assembly);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assembly, assembly_free)

// Free it with g_free.
char *assembly_display_name(const Assembly *assembly);

// Whether it has code that the runtime runs before anything else in it is used.
bool assembly_has_initialiser(const Assembly *assembly);

// The name of an assembly that it refers to; "" after the last row.
const char *assembly_reference_name(const Assembly *assembly, uint32_t row);

bool assembly_has_method(const Assembly *assembly, uint32_t method);
bool assembly_method_has_body(const Assembly *assembly, uint32_t method);
bool assembly_method_is_never_tiered(const Assembly *assembly, uint32_t method);
const char *assembly_method_name(const Assembly *assembly, uint32_t method);
uint32_t assembly_method_owner(const Assembly *assembly, uint32_t method);
uint32_t assembly_method_arity(const Assembly *assembly, uint32_t method);

bool assembly_has_type(const Assembly *assembly, uint32_t type);
bool assembly_type_is_value(const Assembly *assembly, uint32_t type);
uint32_t assembly_type_arity(const Assembly *assembly, uint32_t type);

// Names are spelt "Namespace.Outer`1+Inner". Where there is no such type, the row is 0.
void assembly_append_type_name(const Assembly *assembly, uint32_t type, GString *text);
uint32_t assembly_find_type(Assembly *assembly, const char *name);
