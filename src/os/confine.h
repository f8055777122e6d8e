// Takes from a process what a JIT has no need of: the network, other programs and processes, and writing to
// files. It can still read whatever its user can.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    const int *descriptors; // stay open, with standard output and error; all others are closed
    size_t descriptor_count;
    // NULL-terminated. A file that is absent is created now. In a folder, any file may be written.
    const char *const *writable_paths;
} Confinement;

// For good. Call it with no other thread running. What is forbidden then fails with EPERM or EACCES.
bool confine_process(const Confinement *confinement, Error *error);
