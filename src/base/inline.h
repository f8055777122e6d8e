// For code that the compiler is to specialise: where its arguments are constants, most of it folds away.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// With sanitizers it would take minutes to compile, and under -Og it cannot be done.
#if defined(__OPTIMIZE__) && !defined(JITDECK_UNFOLDED)
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#else
#define ALWAYS_INLINE static inline
#endif

// For what such code seldom calls, so that it stays out of the way.
#define SELDOM __attribute__((cold, noinline))

enum {
    CACHE_LINE_SIZE = 64
};

// `condition ? yes : no`, for where that cannot be predicted. A compiler would make a branch of it.
ALWAYS_INLINE uint64_t pick(bool condition, uint64_t yes, uint64_t no)
{
    return no ^ ((yes ^ no) & (0 - (uint64_t)condition));
}
