#include "jit/trap.h"

#include <stdint.h>
#include <stdlib.h>

__attribute__((noinline)) bool trap_run(Trap *trap, Trap **innermost, void (*function)(void *),
                                        void *argument)
{
    trap->outer = *innermost;
    trap->frame = __builtin_frame_address(0);
    *innermost = trap;
    if (_setjmp(trap->resume)) {
        *innermost = trap->outer;
        return false;
    }
    function(argument);
    *innermost = trap->outer;
    return true;
}

// Called for each frame before it is unwound, with the frame's stack pointer as the CFA.
static _Unwind_Reason_Code stop_at_trap(int version, _Unwind_Action actions, _Unwind_Exception_Class class_id,
                                        struct _Unwind_Exception *exception, struct _Unwind_Context *frame,
                                        void *state)
{
    (void)version, (void)class_id, (void)exception;
    Trap *trap = state;
    if ((actions & _UA_END_OF_STACK) || _Unwind_GetCFA(frame) > (uintptr_t)trap->frame) {
        _longjmp(trap->resume, 1);
    }
    return _URC_NO_REASON;
}

void trap_escape(Trap *trap)
{
    trap->exception = (struct _Unwind_Exception){.exception_class = 0x6a69746465636b00}; // "jitdeck"
    _Unwind_ForcedUnwind(&trap->exception, stop_at_trap, trap);
    abort();
}
