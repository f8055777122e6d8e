#include "shim/marks.h"

#include "iface/codec.h"

enum {
    INLINING_FLAGS = METHOD_FORCE_INLINE | METHOD_DONT_INLINE,
};

// How CORINFO_CALL_INFO starts.
typedef struct {
    uint64_t method;
    uint32_t method_flags;
} CallInfoStart;

static bool is_shown_marked(Marks *marks, uint64_t method)
{
    return marks->shown && handle_set_has(&marks->shown->methods, method);
}

static bool apply_to_flags(Marks *marks, JitInfo *runtime, const Interface *interface, uint64_t method,
                           uint32_t *flags)
{
    if (!marks->kept_from_runtime) {
        return (*flags & METHOD_DONT_INLINE) && handle_set_has(&marks->methods, method);
    }
    if (handle_set_has(&marks->methods, method)) {
        *flags = (*flags & ~(uint32_t)INLINING_FLAGS) | METHOD_DONT_INLINE;
        return true;
    }
    if ((*flags & METHOD_DONT_INLINE) && is_shown_marked(marks, method)) {
        uint64_t unmarked =
            jit_info_call(runtime, interface->known.getMethodAttribs->slot, (Frame){0, method});
        *flags = (*flags & ~(uint32_t)INLINING_FLAGS) | (unmarked & INLINING_FLAGS);
    }
    return false;
}

uint64_t marks_apply(Marks *marks, JitInfo *runtime, const Interface *interface, KnownCall call, Frame frame)
{
    if (call == KNOWN_getMethodAttribs) {
        uint32_t flags = (uint32_t)frame[0];
        bool shows = apply_to_flags(marks, runtime, interface, frame[1], &flags);
        frame[0] = flags;
        return shows ? frame[1] : 0;
    }
    if (call == KNOWN_getCallInfo) {
        CallInfoStart *info = frame_pointer(frame[5]);
        return apply_to_flags(marks, runtime, interface, info->method, &info->method_flags) ? info->method
                                                                                            : 0;
    }
    bool is_never = (int32_t)frame[0] == INLINE_NEVER;
    if ((is_never || marks->kept_from_runtime) && handle_set_has(&marks->methods, frame[2])) {
        frame[0] = (uint32_t)INLINE_NEVER;
        return frame[2];
    }
    if (is_never && is_shown_marked(marks, frame[2])) {
        frame[0] = jit_info_call(runtime, interface->known.canInline->slot, frame);
    }
    return 0;
}
