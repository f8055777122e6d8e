#include "deck/writer.h"

#include "base/hash.h"
#include "deck/entry_writer.h"
#include "deck/heads.h"
#include "deck/index.h"

#include <errno.h>

// Larger segments share more answers; smaller ones are quicker to read one context from.
enum {
    SEGMENT_DECODED_SIZE = 14 << 20,
    SEGMENT_RESULT_SIZE = 6 << 20,
    SEGMENT_CONTEXTS = 1536,
    // A larger context gets a segment of its own, so that no other is dropped with it if it passes a limit.
    MAX_SHARING_CONTEXT_SIZE = 16 << 20,
};

enum {
    // Past this total, a session's list of assemblies is only in its own frame, and not in memory or the
    // index.
    MAX_INDEXED_ASSEMBLIES_SIZE = 1 << 18,
    // The rest of the index frame is for the descriptions and the segments.
    MAX_INDEXED_SESSIONS_SIZE = DECK_MAX_FRAME_SIZE / 4 * 3,
};

struct DeckWriter {
    FILE *stream;
    uint64_t offset;
    Index index;
    Arena arena;
    WordMap session_numbers; // from a hash of the description's number and the session, to its number plus 1
    size_t indexed_assemblies_size;
    size_t indexed_sessions_size;
    uint32_t context_count;
    Payload payload;
    Payload segment_payloads[SEGMENT_FRAME_COUNT];

    // The session that was set last.
    char *description;
    Buffer session;
    Buffer session_without_assemblies;
    bool session_changed;

    // The open segment.
    Segment segment;
    bool has_results;
    size_t result_size;
    ContextHead previous;
    ColumnWriter heads;
    ColumnWriter results;
    EntryWriter *entries;
};

DeckWriter *deck_writer_new(FILE *stream)
{
    DeckWriter *writer = g_new0(DeckWriter, 1);
    writer->stream = stream;
    writer->entries = entry_writer_new();
    DeckHeader header = {DECK_MAGIC, DECK_VERSION, ~(uint32_t)DECK_VERSION};
    fwrite(&header, sizeof header, 1, stream);
    writer->offset = sizeof header;
    return writer;
}

void deck_writer_free(DeckWriter *writer)
{
    if (!writer) {
        return;
    }
    free((void *)writer->index.descriptions.items);
    free(writer->index.sessions.items);
    free(writer->index.segments.items);
    buffer_free(&writer->index.loss_causes);
    arena_free(&writer->arena);
    word_map_free(&writer->session_numbers);
    for (size_t frame = 0; frame < SEGMENT_FRAME_COUNT; frame++) {
        buffer_free(&writer->segment_payloads[frame].stored);
    }
    buffer_free(&writer->session_without_assemblies);
    buffer_free(&writer->payload.stored);
    g_free(writer->description);
    buffer_free(&writer->session);
    column_writer_free(&writer->heads);
    column_writer_free(&writer->results);
    entry_writer_free(writer->entries);
    g_free(writer);
}

static bool write_frame(DeckWriter *writer, FrameType type, size_t number, uint32_t owner,
                        const Payload *payload, Error *error)
{
    Bytes stored = buffer_bytes(&payload->stored);
    FrameHeader header = {FRAME_MAGIC,      type, (uint32_t)stored.size, payload->unpacked_size,
                          (uint32_t)number, owner};
    header.checksum = frame_checksum(&header, stored);
    writer->offset += sizeof header + stored.size;
    fwrite(&header, sizeof header, 1, writer->stream);
    fwrite(stored.data, 1, stored.size, writer->stream);
    return !ferror(writer->stream) || FAIL(error, "cannot write the deck: %s", g_strerror(errno));
}

static bool write_packed(DeckWriter *writer, FrameType type, size_t number, uint32_t owner, Bytes content,
                         Error *error)
{
    return payload_pack(&writer->payload, &content, 1, error) &&
           write_frame(writer, type, number, owner, &writer->payload, error);
}

static bool write_segment_frame(DeckWriter *writer, FrameType type, const Payload *payload, Error *error)
{
    Segment *segment = &writer->segment;
    if (type == FRAME_HEADS) {
        segment->offset = writer->offset;
        segment->first = writer->context_count + 1;
    }
    segment->frame_sizes[type - FRAME_HEADS] = (uint32_t)(sizeof(FrameHeader) + payload->stored.size);
    return write_frame(writer, type, segment->first, segment->session, payload, error);
}

static void start_segment(DeckWriter *writer)
{
    writer->segment = (Segment){.session = writer->segment.session};
    writer->previous = (ContextHead){0};
    writer->result_size = 0;
}

static bool end_segment(DeckWriter *writer, Error *error)
{
    writer->context_count += writer->segment.count;
    VECTOR_PUSH(&writer->index.segments, writer->segment);
    start_segment(writer);
    return writer->context_count <= DECK_MAX_CONTEXTS ||
           FAIL(error, "a deck holds at most %d contexts", DECK_MAX_CONTEXTS);
}

// Empties all three writers, even if one fails.
static bool pack_segment(DeckWriter *writer, Error *error)
{
    Payload *payloads = writer->segment_payloads;
    bool is_packed = column_writer_pack(&writer->heads, &payloads[0], error);
    is_packed &= entry_writer_pack(writer->entries, &payloads[FRAME_ANSWERS - FRAME_HEADS], error);
    if (writer->has_results) {
        is_packed &= column_writer_pack(&writer->results, &payloads[FRAME_RESULTS - FRAME_HEADS], error);
    }
    return is_packed;
}

// `head` is that of the segment's only context, or NULL.
static bool flush_segment_of(DeckWriter *writer, const ContextHead *head, Error *error)
{
    if (writer->segment.count == 0) {
        return true;
    }
    Error cause;
    if (!pack_segment(writer, &cause)) {
        if (head) {
            deck_writer_add_loss_cause(writer, "the compile of %.500s (%s) was dropped: %s", head->name,
                                       tier_names[head->tier], cause.message);
        } else {
            deck_writer_add_loss_cause(writer, "%u compiles were dropped: %s", writer->segment.count,
                                       cause.message);
        }
        start_segment(writer);
        return true;
    }
    FrameType last = writer->has_results ? FRAME_RESULTS : FRAME_ANSWERS;
    for (FrameType type = FRAME_HEADS; type <= last; type++) {
        if (!write_segment_frame(writer, type, &writer->segment_payloads[type - FRAME_HEADS], error)) {
            return false;
        }
    }
    return end_segment(writer, error);
}

static bool flush_segment(DeckWriter *writer, Error *error)
{
    return flush_segment_of(writer, NULL, error);
}

void deck_writer_set_session(DeckWriter *writer, const Session *session)
{
    Buffer bytes = {0};
    session_write(session, &bytes);
    if (bytes.size == writer->session.size && memcmp(bytes.data, writer->session.data, bytes.size) == 0 &&
        strcmp(session->interface->text, writer->description) == 0) {
        buffer_free(&bytes);
        return;
    }
    buffer_free(&writer->session);
    g_free(writer->description);
    writer->session = bytes;
    writer->description = g_strdup(session->interface->text);
    writer->session_changed = true;
    Session without_assemblies = *session;
    without_assemblies.assemblies = (Bytes){0};
    writer->session_without_assemblies.size = 0;
    session_write(&without_assemblies, &writer->session_without_assemblies);
}

bool deck_writer_has_room_for_session(const DeckWriter *writer)
{
    return writer->index.sessions.count < DECK_MAX_SESSIONS &&
           writer->indexed_sessions_size + writer->session_without_assemblies.size <=
               MAX_INDEXED_SESSIONS_SIZE;
}

static bool store_description(DeckWriter *writer, uint32_t *number, Error *error)
{
    Index *index = &writer->index;
    for (*number = 0; *number < index->descriptions.count; ++*number) {
        if (strcmp(index->descriptions.items[*number], writer->description) == 0) {
            return true;
        }
    }
    if (*number == DECK_MAX_DESCRIPTIONS) {
        return FAIL(error, "a deck holds at most %d interface versions", DECK_MAX_DESCRIPTIONS);
    }
    size_t length = strlen(writer->description);
    const char *copy = arena_copy(&writer->arena, writer->description, length);
    VECTOR_PUSH(&index->descriptions, copy);
    return write_packed(writer, FRAME_DESCRIPTION, *number, 0, (Bytes){(const uint8_t *)copy, length + 1},
                        error);
}

// Call it just before the session's frame is written.
static void index_session(DeckWriter *writer, uint32_t description)
{
    StoredSession stored = {.description = description, .bytes = buffer_bytes(&writer->session)};
    size_t assemblies_size = writer->session.size - writer->session_without_assemblies.size;
    if (writer->indexed_assemblies_size + assemblies_size <= MAX_INDEXED_ASSEMBLIES_SIZE) {
        writer->indexed_assemblies_size += assemblies_size;
    } else {
        stored.bytes = buffer_bytes(&writer->session_without_assemblies);
        stored.assemblies_frame_offset = writer->offset;
    }
    stored.bytes.data = arena_copy(&writer->arena, stored.bytes.data, stored.bytes.size);
    writer->indexed_sessions_size += stored.bytes.size;
    VECTOR_PUSH(&writer->index.sessions, stored);
}

static bool store_session(DeckWriter *writer, Error *error)
{
    uint32_t description;
    if (!writer->session_changed) {
        return true;
    }
    if (!flush_segment(writer, error) || !store_description(writer, &description, error)) {
        return false;
    }
    writer->session_changed = false;
    uint64_t *known_number =
        word_map_slot(&writer->session_numbers,
                      XXH3_64bits_withSeed(writer->session.data, writer->session.size, description) | 1);
    if (*known_number) {
        writer->segment.session = (uint32_t)*known_number - 1;
        return true;
    }
    uint32_t number = writer->segment.session = (uint32_t)writer->index.sessions.count;
    if (number == DECK_MAX_SESSIONS) {
        return FAIL(error, "a deck holds at most %d processes", DECK_MAX_SESSIONS);
    }
    *known_number = number + 1;
    index_session(writer, description);
    return write_packed(writer, FRAME_SESSION, number, description, buffer_bytes(&writer->session), error);
}

static size_t get_list_size(EntryList list)
{
    size_t size = 0;
    for (size_t i = 0; i < list.count; i++) {
        size += list.entries[i]->size;
    }
    return size;
}

// Without its shared namings.
static size_t get_context_size(const Context *context)
{
    size_t size = get_list_size(context->asked);
    for (size_t i = 0; i < context->session->variant_count; i++) {
        size += get_list_size(context->variants[i]);
    }
    for (size_t i = 0; i < context->own_naming_count; i++) {
        size += get_list_size(context->own_namings[i]);
    }
    for (size_t part = 0; context->has_result && part < PART_COUNT; part++) {
        size += context->parts[part].size;
    }
    return size;
}

bool deck_writer_add(DeckWriter *writer, const Context *context, Error *error)
{
    bool needs_own_segment = get_context_size(context) > MAX_SHARING_CONTEXT_SIZE;
    bool is_full = writer->segment.count >= SEGMENT_CONTEXTS || writer->result_size >= SEGMENT_RESULT_SIZE ||
                   entry_writer_decoded_size(writer->entries) >= SEGMENT_DECODED_SIZE;
    bool starts_segment = is_full || needs_own_segment || context->has_result != writer->has_results;
    if (!store_session(writer, error) || (starts_segment && !flush_segment(writer, error))) {
        return false;
    }
    heads_write(&writer->heads, &context->head, &writer->previous);
    writer->previous = context->head;
    entry_writer_add(writer->entries, context);
    writer->has_results = context->has_result;
    if (context->has_result) {
        results_write(&writer->results, context);
        for (size_t part = 0; part < PART_COUNT; part++) {
            writer->result_size += context->parts[part].size;
        }
    }
    writer->segment.count++;
    return !needs_own_segment || flush_segment_of(writer, &context->head, error);
}

bool deck_writer_copy(DeckWriter *writer, const Deck *deck, const Segment *segment, bool drop_results,
                      Error *error)
{
    if (!store_session(writer, error) || !flush_segment(writer, error)) {
        return false;
    }
    FrameType last = drop_results || segment_is_thin(segment) ? FRAME_ANSWERS : FRAME_RESULTS;
    for (FrameType type = FRAME_HEADS; type <= last; type++) {
        if (!deck_read_frame(deck, segment, type, &writer->payload, error)) {
            error_prefix(error, "%s", deck->path);
            return false;
        }
        if (!write_segment_frame(writer, type, &writer->payload, error)) {
            return false;
        }
    }
    writer->segment.count = segment->count;
    return end_segment(writer, error);
}

void deck_writer_note_loss(DeckWriter *writer)
{
    writer->index.lost_contexts = true;
}

void deck_writer_add_loss_cause(DeckWriter *writer, const char *format, ...)
{
    deck_writer_note_loss(writer);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Buffer *causes = &writer->index.loss_causes;
    size_t size = strlen(cause) + 1;
    if (causes->size + size <= DECK_MAX_LOSS_CAUSES_SIZE &&
        (causes->size == 0 || !memmem(causes->data, causes->size, cause, size))) {
        buffer_put(causes, cause, size);
    }
}

void deck_writer_copy_losses(DeckWriter *writer, const Deck *deck)
{
    if (deck->lost_contexts) {
        deck_writer_note_loss(writer);
    }
    for (Cursor causes = cursor_over(deck->loss_causes); cursor_left(&causes) > 0;) {
        deck_writer_add_loss_cause(writer, "%s", cursor_text(&causes));
    }
}

Bytes deck_writer_get_loss_causes(const DeckWriter *writer)
{
    return buffer_bytes(&writer->index.loss_causes);
}

uint32_t deck_writer_count(const DeckWriter *writer)
{
    return writer->context_count + writer->segment.count;
}

uint64_t deck_writer_size(const DeckWriter *writer)
{
    return writer->offset;
}

bool deck_writer_is_complete(const DeckWriter *writer)
{
    return !writer->index.lost_contexts;
}

bool deck_writer_finish(DeckWriter *writer, Error *error)
{
    if (!flush_segment(writer, error)) {
        return false;
    }
    uint64_t index_offset = writer->offset;
    Buffer index = {0};
    index_write(&writer->index, &index);
    bool written = write_packed(writer, FRAME_INDEX, 0, 0, buffer_bytes(&index), error);
    buffer_free(&index);
    writer->payload.stored.size = writer->payload.unpacked_size = 0;
    buffer_put_fixed64(&writer->payload.stored, index_offset);
    return written && write_frame(writer, FRAME_END, 0, 0, &writer->payload, error) &&
           (fflush(writer->stream) == 0 || FAIL(error, "cannot write the deck: %s", g_strerror(errno)));
}
