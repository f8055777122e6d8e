// Finding JIT libraries: the one that the user names, or all that this machine has.
#pragma once

#include "base/error.h"

#include <glib.h>

// The JIT that a runtime loads. Crossgen2's are named like libclrjit_universal_arm64_x64.so.
#define JIT_LIBRARY "libclrjit.so"

typedef enum {
    JIT_FROM_RUNTIME,      // an installed runtime
    JIT_FROM_TAG,          // `jitdeck jits install`
    JIT_FROM_RUNTIME_PACK, // NuGet's cache
    JIT_FROM_CROSSGEN,     // NuGet's cache
} JitOrigin;

typedef struct {
    JitOrigin origin;
    char *path;
    const char *library; // the file name in `path`
    char *version;       // of .NET; NULL where unknown
    char *tag;           // NULL for the other origins
    char *build_id;      // lower-case hex; NULL where the library has none
} JitFile;

// Every JitFile on this machine, in the order of JitOrigin and then the newest first. It starts no program
// and loads no library. Free it with g_ptr_array_unref.
GPtrArray *jits_list(void);

// The absolute path of the JIT that `name` stands for: a library, a folder, a tag, a .NET version (fetched
// where needed), or "10" or "10.0" for the newest such version on this machine. `library` is the file name
// to look for, NULL meaning JIT_LIBRARY. Free the result with g_free.
char *jits_resolve(const char *name, const char *library, Error *error);

// Whether a file name is that of a JIT library, for any target.
bool jits_is_library_name(const char *name);
