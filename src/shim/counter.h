// Counts the JIT's calls by name, in place of recording them.
#pragma once

#include "shim/compile.h"

// Any thread may call it. The runtime's exceptions pass through.
uint32_t compile_and_count(JitCompiler *compiler, const Request *request);

// The CSV of upstream's counter shim. Sets errno on failure.
bool counter_write(const Interface *interface, const char *path);
