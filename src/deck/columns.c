#include "deck/columns.h"

enum {
    MAX_COLUMNS = 1 << 16
};

void column_writer_grow(ColumnWriter *writer, size_t count)
{
    writer->columns = memory_resize(writer->columns, count, sizeof *writer->columns);
    memset(writer->columns + writer->count, 0, (count - writer->count) * sizeof *writer->columns);
    writer->count = count;
}

// The directory comes first: for each column that is not empty, how many were skipped before it and its size;
// then two zeros.
bool column_writer_pack(ColumnWriter *writer, Payload *payload, Error *error)
{
    Buffer directory = {0};
    Bytes *pieces = memory_zeroed(writer->count + 1, sizeof *pieces);
    size_t piece_count = 1;
    for (size_t number = 0, next = 0; number < writer->count; number++) {
        Buffer *content = &writer->columns[number];
        if (content->size > 0) {
            buffer_put_number(&directory, number - next);
            buffer_put_number(&directory, content->size);
            next = number + 1;
            pieces[piece_count++] = buffer_bytes(content);
            content->size = 0;
        }
    }
    buffer_put(&directory, "\0", 2);
    pieces[0] = buffer_bytes(&directory);
    bool packed = payload_pack(payload, pieces, piece_count, error);
    free(pieces);
    buffer_free(&directory);
    return packed;
}

void column_writer_free(ColumnWriter *writer)
{
    for (size_t number = 0; number < writer->count; number++) {
        buffer_free(&writer->columns[number]);
    }
    free(writer->columns);
}

void column_reader_widen(ColumnReader *reader, size_t count)
{
    while (reader->columns.count < count) {
        VECTOR_PUSH(&reader->columns, cursor_over((Bytes){reader->unpacked.data, 0}));
    }
}

bool column_reader_open(ColumnReader *reader, const Payload *payload, Error *error)
{
    reader->columns.count = 0;
    if (!payload_unpack(payload, &reader->unpacked, error)) {
        return false;
    }
    Cursor directory = cursor_over(buffer_bytes(&reader->unpacked));
    Cursor data = directory;
    do {
        cursor_number(&data);
    } while (cursor_number(&data) > 0);
    while (!data.failed) {
        size_t skipped = cursor_number_up_to(&directory, MAX_COLUMNS);
        size_t size = cursor_number(&directory);
        data.failed |= directory.failed || reader->columns.count + skipped >= MAX_COLUMNS;
        if (size == 0 || data.failed) {
            break;
        }
        column_reader_widen(reader, reader->columns.count + skipped);
        Cursor content = cursor_over(cursor_take(&data, size));
        VECTOR_PUSH(&reader->columns, content);
    }
    column_reader_widen(reader, reader->columns.count + 1);
    return (!data.failed && cursor_left(&data) == 0) ||
           FAIL(error, "damaged: a frame's columns do not add up");
}

void column_reader_skip_from(ColumnReader *reader, size_t first_column)
{
    for (size_t number = first_column; number < reader->columns.count; number++) {
        reader->columns.items[number].next = reader->columns.items[number].end;
    }
}

bool column_reader_is_spent(const ColumnReader *reader)
{
    for (size_t number = 0; number < reader->columns.count; number++) {
        if (reader->columns.items[number].failed || cursor_left(&reader->columns.items[number]) > 0) {
            return false;
        }
    }
    return true;
}

void column_reader_free(ColumnReader *reader)
{
    buffer_free(&reader->unpacked);
    free(reader->columns.items);
}

Tagged column_long_tagged(Cursor *cursor)
{
    Bytes first = cursor_take(cursor, 1);
    uint8_t byte = first.size ? *first.data : 0;
    return (Tagged){byte & 3, (byte >> 2 & 31) | (byte & 0x80 ? cursor_number(cursor) << 5 : 0)};
}
