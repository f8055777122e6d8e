// What a library's file tells, read without loading it. One that cannot be read, or is no ELF file, has
// neither a build id nor exports.
#pragma once

#include <stdbool.h>

// In lower-case hex, or NULL where there is none. Free it with g_free.
char *elf_file_build_id(const char *path);

bool elf_file_exports(const char *path, const char *symbol);
