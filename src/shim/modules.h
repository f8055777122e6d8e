// Finds the metadata of the modules that the runtime has loaded. Reading it loads no type, unlike asking the
// runtime about a signature.
#pragma once

#include "base/arena.h"
#include "dotnet/metadata.h"
#include "iface/interface.h"

// A zeroed list is empty.
typedef VECTOR(const Metadata *) ModuleList;

// Once, before any compile.
void modules_prepare(const Interface *interface);

// `type_name` is what getClassNameFromMetadata gave, which points into the module's string heap. Returns NULL
// for a module that has no image, as with Reflection.Emit. `collectible` is NULL for a class that is never
// unloaded. Otherwise a module that is new to the process is added to it, in memory from `arena`.
const Metadata *modules_find(const char *type_name, ModuleList *collectible, Arena *arena);

// For a value type's assembly and full name: returns the CorInfoType that the JIT prints for it,
// TYPE_VALUE_CLASS where it prints the name, or 0 where no module that has been found defines it.
uint8_t modules_find_value_type(const char *assembly, Bytes name);

// `argument` is an argument handle, for which getArgType gave `type`. Where it is a value type in the
// metadata of a module that has been found, modules_find_value_type knows the type from now on.
void modules_learn_argument_type(const uint8_t *argument, uint8_t type, const ModuleList *collectible);
