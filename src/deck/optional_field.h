// Tagged, length-prefixed fields at the end of a structure. A reader skips the tags that it does not know.
#pragma once

#include "base/buffer.h"

typedef struct {
    uint64_t tag;
    Bytes value;
} OptionalField;

static inline void optional_field_write(Buffer *output, OptionalField field)
{
    buffer_put_number(output, field.tag);
    buffer_put_bytes(output, field.value);
}

// Returns false at the end of `cursor`, or with `cursor->failed` set if the field is truncated.
static inline bool optional_field_read(Cursor *cursor, OptionalField *field)
{
    if (cursor_left(cursor) == 0) {
        return false;
    }
    field->tag = cursor_number(cursor);
    field->value = cursor_bytes(cursor);
    return !cursor->failed;
}
