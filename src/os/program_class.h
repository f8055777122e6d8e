// Which dynamic loader a program starts under.
#pragma once

#include <stdbool.h>

// Whether `path` is a 32-bit ELF file, or a script whose interpreter is one. Safe after vfork.
bool program_is_32_bit(const char *path);
