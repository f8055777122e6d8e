// A block that throws makes its string literals only when it runs, from a token in the code, so the JIT never
// asks for their text. `compare` needs it: tokens change between builds.
#pragma once

#include "shim/recorder.h"

// Once, before any compile.
void lazy_literals_prepare(const Interface *interface);

// After result_finish, adds an entry of getStringLiteral for each such literal.
void lazy_literals_record(Recorder *recorder);
