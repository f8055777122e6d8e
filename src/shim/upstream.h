// Upstream's way to use a shim: the runtime loads it by name, and the environment says the rest.
#pragma once

typedef enum {
    MODE_RECORD,
    MODE_FORWARD, // libsuperpmi-shim-simple.so
    MODE_COUNT,   // libsuperpmi-shim-counter.so
} ShimMode;

// The strings last.
typedef struct {
    ShimMode mode;
    const char *runtime_jit; // the one beside the shim, or NULL
    const char *named_jit;   // SuperPMIShimPath, or NULL
    const char *output;      // a new file in SuperPMIShimLogPath
    const char *only;        // SuperPMIShimFilter as a method pattern, or ""
} UpstreamSetup;

UpstreamSetup upstream_setup(void);
