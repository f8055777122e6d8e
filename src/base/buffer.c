#include "base/buffer.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == 8,
               "words and fixed-size numbers are copied as they lie in a 64-bit little-endian host");

void buffer_grow(Buffer *buffer, size_t more)
{
    buffer->capacity = (buffer->size + more) * 3 / 2 + 64;
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

uint64_t cursor_long_number(Cursor *cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && cursor->next < cursor->end; shift += 7) {
        uint8_t byte = *cursor->next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return number;
        }
    }
    cursor->failed = true;
    return 0;
}

Bytes cursor_take(Cursor *cursor, size_t size)
{
    if (size > cursor_left(cursor)) {
        cursor->failed = true;
        size = 0;
    }
    Bytes bytes = {cursor->next, size};
    if (size > 0) {
        cursor->next += size;
    }
    return bytes;
}

Bytes cursor_bytes(Cursor *cursor)
{
    return cursor_take(cursor, cursor_number(cursor));
}

uint64_t cursor_fixed64(Cursor *cursor)
{
    uint64_t number = 0;
    Bytes bytes = cursor_take(cursor, sizeof number);
    if (bytes.size > 0) {
        memcpy(&number, bytes.data, sizeof number);
    }
    return number;
}

const char *cursor_text(Cursor *cursor)
{
    const uint8_t *terminator = cursor_left(cursor) ? memchr(cursor->next, 0, cursor_left(cursor)) : NULL;
    if (!terminator) {
        cursor->failed = true;
        return "";
    }
    return (const char *)cursor_take(cursor, (size_t)(terminator - cursor->next) + 1).data;
}
