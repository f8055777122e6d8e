#include "deck/spool_reader.h"

#include "deck/format.h"
#include "deck/squeeze.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAGIC_SIZE = sizeof SPOOL_MAGIC - 1,
    READ_SIZE = 1 << 18,
    TAIL_SIZE = 1 << 22,
    MAX_SNAPSHOTS = 1024, // at one time; a process has at most one for each compiling thread
};

// The latest record of a compile that has not ended so far.
typedef struct {
    uint64_t method;
    uint64_t start_microseconds;
    uint32_t microseconds;
    uint64_t offset;
} Snapshot;

struct SpoolReader {
    int descriptor;
    int version;
    uint64_t size;
    uint64_t offset;      // of the next record
    uint64_t exit_offset; // of the end of the SPOOL_EXIT record, or 0 if there is none
    Buffer window;        // of the file
    uint64_t window_offset;

    Interface *interface;
    Session session;
    const char *pattern;
    Arena lasting;
    WordMap shared_namings;

    Context context;
    Arena passing;
    WordMap own_namings;
    bool is_oversized;

    VECTOR(Snapshot) snapshots;
    bool has_reached_end; // so only `snapshots` are left
};

// `size` bytes at `offset`, or NULL where they cannot be read.
static const uint8_t *view(SpoolReader *reader, uint64_t offset, size_t size)
{
    Buffer *window = &reader->window;
    if (offset < reader->window_offset || offset + size > reader->window_offset + window->size) {
        size_t wanted = MAX(size, READ_SIZE);
        window->size = 0;
        ssize_t got =
            pread(reader->descriptor, buffer_reserve(window, wanted + SQUEEZED_SLACK), wanted, (off_t)offset);
        window->size = got < 0 ? 0 : (size_t)got;
        reader->window_offset = offset;
    }
    return offset + size <= reader->window_offset + window->size
               ? window->data + (offset - reader->window_offset)
               : NULL;
}

static bool has_checksum(const SpoolRecord *record)
{
    return XXH3_64bits(&record->size, sizeof *record - sizeof record->checksum + record->size) ==
           record->checksum;
}

// *record is NULL at the end.
static bool read_record(SpoolReader *reader, const SpoolRecord **record, Error *error)
{
    uint64_t offset = reader->offset;
    *record = NULL;
    if (offset + sizeof **record > reader->size) {
        return true;
    }
    const SpoolRecord *header = (const SpoolRecord *)view(reader, offset, sizeof *header);
    if (header && header->type == 0 && header->size == 0 && offset >= reader->exit_offset) {
        return true;
    }
    size_t size = header ? sizeof *header + align_up(header->size, 8) : 0;
    if (size <= DECK_MAX_SEGMENT_SIZE && offset + size > reader->size) {
        return true;
    }
    *record = size && size <= DECK_MAX_SEGMENT_SIZE ? (const SpoolRecord *)view(reader, offset, size) : NULL;
    reader->offset += size;
    return (*record && has_checksum(*record)) || FAIL(error, "damaged at byte %" G_GUINT64_FORMAT, offset);
}

// The session is stored before its contexts, and how it ended is told near the end: other threads may have
// finished compiles after that.
static bool find_exit(SpoolReader *reader)
{
    size_t size = MIN(reader->size, TAIL_SIZE) / 8 * 8;
    const uint8_t *tail = view(reader, reader->size / 8 * 8 - size, size);
    for (size_t left = sizeof(SpoolRecord); tail && left <= size; left += 8) {
        const SpoolRecord *record = (const SpoolRecord *)(tail + size - left);
        if (record->type == SPOOL_EXIT && record->size <= left - sizeof *record && has_checksum(record)) {
            const uint8_t *paths = arena_copy(&reader->lasting, record + 1, record->size);
            reader->session.assemblies =
                (Bytes){paths, record->size && paths[record->size - 1] == 0 ? record->size : 0};
            reader->exit_offset = reader->size / 8 * 8 - left + sizeof *record + record->size;
            return true;
        }
    }
    return false;
}

static bool read_session(SpoolReader *reader, const SpoolRecord *record, Error *error)
{
    Cursor cursor =
        cursor_over((Bytes){arena_copy(&reader->lasting, record + 1, record->size), record->size});
    reader->interface = interface_parse("", cursor_text(&cursor), error);
    if (!reader->interface) {
        error_prefix(error, "its description of the interface");
        return false;
    }
    reader->pattern = cursor_text(&cursor);
    session_read(&reader->session, &cursor, &reader->lasting);
    reader->session.interface = reader->interface;
    return (record->type == SPOOL_SESSION && !cursor.failed) ||
           FAIL(error, "damaged: its first record is malformed");
}

// Returns the version that ends `magic`, or 0 if `magic` is not a spool's.
static int parse_version(const char *magic)
{
    if (memcmp(magic, SPOOL_MAGIC, MAGIC_SIZE - 1) != 0 || !g_ascii_isdigit(magic[MAGIC_SIZE - 1])) {
        return 0;
    }
    return g_ascii_digit_value(magic[MAGIC_SIZE - 1]);
}

// Returns 0 if the file is not a spool.
static int read_version(int descriptor)
{
    char magic[MAGIC_SIZE];
    return pread(descriptor, magic, sizeof magic, 0) == sizeof magic ? parse_version(magic) : 0;
}

bool file_is_spool(int descriptor)
{
    return read_version(descriptor) != 0;
}

bool spool_check_version(int descriptor, Error *error)
{
    int version = read_version(descriptor);
    if (version > parse_version(SPOOL_MAGIC)) {
        return FAIL(
            error,
            "its spool version is %d, and this jitdeck reads versions 1 to %d; it needs a newer jitdeck",
            version, parse_version(SPOOL_MAGIC));
    }
    return true;
}

SpoolReader *spool_reader_open(int descriptor, Error *error)
{
    g_autoptr(SpoolReader) reader = g_new0(SpoolReader, 1);
    reader->descriptor = descriptor;
    reader->offset = MAGIC_SIZE;
    struct stat file;
    if (fstat(descriptor, &file) != 0) {
        error_set(error, STATUS_BAD_INPUT, "%s", g_strerror(errno));
        return NULL;
    }
    reader->size = (uint64_t)file.st_size;
    reader->version = read_version(descriptor);
    if (reader->size >= MAGIC_SIZE && reader->version == 0) {
        error_set(error, STATUS_BAD_INPUT, "not a recording of jitdeck");
        return NULL;
    }
    if (!spool_check_version(descriptor, error)) {
        return NULL;
    }
    const SpoolRecord *record;
    if (!read_record(reader, &record, error) || (record && !read_session(reader, record, error))) {
        return NULL;
    }
    reader->session.cut_short = !find_exit(reader);
    return g_steal_pointer(&reader);
}

void spool_reader_free(SpoolReader *reader)
{
    if (reader) {
        buffer_free(&reader->window);
        interface_free(reader->interface);
        arena_free(&reader->lasting);
        arena_free(&reader->passing);
        word_map_free(&reader->shared_namings);
        word_map_free(&reader->own_namings);
        free(reader->snapshots.items);
        g_free(reader);
    }
}

const Session *spool_reader_session(const SpoolReader *reader)
{
    return reader->interface ? &reader->session : NULL;
}

const char *spool_reader_pattern(const SpoolReader *reader)
{
    return reader->pattern;
}

static EntryList read_list(SpoolReader *reader, Cursor *cursor, bool lasts)
{
    Arena *arena = lasts ? &reader->lasting : &reader->passing;
    Bytes stated = cursor_take(cursor, sizeof(uint32_t));
    uint32_t count = 0;
    if (!cursor->failed) {
        memcpy(&count, stated.data, sizeof count);
    }
    cursor->failed |= count > cursor_left(cursor) / SQUEEZED_LEAST_SIZE;
    const Entry **entries = arena_take(arena, cursor->failed ? 0 : count * sizeof *entries);
    for (size_t i = 0; i < count && !cursor->failed; i++) {
        entries[i] = entry_unsqueeze(cursor, arena);
        cursor->failed |= !entries[i] || entries[i]->call >= reader->interface->call_count;
    }
    return cursor->failed ? (EntryList){0} : (EntryList){entries, count};
}

static EntryList *read_namings(SpoolReader *reader, Cursor *cursor, size_t count, bool last)
{
    cursor->failed |= count > cursor_left(cursor) / SQUEEZED_LEAST_SIZE;
    EntryList *namings =
        arena_take(last ? &reader->lasting : &reader->passing, cursor->failed ? 0 : count * sizeof *namings);
    for (size_t i = 0; i < count && !cursor->failed; i++) {
        namings[i] = read_list(reader, cursor, last);
        cursor->failed |=
            namings[i].count == 0 || namings[i].entries[0]->word_count == 0 || naming_handle(namings[i]) == 0;
    }
    return namings;
}

static void read_trailer(Cursor *cursor, ContextHead *head)
{
    SpoolTrailer trailer;
    Bytes stored = cursor_take(cursor, sizeof trailer);
    if (!cursor->failed) {
        memcpy(&trailer, stored.data, sizeof trailer);
        head->start_microseconds = trailer.start_microseconds;
        head->set_flags = cursor_take(cursor, trailer.set_flags_size);
        head->inherited_flags = cursor_take(cursor, trailer.inherited_flags_size);
        head->variant_failure = cursor_take(cursor, trailer.variant_failure_size);
    }
}

static bool read_context(SpoolReader *reader, const SpoolRecord *record)
{
    const SpoolContext *fixed = (const SpoolContext *)(record + 1);
    if (record->size < sizeof *fixed || fixed->tier >= TIER_COUNT || fixed->ending >= ENDING_COUNT ||
        fixed->flags > CONTEXT_ALL_FLAGS) {
        return false;
    }
    Cursor cursor = cursor_over((Bytes){(const uint8_t *)(fixed + 1), record->size - sizeof *fixed});
    Context *context = &reader->context;
    arena_reset(&reader->passing);
    context->session = &reader->session;
    context->head = (ContextHead){
        .tier = (Tier)fixed->tier,
        .ending = (Ending)fixed->ending,
        .jit_status = fixed->jit_status,
        .flags = fixed->flags,
        .code_bytes = fixed->code_bytes,
        .microseconds = fixed->microseconds,
        .code_address = fixed->code_address,
    };
    context->asked = read_list(reader, &cursor, false);
    for (size_t i = 0; i < reader->session.variant_count; i++) {
        context->variants[i] = read_list(reader, &cursor, false);
    }
    const EntryList *own = read_namings(reader, &cursor, fixed->own_naming_count, false);
    const EntryList *shared = read_namings(reader, &cursor, fixed->shared_naming_count, true);
    context->has_result = true;
    for (size_t part = 0; part < PART_COUNT; part++) {
        context->parts[part] = cursor_take(&cursor, fixed->part_sizes[part]);
    }
    if (reader->version >= 2) {
        read_trailer(&cursor, &context->head);
    }
    if (cursor.failed || context->asked.count == 0) {
        return false;
    }
    context_set_own_namings(context, own, fixed->own_naming_count, &reader->own_namings);
    for (size_t i = 0; i < fixed->shared_naming_count; i++) {
        *word_map_slot(&reader->shared_namings, naming_handle(shared[i])) = (uintptr_t)&shared[i];
    }
    context->shared_naming_index = &reader->shared_namings;
    return true;
}

// Sets `has_context` unless the records have ended.
static bool read_next_context(SpoolReader *reader, bool *has_context, uint64_t *offset, Error *error)
{
    const SpoolRecord *record;
    do {
        *offset = reader->offset;
        if (!read_record(reader, &record, error)) {
            return false;
        }
    } while (record && record->type == SPOOL_EXIT);
    *has_context = record != NULL;
    reader->is_oversized = record && record->type == SPOOL_OVERSIZED_CONTEXT;
    return !record ||
           ((record->type == SPOOL_CONTEXT || reader->is_oversized) && read_context(reader, record)) ||
           FAIL(error, "damaged: the record at byte %" G_GUINT64_FORMAT " is malformed", *offset);
}

// Forgets any earlier snapshot of the context just read. Returns whether that context is a snapshot itself.
static bool update_snapshots(SpoolReader *reader, uint64_t offset)
{
    const ContextHead *head = &reader->context.head;
    Snapshot latest = {.method = context_method(&reader->context),
                       .start_microseconds = head->start_microseconds,
                       .microseconds = head->microseconds,
                       .offset = offset};
    for (size_t i = 0; i < reader->snapshots.count; i++) {
        Snapshot *earlier = &reader->snapshots.items[i];
        if (earlier->method == latest.method && earlier->start_microseconds == latest.start_microseconds) {
            *earlier = reader->snapshots.items[--reader->snapshots.count];
            break;
        }
    }
    if (head->ending != ENDING_UNFINISHED || reader->snapshots.count == MAX_SNAPSHOTS) {
        return false;
    }
    VECTOR_PUSH(&reader->snapshots, latest);
    return true;
}

bool spool_reader_next(SpoolReader *reader, Context **context, Error *error)
{
    bool has_context;
    uint64_t offset;
    *context = &reader->context;
    while (!reader->has_reached_end) {
        if (!read_next_context(reader, &has_context, &offset, error)) {
            return false;
        }
        if (has_context && !update_snapshots(reader, offset)) {
            return true;
        }
        reader->has_reached_end = !has_context;
    }
    while (reader->snapshots.count > 0) {
        Snapshot snapshot = reader->snapshots.items[--reader->snapshots.count];
        if (reader->session.cut_short || snapshot.microseconds >= SPOOL_HANG_MICROSECONDS) {
            reader->offset = snapshot.offset;
            return read_next_context(reader, &has_context, &offset, error);
        }
    }
    *context = NULL;
    return true;
}

bool spool_reader_is_oversized(const SpoolReader *reader)
{
    return reader->is_oversized;
}
