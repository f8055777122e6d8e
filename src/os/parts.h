// Where jitdeck's own files are, in the build folder and once installed. Free each result with g_free.
#pragma once

#include "base/error.h"

#define HELPER_ASSEMBLY "Jitdeck.Helper"

char *parts_executable(void);

// The absolute path of lib/jitdeck/NAME, or NULL where it is absent.
char *parts_find(const char *name, Error *error);
