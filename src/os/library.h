// Shared libraries. None is ever unloaded.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
    BUILD_ID_TEXT_SIZE = 129
};

void *library_open(const char *path, Error *error);

// An instance with its own globals, even where the same file is loaded already.
void *library_open_copy(const char *path, Error *error);

// In the program and what it was linked with, where `library` is NULL.
void *library_symbol(void *library, const char *name);
bool library_is_loaded(const char *file_name);

// Whether the bytes are among the program's own constants or code.
bool library_program_holds(const void *bytes, size_t size);

// In lower-case hex; empty where the library has none.
void library_build_id(void *library, char text[BUILD_ID_TEXT_SIZE]);

// A hash of the file's content.
bool library_hash(const char *path, uint64_t *hash, Error *error);
