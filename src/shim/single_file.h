// A single-file self-contained application has its JIT linked in, where no shim can get between the two. But
// it can load an alternative JIT, which then gets every method first. The shim is that, with a JIT library of
// the same version behind it.
#pragma once

#include "jit/objects.h"

// Whether this process is such an application.
bool single_file_is_running(void);

// The JIT library that is to do the work, or NULL, with the reason in the error.
const char *single_file_choose_jit(Error *error);

// Passes the JIT's calls on, and hides from it that it is an alternative.
typedef struct {
    Responder responder;
    JitInfo *runtime;
    const Interface *interface;
} Disguise;

Disguise single_file_disguise(JitInfo *runtime, const Interface *interface);
