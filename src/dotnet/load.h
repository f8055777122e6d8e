// Reads the numbers of metadata and of profiles, at any alignment. It needs only libc.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The caller checks the bounds.
static inline uint16_t load_u16(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t load_u32(const uint8_t *at)
{
    return load_u16(at) | (uint32_t)load_u16(at + 2) << 16;
}

static inline size_t round_up_to_4(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

// ECMA-335's compressed integer. Returns its size, or 0 where it is malformed or runs past `end`.
static inline size_t load_compressed(const uint8_t *at, const uint8_t *end, uint32_t *value)
{
    if (at >= end || at[0] >= 0xe0) {
        return 0;
    }
    size_t size = at[0] < 0x80 ? 1 : at[0] < 0xc0 ? 2 : 4;
    if (size > (size_t)(end - at)) {
        return 0;
    }
    *value = at[0] & (size == 1 ? 0x7fU : 0x3fU);
    for (size_t i = 1; i < size; i++) {
        *value = *value << 8 | at[i];
    }
    return size;
}
