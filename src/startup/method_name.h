// The names of a profile's methods.
#pragma once

#include "startup/application.h"

// "Class[ARGUMENTS]:Method[ARGUMENTS]", as the JIT prints it up to the parameters; free it with g_free.
// NULL where the method's own module is not current. A type from such a module is "MODULE!TOKEN".
char *method_name(const StartupProfile *profile, const Application *application, const StartupEntry *entry);
