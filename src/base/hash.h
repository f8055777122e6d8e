// xxHash for content, and a cheaper mix for hash tables whose hits are compared in full.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

// A place in a table that forgets, of `count` places, a power of two.
static inline size_t hash_slot(uint64_t word, size_t count)
{
    return (word * 0x9e3779b97f4a7c15U) >> (64 - __builtin_ctzll(count));
}

static inline uint64_t hash_words(uint64_t seed, const uint64_t *words, size_t count)
{
    uint64_t hash = hash_mix(0, seed + 1);
    for (size_t i = 0; i < count; i++) {
        hash = hash_mix(hash, words[i]);
    }
    return hash;
}
