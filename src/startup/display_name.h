// The display name by which the runtime's player loads a module.
#pragma once

#include "startup/profile.h"

// Whether module->display_name is well formed, and has the module's simple name and version. .NET 9 and 10
// end the process where their player cannot parse one.
bool display_name_is_valid(const StartupModule *module);

// The runtime writes and reads display names as ASCII. For any other simple name, its recorder writes a
// garbled display name, and its player cannot load the module.
static inline bool display_name_is_supported(const StartupModule *module)
{
    return g_str_is_ascii(module->name);
}
