// A loaded JIT library.
#pragma once

#include "jit/host.h"

typedef struct {
    void *library;
    void (*start_up)(JitHost *host);
    JitCompiler *(*get_compiler)(void);
    // Once started:
    JitCompiler *compiler;
    Host *host;
    char guid[GUID_TEXT_SIZE];
} Jit;

// `library` is what os/library.h made of `path`, and may be NULL where that set the error.
bool jit_bind(Jit *jit, void *library, const char *path, Error *error);

// A JIT reads its settings here, once, and only then tells its interface.
bool jit_start(Jit *jit, Host *host, const char *path, Error *error);

// Writes the GUID of the JIT-EE interface that `compiler` implements.
void jit_get_guid(JitCompiler *compiler, char guid[static GUID_TEXT_SIZE]);
