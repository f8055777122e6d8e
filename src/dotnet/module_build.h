// Telling one build of an assembly from another.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CORE_LIBRARY_NAME "System.Private.CoreLib"
#define CORE_LIBRARY CORE_LIBRARY_NAME ".dll"

enum {
    MVID_SIZE = 16
};

// The runtime's Multicore JIT player wants all of it to match.
typedef struct {
    uint16_t version[4];
    uint32_t flags; // the assembly's
    uint8_t mvid[MVID_SIZE];
} ModuleBuild;

bool module_builds_equal(const ModuleBuild *left, const ModuleBuild *right);

// "1.2.3.4", and the MVID as .NET prints a Guid. Free each with g_free.
char *module_version_text(const ModuleBuild *build);
char *module_mvid_text(const ModuleBuild *build);
