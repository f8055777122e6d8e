// The ICorJitInfo that a JIT talks to in the application: it passes every call on, and keeps the answers and
// the result.
#pragma once

#include "deck/session.h"
#include "jit/result.h"
#include "shim/marks.h"

typedef struct {
    Responder responder;
    const Interface *interface;
    JitInfo *next; // answers the calls: the runtime, or a player for a variant
    bool ahead_of_time;
    bool has_instrumentation;
    volatile bool is_in_runtime; // so a signal now is not the JIT's fault
    Draft draft;
    Arena arena;
    Answers answers;
    JitInfo *runtime; // the real one
    Marks *marks;
    uint64_t root_method;             // set by recorder_add_request
    VECTOR(uint64_t) inherited_flags; // the distinct methods whose no-inline flag the compile has read
    void (*before_assert)(void);
    size_t usual_count; // of a compile's entries
    uint64_t jit_flags;
    Result result;
} Recorder;

// Once, before any compile.
void recorder_prepare(const Interface *interface);

// A zeroed recorder is ready for this.
void recorder_start(Recorder *recorder, const Session *session, JitInfo *next, JitInfo *runtime,
                    Marks *marks);

// Records what compileMethod is given.
void recorder_add_request(Recorder *recorder, void *method_info, uint32_t flags);

void recorder_free(Recorder *recorder);
