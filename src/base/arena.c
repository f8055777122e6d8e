#include "base/arena.h"

struct ArenaBlock {
    ArenaBlock *next;
    size_t size;
    uint8_t data[];
};

enum {
    BLOCK_SIZE = 96 * 1024,
};

static ArenaBlock *new_block(size_t size)
{
    ArenaBlock *block = memory_checked(malloc(sizeof *block + size));
    block->size = size;
    return block;
}

static void use_block(Arena *arena, ArenaBlock *block)
{
    block->next = arena->used;
    arena->used = block;
    arena->next = block->data;
    arena->left = block->size;
}

void arena_add_block(Arena *arena, size_t size)
{
    ArenaBlock *block = arena->spare;
    if (block && size <= BLOCK_SIZE) {
        arena->spare = block->next;
    } else {
        block = new_block(size > BLOCK_SIZE ? size : BLOCK_SIZE);
    }
    use_block(arena, block);
}

void arena_reserve_exact(Arena *arena, size_t size)
{
    use_block(arena, new_block(size));
}

void *arena_copy(Arena *arena, const void *data, size_t size)
{
    uint8_t *copy = arena_take(arena, size + 1);
    if (size > 0) {
        memcpy(copy, data, size);
    }
    copy[size] = 0;
    return copy;
}

void arena_reset(Arena *arena)
{
    while (arena->used) {
        ArenaBlock *block = arena->used;
        arena->used = block->next;
        if (block->size == BLOCK_SIZE) {
            block->next = arena->spare;
            arena->spare = block;
        } else {
            free(block);
        }
    }
    arena->next = NULL;
    arena->left = 0;
}

void arena_free(Arena *arena)
{
    arena_reset(arena);
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->next;
        free(block);
    }
}
