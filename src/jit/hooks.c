#include "jit/hooks.h"

// A printer takes a handle, a buffer, its size, and where to put the size that the whole string needs.
uint64_t hook_print_whole(JitInfo *runtime, size_t slot, uint64_t handle, Arena *arena)
{
    size_t needed = 128;
    for (size_t size = 0; size < needed;) {
        size = needed;
        char *text = arena_take(arena, size);
        *text = 0;
        jit_info_call(runtime, slot, (Frame){0, handle, (uintptr_t)text, size, (uintptr_t)&needed});
        if (needed <= size) {
            return (uintptr_t)text;
        }
    }
    return 0;
}

void hook_deliver_print(Frame frame)
{
    const char *text = frame[0] ? frame_pointer(frame[0]) : "";
    size_t length = strlen(text);
    char *buffer = frame_pointer(frame[2]);
    frame[0] = 0;
    if (buffer && frame[3] > 0) {
        frame[0] = length < frame[3] ? length : frame[3] - 1;
        memcpy(buffer, text, frame[0]);
        buffer[frame[0]] = 0;
    }
    if (frame[4]) {
        *(size_t *)frame_pointer(frame[4]) = length + 1;
    }
}

// One slot for each pointer-sized word of the target.
uint64_t hook_count_gc_slots(JitInfo *runtime, const Interface *interface, uint64_t cls, uint32_t machine)
{
    const Frame question = {0, cls};
    bool is_value_class = (uint8_t)jit_info_call(runtime, interface->known.isValueClass->slot, question);
    const Call *measure = is_value_class ? interface->known.getClassSize : interface->known.getHeapClassSize;
    size_t pointer_size = machine_pointer_size(machine);
    return align_up((uint32_t)jit_info_call(runtime, measure->slot, question), pointer_size) / pointer_size;
}
