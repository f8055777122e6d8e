// What the files of the preloaded library share.
#pragma once

#include "deck/control.h"
#include "deck/recorder_environment.h"

#define PRELOAD_EXPORT __attribute__((visibility("default")))

// Set before main, and constant afterwards.
typedef struct {
    RecorderPaths paths;
    Control *control; // NULL if this process is not connected to `collect`
} PreloadState;

extern PreloadState preload_state;

// dlsym(RTLD_NEXT, name): the definition that this library overrides.
void *preload_find_next_symbol(const char *name);

// Looks up the overridden functions that start programs. That is not safe after vfork, so it is done early.
void exec_wrappers_prepare(void);

// Returns the wrapper for the function `name` that starts programs, or NULL if there is none.
void *exec_wrappers_find(const char *name);
