// Memory that is freed all at once. What it hands out is 8-byte aligned and never moves.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    uint8_t *next;
    size_t left;
    ArenaBlock *used;
    ArenaBlock *spare;
} Arena;

void arena_add_block(Arena *arena, size_t size);

// Makes the next `size` bytes come from a block of just that size. For arenas that are many and small.
void arena_reserve_exact(Arena *arena, size_t size);

// What arena_take would give, which may be written before it is taken. It stays valid even if it is not.
static inline void *arena_peek(Arena *arena, size_t size)
{
    if (align_up(size, 8) >= arena->left) {
        arena_add_block(arena, align_up(size, 8) + 8);
    }
    return arena->next;
}

static inline void *arena_take(Arena *arena, size_t size)
{
    void *memory = arena_peek(arena, size);
    size = align_up(size, 8);
    arena->next += size;
    arena->left -= size;
    return memory;
}

static inline void *arena_zeroed(Arena *arena, size_t size)
{
    return memset(arena_take(arena, size), 0, size);
}

// The copy is followed by a 0, so a piece of text becomes a string.
void *arena_copy(Arena *arena, const void *data, size_t size);

// Frees everything, and keeps the ordinary blocks for reuse.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
