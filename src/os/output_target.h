// What the path of an output refers to: an inherited descriptor, a device or FIFO, or a file to replace.
#pragma once

#include "base/error.h"

#include <glib.h>
#include <sys/stat.h>

typedef struct {
    char *path;     // with the symbolic links of its last component resolved; the file need not exist
    int descriptor; // the inherited descriptor that the path names, or -1
    bool is_stream; // written in place, never replaced
    bool exists;
    struct stat status; // valid if `exists`
} OutputTarget;

// /dev/stdout, /dev/fd/N and /proc/self/fd/N name descriptors, and so does the path of the file that standard
// output or standard error is redirected to. On failure, sets errno and returns false.
bool output_target_resolve(OutputTarget *target, const char *path);

// Returns a new descriptor for a target that `is_stream`, or -1 with errno set. It blocks until a FIFO has a
// reader.
int output_target_open_stream(const OutputTarget *target);

// If `target` is the pipe or file of standard output, redirects standard output to standard error, for this
// process and its children. Paths that named standard output still resolve to the original.
void output_target_reserve_stdout(const OutputTarget *target);

void output_target_clear(OutputTarget *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OutputTarget, output_target_clear)
