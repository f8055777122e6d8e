// What the shim exports. To the runtime it is the JIT.
#pragma once

#include "deck/control.h"
#include "jit/objects.h"

#define SHIM_EXPORT __attribute__((visibility("default")))

// See single_file.h.
#define SINGLE_FILE_SYMBOL "DotNetRuntimeInfo"
#define ALTERNATIVE_JIT_METHODS "DOTNET_AltJit"
#define ALTERNATIVE_JIT_NAME "DOTNET_AltJitName"
// No file has this name. The runtime reads it from the environment, and passes it to dlopen.
#define ALTERNATIVE_JIT_FILE "jitdeck-alternative-jit.so"

// Offers the shim the JIT that the process is about to load, or NULL where the JIT may be linked in. False
// where it is not to be recorded.
typedef bool AttachFunction(const char *spool_directory, Control *control, const char *jit_path);
SHIM_EXPORT AttachFunction jitdeck_attach;

SHIM_EXPORT void jitStartup(JitHost *host);
SHIM_EXPORT JitCompiler *getJit(void);
