// A hash table from a non-zero 64-bit word to another, for the hot paths and the shim.
#pragma once

#include "base/hash.h"

typedef struct {
    uint64_t key;
    uint64_t value;
} WordPair;

typedef struct {
    WordPair *pairs; // a key of 0 marks a free place
    size_t capacity;
    size_t count;
} WordMap;

static inline WordPair *word_map_place(const WordMap *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t index = hash_mix(0, key) & mask;
    while (map->pairs[index].key != key && map->pairs[index].key != 0) {
        index = (index + 1) & mask;
    }
    return &map->pairs[index];
}

// 0 where the key is absent.
static inline uint64_t word_map_get(const WordMap *map, uint64_t key)
{
    return map->count ? word_map_place(map, key)->value : 0;
}

// GCC drops a call that only prefetches, unless it has been inlined first.
__attribute__((always_inline)) static inline void word_map_prefetch(const WordMap *map, uint64_t key)
{
    size_t index = hash_mix(0, key) & (map->capacity - 1);
    __builtin_prefetch((const void *)((uintptr_t)map->pairs + index * sizeof *map->pairs));
}

void word_map_grow(WordMap *map);

// The key's value, added as 0 where it is absent. The pointer holds until the next addition.
static inline uint64_t *word_map_slot(WordMap *map, uint64_t key)
{
    if (map->count * 2 >= map->capacity) {
        word_map_grow(map);
    }
    WordPair *pair = word_map_place(map, key);
    map->count += pair->key == 0;
    pair->key = key;
    return &pair->value;
}

void word_map_clear(WordMap *map);
void word_map_free(WordMap *map);
