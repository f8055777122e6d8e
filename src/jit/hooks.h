// What irregular questions need around the codec, in both directions.
#pragma once

#include "iface/codec.h"
#include "jit/objects.h"

// For the functions below.
uint64_t hook_print_whole(JitInfo *runtime, size_t slot, uint64_t handle, Arena *arena);
uint64_t hook_count_gc_slots(JitInfo *runtime, const Interface *interface, uint64_t cls, uint32_t machine);
void hook_deliver_print(Frame frame);

// Puts the question to `runtime`, which may throw. What the frame then points to lasts as long as the arena.
ALWAYS_INLINE void hook_forward(JitInfo *runtime, const Interface *interface, const Call *call, Frame frame,
                                uint32_t machine, Arena *arena)
{
    if (call->hook == HOOK_PRINT) {
        frame[0] = hook_print_whole(runtime, interface->slot_of[call->id], frame[1], arena);
        return;
    }
    if (call->hook == HOOK_GC_LAYOUT) {
        frame[3] = hook_count_gc_slots(runtime, interface, frame[1], machine);
    }
    codec_clear_answer(call, frame);
    frame[0] = jit_info_call(runtime, interface->slot_of[call->id], frame);
}

// Before an entry is decoded into the JIT's frame.
ALWAYS_INLINE void hook_before_decoding(const Call *call, Frame frame)
{
    // The JIT sized its buffer from recorded answers too.
    if (call->hook == HOOK_GC_LAYOUT) {
        frame[3] = UINT32_MAX;
    }
}

// Turns the frame's answer into what the JIT expects.
ALWAYS_INLINE void hook_deliver(const Call *call, Frame frame)
{
    if (call->hook == HOOK_PRINT) {
        hook_deliver_print(frame);
    }
}
