// How the runtime's answers show a no-inline flag: CORINFO_FLG_BAD_INLINEE, which a JIT sets on a method that
// it can never inline, and which the runtime then reports to every later compile.
#pragma once

#include "base/buffer.h"
#include "base/inline.h"
#include "iface/interface.h"

// The same in every version of the interface.
enum {
    METHOD_FORCE_INLINE = 0x00010000,
    METHOD_DONT_INLINE = 0x10000000,
    INLINE_NEVER = -2, // a result of canInline
};

ALWAYS_INLINE bool call_shows_no_inline_flag(const Call *call)
{
    return call->known == KNOWN_getMethodAttribs || call->known == KNOWN_getCallInfo ||
           call->known == KNOWN_canInline;
}

// `flags` is a list of method handles as varints, as in PART_MARKS.
static inline bool flag_list_contains(Bytes flags, uint64_t method)
{
    for (Cursor cursor = cursor_over(flags); cursor_left(&cursor) > 0 && !cursor.failed;) {
        if (cursor_number(&cursor) == method) {
            return true;
        }
    }
    return false;
}
