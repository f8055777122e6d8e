// Leaving the JIT from inside a call, as an exception from the runtime does: its destructors and handlers
// run.
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <unwind.h>

typedef struct Trap Trap;

struct Trap {
    Trap *outer;
    int kind; // the caller's own
    // Private.
    jmp_buf resume;
    const void *frame;
    struct _Unwind_Exception exception;
};

// Runs the function with `trap` as *innermost. False where it was left through trap_escape.
bool trap_run(Trap *trap, Trap **innermost, void (*function)(void *), void *argument);

// The trap need not be the innermost.
_Noreturn void trap_escape(Trap *trap);
