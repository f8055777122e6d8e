#include "deck/edit/salvage.h"

#include "deck/check.h"
#include "deck/heads.h"
#include "deck/index.h"
#include "deck/interface_cache.h"

#include <unistd.h>

enum {
    SCAN_SIZE = 1 << 16,
    MAGIC_SIZE = sizeof FRAME_MAGIC - 1,
    // Only a crafted file has false starts that claim many times its size.
    WASTE_FOR_A_BYTE = 8,
    LEAST_WASTE = 1 << 28,
};

typedef struct {
    uint64_t offset;
    FrameHeader header;
} Found;

typedef struct {
    Deck *deck;
    Payload payload;
    Buffer unpacked;
    VECTOR(Found) frames; // the intact ones
    uint64_t end;         // of the last of them
    uint64_t waste;
    uint8_t window[SCAN_SIZE];
    uint64_t window_offset;
    size_t window_size;
} Scan;

// The first place from `offset` on where a frame may start, or the size of the file.
static uint64_t find_magic(Scan *scan, uint64_t offset)
{
    while (offset + sizeof(FrameHeader) <= scan->deck->size) {
        if (offset + MAGIC_SIZE > scan->window_offset + scan->window_size) {
            ssize_t got = pread(scan->deck->descriptor, scan->window, SCAN_SIZE, (off_t)offset);
            // A block that the disk cannot read is damage like any other.
            scan->window_size = got < MAGIC_SIZE ? MAGIC_SIZE : (size_t)got;
            scan->window_offset = offset;
        }
        size_t start = offset - scan->window_offset;
        const uint8_t *place =
            memmem(scan->window + start, scan->window_size - start, FRAME_MAGIC, MAGIC_SIZE);
        if (place) {
            return scan->window_offset + (uint64_t)(place - scan->window);
        }
        offset = scan->window_offset + scan->window_size - (MAGIC_SIZE - 1);
    }
    return scan->deck->size;
}

// Stops at the index, or where numbers start again: what follows is another deck's.
static bool find_frames(Scan *scan, Error *error)
{
    const Deck *deck = scan->deck;
    uint64_t least_numbers[FRAME_END + 1] = {0};
    for (uint64_t offset = 0; (offset = find_magic(scan, offset)) < deck->size;) {
        FrameHeader header = {0};
        if (!frame_read(deck->descriptor, offset, &header, &scan->payload, error)) {
            scan->waste +=
                header.stored_size <= DECK_MAX_FRAME_SIZE ? MIN(header.stored_size, deck->size) : 0;
            if (scan->waste > LEAST_WASTE + WASTE_FOR_A_BYTE * deck->size) {
                return FAIL(error, "it has more false starts of frames than damage can explain");
            }
            offset++;
            continue;
        }
        if (header.type < FRAME_FIRST_OPTIONAL) {
            if (header.number < least_numbers[header.type] || header.type == FRAME_END) {
                break;
            }
            least_numbers[header.type] = header.number + 1ULL;
        }
        VECTOR_PUSH(&scan->frames, (Found){offset, header});
        scan->end = offset += sizeof header + header.stored_size;
        if (header.type == FRAME_INDEX) {
            break;
        }
    }
    return true;
}

static bool unpack(Scan *scan, const Found *frame, Buffer *content)
{
    Error ignored;
    FrameHeader header;
    return frame_read(scan->deck->descriptor, frame->offset, &header, &scan->payload, &ignored) &&
           payload_unpack(&scan->payload, content, &ignored);
}

static bool take_index(Scan *scan)
{
    Deck *deck = scan->deck;
    const Found *last = &scan->frames.items[scan->frames.count - 1];
    Error ignored;
    // Bytes may have been lost before it, so its place bounds nothing.
    deck->index_offset = INT64_MAX;
    if (last->header.type == FRAME_INDEX && unpack(scan, last, &deck->index) && index_read(deck, &ignored)) {
        return true;
    }
    while (deck->interfaces.count > 0) {
        interface_cache_release(deck->interfaces.items[--deck->interfaces.count]);
    }
    deck->sessions.count = deck->segments.count = deck->context_count = 0;
    return false;
}

// The lost ones before it leave empty places.
static void take_description(Scan *scan, const Found *frame)
{
    Deck *deck = scan->deck;
    Error ignored;
    if (frame->header.number < DECK_MAX_DESCRIPTIONS && unpack(scan, frame, &scan->unpacked)) {
        while (deck->interfaces.count < frame->header.number) {
            VECTOR_PUSH(&deck->interfaces, NULL);
        }
        Cursor cursor = cursor_over(buffer_bytes(&scan->unpacked));
        Interface *interface = index_parse_description(deck, cursor_text(&cursor), &ignored);
        VECTOR_PUSH(&deck->interfaces, interface);
    }
}

static void take_session(Scan *scan, const Found *frame, size_t *room)
{
    Deck *deck = scan->deck;
    const FrameHeader *header = &frame->header;
    if (header->number >= DECK_MAX_SESSIONS || header->owner >= deck->interfaces.count ||
        header->unpacked_size > *room || !unpack(scan, frame, &scan->unpacked)) {
        return;
    }
    *room -= header->unpacked_size;
    while (deck->sessions.count < header->number) {
        VECTOR_PUSH(&deck->sessions, (Session){0});
    }
    size_t size = scan->unpacked.size;
    Cursor cursor = cursor_over((Bytes){arena_copy(&deck->arena, scan->unpacked.data, size), size});
    Session session = {0};
    session_read(&session, &cursor, &deck->arena);
    session.interface = cursor.failed ? NULL : deck->interfaces.items[header->owner];
    VECTOR_PUSH(&deck->sessions, session);
}

static void take_sessions(Scan *scan)
{
    size_t room = DECK_MAX_FRAME_SIZE; // as in the index
    for (const Found *frame = scan->frames.items; frame < scan->frames.items + scan->frames.count; frame++) {
        if (frame->header.type == FRAME_DESCRIPTION) {
            take_description(scan, frame);
        } else if (frame->header.type == FRAME_SESSION) {
            take_session(scan, frame, &room);
        }
    }
}

// The segment whose heads are that frame, with as many of its frames as follow it.
static Segment segment_at(const Scan *scan, size_t index)
{
    const Found *frames = &scan->frames.items[index];
    Segment segment = {frames->header.owner, frames->header.number, .offset = frames->offset};
    for (size_t i = 0; i < SEGMENT_FRAME_COUNT && index + i < scan->frames.count; i++) {
        const FrameHeader *header = &frames[i].header;
        if (header->type != FRAME_HEADS + i || header->number != segment.first ||
            frames[i].offset != segment.offset + segment_stored_size(&segment)) {
            break;
        }
        segment.frame_sizes[i] = (uint32_t)sizeof *header + header->stored_size;
    }
    return segment;
}

// Drops results that do not decode.
static bool decodes(const Deck *deck, Segment *segment, DeckReader *reader)
{
    Deck view = *deck;
    view.segments.items = segment;
    view.segments.count = 1;
    Error ignored;
    deck_reader_forget(reader);
    if (segment->session >= deck->sessions.count || !deck->sessions.items[segment->session].interface ||
        !deck_check_segment(reader, &view, segment, false, &ignored)) {
        return false;
    }
    if (!deck_check_segment(reader, &view, segment, true, &ignored)) {
        segment->frame_sizes[FRAME_RESULTS - FRAME_HEADS] = 0;
    }
    return true;
}

static bool is_indexed_as(const Segment *indexed, const Segment *segment)
{
    return indexed->first == segment->first && indexed->count == segment->count &&
           indexed->session == segment->session &&
           memcmp(indexed->frame_sizes, segment->frame_sizes, 2 * sizeof *segment->frame_sizes) == 0;
}

static void take_segments(Scan *scan, bool has_index, Losses *losses)
{
    Deck *deck = scan->deck;
    g_autoptr(DeckReader) reader = deck_reader_new();
    HeadReader heads = {0};
    VECTOR(Segment) intact = {0};
    uint64_t known = deck->context_count;
    uint32_t kept = 0;
    uint64_t next = 1;
    for (size_t i = 0; i < scan->frames.count; i++) {
        const Found *frame = &scan->frames.items[i];
        Error ignored;
        FrameHeader header;
        if (frame->header.type < FRAME_HEADS || frame->header.type > FRAME_RESULTS ||
            frame->header.number < next || frame->header.number > DECK_MAX_CONTEXTS) {
            continue;
        }
        known = has_index ? known : MAX(known, frame->header.number);
        if (frame->header.type != FRAME_HEADS ||
            !frame_read(deck->descriptor, frame->offset, &header, &scan->payload, &ignored) ||
            !heads_read(&heads, &scan->payload, &ignored) || heads.heads.count == 0) {
            continue;
        }
        Segment segment = segment_at(scan, i);
        segment.count = (uint32_t)heads.heads.count;
        next = (uint64_t)segment.first + segment.count;
        known = has_index ? known : next - 1;
        const Segment *indexed = deck->segments.count ? deck_segment_of(deck, segment.first) : NULL;
        // Without an index, results are taken to be lost where no intact frame follows the answers.
        bool had_results = indexed ? !segment_is_thin(indexed)
                                   : !segment_is_thin(&segment) ||
                                         (i + 2 < scan->frames.count ? frame[2].offset : deck->size) >
                                             segment.offset + segment_stored_size(&segment);
        if ((!has_index || (indexed && is_indexed_as(indexed, &segment))) &&
            decodes(deck, &segment, reader)) {
            losses->results += had_results && segment_is_thin(&segment) ? segment.count : 0;
            kept += segment.count;
            VECTOR_PUSH(&intact, segment);
        }
    }
    head_reader_free(&heads);
    bool may_be_more = !has_index || scan->end + END_FRAME_SIZE < deck->size;
    losses->contexts += known - kept;
    losses->may_be_more |= may_be_more;
    deck->lost_contexts |= may_be_more || known > kept;
    deck->context_count = kept;
    free(deck->segments.items);
    deck->segments.items = intact.items;
    deck->segments.count = deck->segments.capacity = intact.count;
}

Deck *deck_salvage(const char *path, Losses *losses, Error *error)
{
    g_autoptr(Deck) deck = deck_open_without_index(path, error);
    if (!deck) {
        return NULL;
    }
    g_autofree Scan *scan = g_new0(Scan, 1);
    scan->deck = deck;
    bool has_frames = find_frames(scan, error) &&
                      (scan->frames.count > 0 || FAIL(error, "not a deck, or no frame of it is intact"));
    if (has_frames) {
        bool has_index = take_index(scan);
        if (!has_index) {
            take_sessions(scan);
        }
        take_segments(scan, has_index, losses);
    } else {
        error_prefix(error, "%s", path);
    }
    buffer_free(&scan->payload.stored);
    buffer_free(&scan->unpacked);
    free(scan->frames.items);
    return has_frames ? g_steal_pointer(&deck) : NULL;
}
