// Recording one compile, from the runtime's request to its record in the spool.
#pragma once

#include "deck/session.h"
#include "jit/jit.h"

// The arguments of ICorJitCompiler::compileMethod.
typedef struct {
    JitInfo *runtime;
    void *method_info;
    uint32_t flags;
    uint8_t **entry;
    uint32_t *code_size;
} Request;

// Once, before the first compile. It completes the session and starts the spool.
void compile_prepare(Session *session, const Jit *jit);

// Any thread may call it, also from inside another compile. The runtime's exceptions pass through.
uint32_t compile_and_record(const Request *request);
