// Allocation for the code that runs inside users' processes, where there is no GLib.
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline void *memory_checked(void *memory)
{
    if (!memory) {
        abort();
    }
    return memory;
}

static inline void *memory_zeroed(size_t count, size_t size)
{
    return memory_checked(calloc(count ? count : 1, size));
}

static inline void *memory_resize(void *memory, size_t count, size_t size)
{
    return memory_checked(reallocarray(memory, count ? count : 1, size));
}

static inline char *memory_copy_text(const char *text)
{
    return memory_checked(strdup(text));
}

// `alignment` is a power of two.
static inline size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

// A growable array: VECTOR(int) numbers = {0}; VECTOR_PUSH(&numbers, 7); free(numbers.items);
#define VECTOR(type)                                                                                         \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                                        \
        size_t count;                                                                                        \
        size_t capacity;                                                                                     \
    }

#define VECTOR_RESERVE(vector, more)                                                                         \
    ((vector)->count + (more) > (vector)->capacity                                                           \
         ? (void)((vector)->capacity = ((vector)->count + (more)) * 2 + 8,                                   \
                  (vector)->items =                                                                          \
                      memory_resize((vector)->items, (vector)->capacity, sizeof *(vector)->items))           \
         : (void)0)

#define VECTOR_PUSH(vector, ...)                                                                             \
    (VECTOR_RESERVE(vector, 1), (void)((vector)->items[(vector)->count++] = (__VA_ARGS__)))
