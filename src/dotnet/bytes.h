// Appends little-endian numbers.
#pragma once

#include "dotnet/load.h"

#include <glib.h>

static inline void append_u8(GByteArray *bytes, uint32_t value)
{
    g_byte_array_append(bytes, &(uint8_t){(uint8_t)value}, 1);
}

static inline void append_u16(GByteArray *bytes, uint32_t value)
{
    g_byte_array_append(bytes, (uint8_t[]){(uint8_t)value, (uint8_t)(value >> 8)}, 2);
}

static inline void append_u32(GByteArray *bytes, uint32_t value)
{
    uint32_t stored = GUINT32_TO_LE(value);
    g_byte_array_append(bytes, (const uint8_t *)&stored, sizeof stored);
}

// Appends the data, then zeros up to the next multiple of 4 in the array.
static inline void append_padded(GByteArray *bytes, const void *data, size_t size)
{
    g_byte_array_append(bytes, data, (guint)size);
    while (bytes->len % 4 != 0) {
        append_u8(bytes, 0);
    }
}
