// The environment variables that make a new process load the recorder. `collect` adds them for the command.
// The preloaded library removes them from `environ` before main, and adds them again for each program that is
// started.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SPOOL_DIRECTORY_VARIABLE "JITDECK_SPOOL"
#define PRELOAD_LIBRARY "libjitdeck-preload.so"

typedef struct {
    const char *library_path; // of PRELOAD_LIBRARY; absolute
    const char *search_path;  // from recorder_make_search_path
    const char *spool_directory;
} RecorderPaths;

// Returns a value for LD_LIBRARY_PATH under which each loader finds a PRELOAD_LIBRARY of its own ELF class.
// The 32-bit one is empty, and only keeps that loader from printing an error. Returns NULL if out of memory.
// Free it with free.
char *recorder_make_search_path(const char *library_path);

// In these three functions `environment` is NULL-terminated, and `memory` has the size that this one returns.
// The results point into both. None allocates or takes a lock, so they are safe after vfork.
size_t recorder_environment_get_size(char *const *environment, const RecorderPaths *paths);

// `is_32_bit` describes the program that gets the result.
char **recorder_environment_add(char *const *environment, const RecorderPaths *paths, bool is_32_bit,
                                void *memory);

// The inverse of recorder_environment_add.
char **recorder_environment_remove(char *const *environment, const RecorderPaths *paths, void *memory);

// Returns the value of the variable `name` if `entry`, of the form NAME=VALUE, defines it; otherwise NULL.
const char *environment_entry_get_value(const char *entry, const char *name);
