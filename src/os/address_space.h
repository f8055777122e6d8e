// What is mapped in this process.
#pragma once

#include "base/buffer.h"

// False also for addresses below 4 GiB, which are more likely to be plain numbers.
bool address_is_mapped(uint64_t address);

// For each mapped .dll and .exe file, appends its stamp in 8 bytes, then its path with a final 0.
void address_space_list_assemblies(Buffer *list);

// Tells one build of an assembly from another, wherever it is copied. 0 where the file cannot be read.
uint64_t assembly_file_stamp(const char *path);
