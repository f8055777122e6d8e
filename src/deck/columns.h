// A segment's frames hold their data by column, since like values compress better side by side.
#pragma once

#include "base/inline.h"
#include "deck/format.h"

typedef struct {
    Buffer *columns;
    size_t count;
} ColumnWriter;

void column_writer_grow(ColumnWriter *writer, size_t count);

// The pointer holds until a higher column is asked for.
static inline Buffer *column(ColumnWriter *writer, size_t number)
{
    if (number >= writer->count) {
        column_writer_grow(writer, number + 1);
    }
    return &writer->columns[number];
}

// Empties the columns into the payload.
bool column_writer_pack(ColumnWriter *writer, Payload *payload, Error *error);
void column_writer_free(ColumnWriter *writer);

typedef struct {
    Buffer unpacked;
    VECTOR(Cursor) columns; // the last one is empty, and stands for all that are absent
} ColumnReader;

bool column_reader_open(ColumnReader *reader, const Payload *payload, Error *error);

// Afterwards each of that many columns has a cursor of its own.
void column_reader_widen(ColumnReader *reader, size_t count);

static inline Cursor *column_cursor(const ColumnReader *reader, size_t number)
{
    return &reader->columns.items[number < reader->columns.count ? number : reader->columns.count - 1];
}

// Skips the columns from `first_column` on, which later releases may have added.
void column_reader_skip_from(ColumnReader *reader, size_t first_column);

// Whether every column has been read to its end and no further.
bool column_reader_is_spent(const ColumnReader *reader);
void column_reader_free(ColumnReader *reader);

// A number with a tag from 0 to 3, in one byte where it is below 32.
static inline void put_tagged(Buffer *buffer, unsigned tag, uint64_t number)
{
    *buffer_reserve(buffer, 1) = (uint8_t)(tag | (number & 31) << 2 | (number > 31 ? 0x80 : 0));
    buffer->size++;
    if (number > 31) {
        buffer_put_number(buffer, number >> 5);
    }
}

typedef struct {
    unsigned tag;
    uint64_t value;
} Tagged;

// The number that starts at a ColumnReader's cursor, past whose end 8 bytes can be read. One of a single byte
// is common; any other length cannot be predicted, and so takes no branch.
ALWAYS_INLINE bool column_take_short(Cursor *cursor, uint64_t *number)
{
    uint64_t bytes;
    memcpy(&bytes, cursor->next, sizeof bytes);
    if (!(bytes & 0x80) && cursor->next < cursor->end) {
        cursor->next++;
        *number = bytes & 0x7f;
        return true;
    }
    uint64_t last_bytes = ~bytes & 0x8080808080808080U;
    size_t length = last_bytes ? (size_t)__builtin_ctzll(last_bytes) / 8 + 1 : SIZE_MAX;
    if (__builtin_expect(length > cursor_left(cursor), false)) {
        return false;
    }
    cursor->next += length;
    bytes &= last_bytes ^ (last_bytes - 1);
    bytes = (bytes & 0x007f007f007f007fU) | (bytes & 0x7f007f007f007f00U) >> 1;
    bytes = (bytes & 0x00003fff00003fffU) | (bytes & 0x3fff00003fff0000U) >> 2;
    *number = (bytes & 0x0fffffffU) | (bytes >> 32) << 28;
    return true;
}

ALWAYS_INLINE uint64_t column_number(Cursor *cursor)
{
    uint64_t number;
    return column_take_short(cursor, &number) ? number : cursor_long_number(cursor);
}

Tagged column_long_tagged(Cursor *cursor);

ALWAYS_INLINE Tagged column_tagged(Cursor *cursor)
{
    // There are more columns than a processor follows by itself.
    __builtin_prefetch((const void *)((uintptr_t)cursor->next + CACHE_LINE_SIZE));
    uint64_t number;
    return column_take_short(cursor, &number) ? (Tagged){number & 3, number >> 2}
                                              : column_long_tagged(cursor);
}
