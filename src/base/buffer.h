// Writing and reading byte strings. Numbers are LEB128 varints unless a name says otherwise.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

typedef struct {
    uint8_t *data;
    size_t size;
    size_t capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t more);
void buffer_free(Buffer *buffer);

// Room for `more` bytes at the end, which the caller fills and then adds to `size`.
static inline uint8_t *buffer_reserve(Buffer *buffer, size_t more)
{
    if (buffer->capacity - buffer->size <= more) {
        buffer_grow(buffer, more);
    }
    return buffer->data + buffer->size;
}

static inline Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){buffer->data, buffer->size};
}

static inline void buffer_put(Buffer *buffer, const void *data, size_t size)
{
    if (size > 0) {
        memcpy(buffer_reserve(buffer, size), data, size);
        buffer->size += size;
    }
}

static inline void buffer_put_number(Buffer *buffer, uint64_t number)
{
    uint8_t *next = buffer_reserve(buffer, 10);
    for (; number >= 0x80; number >>= 7) {
        *next++ = (uint8_t)(number | 0x80);
    }
    *next++ = (uint8_t)number;
    buffer->size = (size_t)(next - buffer->data);
}

static inline void buffer_put_fixed64(Buffer *buffer, uint64_t number)
{
    buffer_put(buffer, &number, sizeof number);
}

// With its final 0.
static inline void buffer_put_text(Buffer *buffer, const char *text)
{
    buffer_put(buffer, text, strlen(text) + 1);
}

// With its size first.
static inline void buffer_put_bytes(Buffer *buffer, Bytes bytes)
{
    buffer_put_number(buffer, bytes.size);
    buffer_put(buffer, bytes.data, bytes.size);
}

// Differences of either sign as small numbers.
static inline uint64_t zigzag(uint64_t difference)
{
    return (difference << 1) ^ (0 - (difference >> 63));
}

static inline uint64_t unzigzag(uint64_t number)
{
    return (number >> 1) ^ (0 - (number & 1));
}

// Reading past the end gives zeros and sets `failed`, which stays set.
typedef struct {
    const uint8_t *next;
    const uint8_t *end;
    bool failed;
} Cursor;

static inline Cursor cursor_over(Bytes bytes)
{
    return (Cursor){bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data, false};
}

static inline size_t cursor_left(const Cursor *cursor)
{
    return (size_t)(cursor->end - cursor->next);
}

uint64_t cursor_long_number(Cursor *cursor);

static inline uint64_t cursor_number(Cursor *cursor)
{
    return cursor->next < cursor->end && *cursor->next < 0x80 ? *cursor->next++ : cursor_long_number(cursor);
}

// Fails where the number is greater than `most`.
static inline uint64_t cursor_number_up_to(Cursor *cursor, uint64_t most)
{
    uint64_t number = cursor_number(cursor);
    cursor->failed |= number > most;
    return number > most ? 0 : number;
}

Bytes cursor_take(Cursor *cursor, size_t size);
Bytes cursor_bytes(Cursor *cursor);
uint64_t cursor_fixed64(Cursor *cursor);
const char *cursor_text(Cursor *cursor);
