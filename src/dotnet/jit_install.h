// Keeping a copy of a JIT under a tag.
#pragma once

#include "base/error.h"

// `name` is what jits_resolve takes; of a folder, every JIT is kept. A NULL tag means the version where
// `name` is one, else a tag made from the build id. Returns the tag; free it with g_free.
char *jit_install(const char *name, const char *tag, bool replace, Error *error);
