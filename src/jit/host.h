// The ICorJitHost that jitdeck gives a JIT: its settings and its memory. A JIT keeps its host until the
// process ends.
#pragma once

#include "jit/objects.h"
#include "jit/settings.h"

typedef struct {
    JitHost object;
    JitHost *runtime;  // gives the memory, where there is one
    bool is_recording; // the runtime gives the settings too
    Settings settings;
    // Filled until host_end_start_up. Recording: the settings that are set. Otherwise: every name asked for,
    // as "NAME=number" or "NAME=text". NULL-terminated after that.
    VECTOR(const char *) seen;
    bool has_started;
    // Without a runtime: the JIT's arena memory.
    size_t slab_bytes;
    size_t peak_slab_bytes;
} Host;

Host *host_recording(JitHost *runtime);

// `runtime` may be NULL.
Host *host_with_settings(Settings settings, JitHost *runtime);

void host_end_start_up(Host *host);

// Fails for an option that would change nothing, since the JIT does not read it or cannot take its value.
bool host_check_options(const Host *host, const Interface *interface, Settings options, Error *error);
