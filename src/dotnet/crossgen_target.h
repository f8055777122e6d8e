// The platforms that crossgen2 compiles for.
#pragma once

#include "deck/session.h"

typedef struct {
    const char *rid;          // as in NuGet's package names
    const char *system;       // for --targetos
    const char *architecture; // for --targetarch
    const char *jit_family;   // in the JIT's file name
    uint32_t machine;         // these two as in a Session
    uint32_t target_os;
} CrossgenTarget;

// NULL means this machine.
const CrossgenTarget *crossgen_target_find(const char *rid, Error *error);

// The first target with that architecture, whose JIT has that file name, or that an ahead-of-time session
// compiled for. NULL where there is none.
const CrossgenTarget *crossgen_target_of_architecture(const char *architecture);
const CrossgenTarget *crossgen_target_of_library(const char *library);
const CrossgenTarget *crossgen_target_of_session(const Session *session);

// Such as libclrjit_universal_arm64_x64.so. It lasts.
const char *crossgen_target_library(const CrossgenTarget *target);
