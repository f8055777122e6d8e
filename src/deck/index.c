#include "deck/index.h"

#include "deck/interface_cache.h"
#include "deck/optional_field.h"

#include <xxhash.h>

enum {
    INDEX_FIELD_LOSS_CAUSES = 1,
    INDEX_FIELD_SESSION_OFFSETS,
};

static void write_session_offsets(const Index *index, Buffer *bytes)
{
    Buffer offsets = {0};
    bool has_offset = false;
    for (size_t i = 0; i < index->sessions.count; i++) {
        buffer_put_number(&offsets, index->sessions.items[i].assemblies_frame_offset);
        has_offset |= index->sessions.items[i].assemblies_frame_offset != 0;
    }
    if (has_offset) {
        optional_field_write(
            bytes, (OptionalField){.tag = INDEX_FIELD_SESSION_OFFSETS, .value = buffer_bytes(&offsets)});
    }
    buffer_free(&offsets);
}

static bool read_session_offsets(Deck *deck, Bytes value)
{
    Cursor offsets = cursor_over(value);
    for (size_t i = 0; i < deck->sessions.count; i++) {
        deck->sessions.items[i].assemblies_frame_offset = cursor_number_up_to(&offsets, deck->index_offset);
    }
    return !offsets.failed;
}

void index_write(const Index *index, Buffer *bytes)
{
    buffer_put_number(bytes, index->lost_contexts);
    buffer_put_number(bytes, index->descriptions.count);
    for (size_t i = 0; i < index->descriptions.count; i++) {
        buffer_put_text(bytes, index->descriptions.items[i]);
    }
    buffer_put_number(bytes, index->sessions.count);
    for (size_t i = 0; i < index->sessions.count; i++) {
        buffer_put_number(bytes, index->sessions.items[i].description);
        buffer_put_bytes(bytes, index->sessions.items[i].bytes);
    }
    buffer_put_number(bytes, index->segments.count);
    for (size_t i = 0; i < index->segments.count; i++) {
        const Segment *segment = &index->segments.items[i];
        buffer_put_number(bytes, segment->session);
        buffer_put_number(bytes, segment->count);
        buffer_put_number(bytes, segment->offset);
        for (size_t frame = 0; frame < SEGMENT_FRAME_COUNT; frame++) {
            buffer_put_number(bytes, segment->frame_sizes[frame]);
        }
    }
    if (index->loss_causes.size > 0) {
        optional_field_write(bytes, (OptionalField){.tag = INDEX_FIELD_LOSS_CAUSES,
                                                    .value = buffer_bytes(&index->loss_causes)});
    }
    write_session_offsets(index, bytes);
}

Interface *index_parse_description(const Deck *deck, const char *text, Error *error)
{
    size_t op_count = 0;
    for (size_t i = 0; i < deck->interfaces.count; i++) {
        const Interface *interface = deck->interfaces.items[i];
        for (size_t call = 0; interface && call < interface->call_count; call++) {
            op_count += interface->calls[call].op_count;
        }
    }
    if (op_count > DECK_MAX_DESCRIBED_OPS) {
        error_set(error, STATUS_BAD_INPUT, "past the limit of %d fields in all versions",
                  DECK_MAX_DESCRIBED_OPS);
        return NULL;
    }
    return interface_cache_acquire(text, error);
}

static bool read_descriptions(Deck *deck, Cursor *cursor, Error *error)
{
    for (size_t left = cursor_number_up_to(cursor, DECK_MAX_DESCRIPTIONS); left > 0 && !cursor->failed;
         left--) {
        Interface *interface = index_parse_description(deck, cursor_text(cursor), error);
        if (!interface) {
            error_prefix(error, "its description of the interface");
            return false;
        }
        VECTOR_PUSH(&deck->interfaces, interface);
    }
    return true;
}

static void read_sessions(Deck *deck, Cursor *cursor)
{
    for (size_t left = cursor_number_up_to(cursor, DECK_MAX_SESSIONS); left > 0 && !cursor->failed; left--) {
        size_t description = cursor_number(cursor);
        Cursor stored = cursor_over(cursor_bytes(cursor));
        Session session = {0};
        session_read(&session, &stored, &deck->arena);
        cursor->failed |= stored.failed || description >= deck->interfaces.count;
        session.interface = cursor->failed ? NULL : deck->interfaces.items[description];
        VECTOR_PUSH(&deck->sessions, session);
    }
}

static void read_segments(Deck *deck, Cursor *cursor)
{
    // Segments do not overlap, so their number is bounded by the size of the file.
    uint64_t end = sizeof(DeckHeader);
    for (size_t left = cursor_number(cursor); left > 0 && !cursor->failed; left--) {
        Segment segment = {.first = deck->context_count + 1};
        segment.session = (uint32_t)cursor_number_up_to(cursor, DECK_MAX_SESSIONS);
        segment.count = (uint32_t)cursor_number_up_to(cursor, DECK_MAX_SEGMENT_CONTEXTS);
        segment.offset = cursor_number_up_to(cursor, deck->index_offset);
        cursor->failed |= segment.offset < end;
        end = segment.offset;
        for (size_t frame = 0; frame < SEGMENT_FRAME_COUNT; frame++) {
            segment.frame_sizes[frame] = (uint32_t)cursor_number_up_to(cursor, UINT32_MAX);
            end += segment.frame_sizes[frame];
        }
        deck->context_count += segment.count;
        cursor->failed |= segment.session >= deck->sessions.count || segment.count == 0 ||
                          end > deck->index_offset || end < segment.offset + 2 * sizeof(FrameHeader) ||
                          deck->context_count > DECK_MAX_CONTEXTS;
        VECTOR_PUSH(&deck->segments, segment);
    }
}

bool index_read(Deck *deck, Error *error)
{
    Cursor cursor = cursor_over(buffer_bytes(&deck->index));
    deck->lost_contexts = cursor_number_up_to(&cursor, 1);
    if (!read_descriptions(deck, &cursor, error)) {
        return false;
    }
    // The deck points into a copy of the rest, so that the index, which is mostly descriptions, can be freed.
    enum {
        SETTING_POINTER_BYTES = 512 // for session_read; the arena grows if that is too little
    };
    Bytes rest = cursor_take(&cursor, cursor_left(&cursor));
    arena_reserve_exact(&deck->arena, rest.size + SETTING_POINTER_BYTES);
    cursor.next = arena_copy(&deck->arena, rest.data, rest.size);
    cursor.end = cursor.next + rest.size;
    deck->index_hash = XXH3_64bits(deck->index.data, deck->index.size);
    read_sessions(deck, &cursor);
    read_segments(deck, &cursor);
    for (OptionalField field; optional_field_read(&cursor, &field);) {
        if (field.tag == INDEX_FIELD_LOSS_CAUSES && field.value.size > 0) {
            deck->loss_causes = field.value;
            cursor.failed |=
                field.value.size > DECK_MAX_LOSS_CAUSES_SIZE || field.value.data[field.value.size - 1] != 0;
        } else if (field.tag == INDEX_FIELD_SESSION_OFFSETS) {
            cursor.failed |= !read_session_offsets(deck, field.value);
        }
    }
    return !cursor.failed || FAIL(error, "damaged: its index is malformed or past a limit");
}
