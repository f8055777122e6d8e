// No-inline marks. When a JIT finds that a method can never be inlined, the runtime remembers that and tells
// every later compile, of any JIT. With several JITs in one process, the shim keeps each one's marks in its
// place.
#pragma once

#include "jit/no_inline.h"
#include "jit/objects.h"
#include "shim/handle_set.h"

typedef struct Marks Marks;

struct Marks {
    HandleSet methods;
    bool kept_from_runtime;
    Marks *shown; // those of the JIT whose answers this one is given, or NULL
};

// Changes an answer to what the runtime would say if it had these marks only. Returns the method whose
// no-inline flag the answer shows, or 0. `call` is one that call_shows_no_inline_flag accepts.
uint64_t marks_apply(Marks *marks, JitInfo *runtime, const Interface *interface, KnownCall call, Frame frame);
