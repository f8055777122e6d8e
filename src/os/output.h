// Files that appear whole or not at all: written beside their target, then renamed.
#pragma once

#include "base/error.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct Output Output;

// `mode` is 0666, or 0600 for what may hold secrets; the umask applies. A replaced file's permissions are
// never widened. A descriptor, device or FIFO (os/output_target.h) is written directly. A fatal signal
// removes every output that is still open.
Output *output_open(const char *path, mode_t mode, Error *error);

// Write errors need no checking; output_commit reports them.
FILE *output_stream(Output *output);

// Both free the output. output_discard accepts NULL.
bool output_commit(Output *output, Error *error);
void output_discard(Output *output);

// The three steps at once.
bool output_write_file(const char *path, const void *bytes, size_t size, mode_t mode, Error *error);

// Whether the two paths lead to one file.
bool output_would_replace(const char *path, const char *input);

// Whether the output would be written directly, with nothing beside it.
bool output_is_stream(const char *path);

typedef struct {
    const char *name; // for messages: "a deck"
    bool is_binary;   // it cannot share a stream with other data
    bool (*matches_file)(const char *path);
} OutputFormat;

extern const OutputFormat output_text_format;

// Fails if the output would replace a non-empty file of another format, or append binary data to a file. If a
// binary output goes to standard output, all that is printed there from now on goes to standard error.
bool output_check_format(const OutputFormat *format, const char *path, Error *error);

// For use before the work: each output passes output_check_format, can be written, and is neither an input
// nor another output. `inputs` is NULL-terminated, or NULL, and an output may be NULL.
bool output_check_paths(const OutputFormat *format, char *const *inputs, const char *const *outputs,
                        size_t output_count, Error *error);

// A text file that is written in place, so that it can be read while it grows. Close it with fclose.
FILE *output_open_log(const char *path, Error *error);
