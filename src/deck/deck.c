#include "deck/deck.h"

#include "deck/index.h"
#include "deck/interface_cache.h"
#include "deck/packer.h"
#include "deck/spool_reader.h"
#include "deck/upstream_reader.h"
#include "os/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool pack_into_temporary(Deck *deck, Error *error)
{
    FILE *temporary = scratch_file_on_disk(error);
    if (!temporary) {
        return false;
    }
    DeckWriter *writer = deck_writer_new(temporary);
    bool packed = pack_spool(deck->descriptor, writer, error) && deck_writer_finish(writer, error);
    deck_writer_free(writer);
    dup3(fileno(temporary), deck->descriptor, O_CLOEXEC);
    deck->is_temporary = true;
    fclose(temporary);
    return packed;
}

static bool check_header(const Deck *deck, const DeckHeader *header, Error *error)
{
    if (deck->size == 0) {
        return FAIL(error, "not a deck: the file is empty");
    }
    if (memcmp(header->magic, DECK_MAGIC, MIN(sizeof header->magic, deck->size)) != 0) {
        return upstream_is_collection(deck->path)
                   ? FAIL(error,
                          "this is a collection of upstream SuperPMI, which jitdeck cannot replay; record a "
                          "deck with 'jitdeck collect -o app.deck -- COMMAND'")
                   : FAIL(error, "not a deck");
    }
    if (deck->size < sizeof *header) {
        return FAIL(error, "cut off in its header");
    }
    if (header->inverted_version != ~header->version) {
        return FAIL(error, "damaged: its format version fails its check");
    }
    if (header->version < DECK_OLDEST_VERSION || header->version > DECK_VERSION) {
        return FAIL(
            error,
            "its format version is %u, and this jitdeck reads versions %d to %d; it needs a newer jitdeck",
            header->version, DECK_OLDEST_VERSION, DECK_VERSION);
    }
    return true;
}

static bool read_index(Deck *deck, Payload *payload, Error *error)
{
    FrameHeader frame;
    if (deck->size < sizeof(DeckHeader) + END_FRAME_SIZE ||
        !frame_read(deck->descriptor, deck->size - END_FRAME_SIZE, &frame, payload, error) ||
        frame.type != FRAME_END || payload->stored.size != sizeof deck->index_offset) {
        return FAIL(error, "cut off or damaged: it has no end mark; " DECK_SALVAGE_ADVICE);
    }
    memcpy(&deck->index_offset, payload->stored.data, sizeof deck->index_offset);
    if (deck->index_offset > deck->size ||
        !frame_read(deck->descriptor, deck->index_offset, &frame, payload, error) ||
        frame.type != FRAME_INDEX ||
        deck->index_offset + sizeof frame + frame.stored_size != deck->size - END_FRAME_SIZE) {
        return FAIL(error, "damaged: its index cannot be read; " DECK_SALVAGE_ADVICE);
    }
    return payload_unpack(payload, &deck->index, error) && index_read(deck, error);
}

static bool read_header(Deck *deck, DeckHeader *header, Error *error)
{
    struct stat file;
    if (deck->descriptor < 0 || fstat(deck->descriptor, &file) != 0) {
        return FAIL(error, "%s", g_strerror(errno));
    }
    if (!S_ISREG(file.st_mode)) {
        return FAIL(error, "not a deck: it is %s", S_ISDIR(file.st_mode) ? "a folder" : "not a regular file");
    }
    deck->size = (uint64_t)file.st_size;
    return pread(deck->descriptor, header, sizeof *header, 0) >= 0 || FAIL(error, "%s", g_strerror(errno));
}

static bool load(Deck *deck, Error *error)
{
    DeckHeader header = {0};
    if (!read_header(deck, &header, error)) {
        return false;
    }
    if (file_is_spool(deck->descriptor) &&
        !(pack_into_temporary(deck, error) && read_header(deck, &header, error))) {
        return false;
    }
    Payload payload = {0};
    bool loaded = check_header(deck, &header, error) && read_index(deck, &payload, error);
    buffer_free(&payload.stored);
    return loaded;
}

static bool load_header_only(Deck *deck, Error *error)
{
    DeckHeader header = {0};
    if (!read_header(deck, &header, error)) {
        return false;
    }
    bool names_version = memcmp(header.magic, DECK_MAGIC, sizeof header.magic) == 0 &&
                         header.inverted_version == ~header.version;
    return !names_version || check_header(deck, &header, error);
}

static Deck *open_with(const char *path, int descriptor, bool (*loader)(Deck *, Error *), Error *error)
{
    int cause = errno;
    Deck *deck = g_new0(Deck, 1);
    deck->path = g_strdup(path);
    deck->descriptor = descriptor;
    errno = cause;
    if (!loader(deck, error)) {
        error_prefix(error, "%s", path);
        deck_close(deck);
        return NULL;
    }
    return deck;
}

Deck *deck_open(const char *path, Error *error)
{
    return open_with(path, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), load, error);
}

Deck *deck_open_stream(FILE *stream, const char *name, Error *error)
{
    Deck *deck = open_with(name, fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0), load, error);
    if (deck) {
        deck->is_temporary = true;
    }
    return deck;
}

Deck *deck_open_without_index(const char *path, Error *error)
{
    return open_with(path, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), load_header_only, error);
}

void deck_close(Deck *deck)
{
    if (!deck) {
        return;
    }
    if (deck->shared_file) {
        shared_file_unref(deck->shared_file);
    } else if (deck->descriptor >= 0) {
        close(deck->descriptor);
    }
    for (size_t i = 0; i < deck->interfaces.count; i++) {
        interface_cache_release(deck->interfaces.items[i]);
    }
    free((void *)deck->interfaces.items);
    free(deck->sessions.items);
    free(deck->segments.items);
    buffer_free(&deck->index);
    arena_free(&deck->arena);
    g_free(deck->path);
    g_free(deck);
}

GPtrArray *deck_open_all(char *const *paths, Error *error)
{
    // These decks stay readable even if their paths are replaced or removed.
    enum {
        MAX_DESCRIPTOR_COUNT = 8
    };
    g_autoptr(GPtrArray) decks = g_ptr_array_new_with_free_func((GDestroyNotify)deck_close);
    SharedFile *shared = NULL;
    bool ok = true;
    for (; ok && *paths; paths++) {
        Deck *deck = deck_open(*paths, error);
        g_ptr_array_add(decks, deck);
        ok = deck && (decks->len <= MAX_DESCRIPTOR_COUNT || deck_release_resources(deck, &shared, error));
    }
    shared_file_unref(shared);
    return ok ? g_steal_pointer(&decks) : NULL;
}

bool deck_is_complete(const Deck *deck)
{
    for (size_t i = 0; i < deck->sessions.count; i++) {
        if (deck->sessions.items[i].cut_short) {
            return false;
        }
    }
    return !deck->lost_contexts;
}

Bytes deck_read_assemblies(const Deck *deck, const Session *session, Arena *arena)
{
    if (session->assemblies_frame_offset == 0) {
        return session->assemblies;
    }
    FrameHeader frame;
    Payload payload = {0};
    Buffer unpacked = {0};
    Error ignored;
    Bytes assemblies = {0};
    if (deck_read_frame_at(deck, session->assemblies_frame_offset, &frame, &payload, &ignored) &&
        frame.type == FRAME_SESSION && payload_unpack(&payload, &unpacked, &ignored)) {
        Cursor cursor = cursor_over(buffer_bytes(&unpacked));
        Session stored = {0};
        session_read(&stored, &cursor, arena);
        if (!cursor.failed && stored.process == session->process && stored.assemblies.size > 0) {
            assemblies.size = stored.assemblies.size;
            assemblies.data = arena_copy(arena, stored.assemblies.data, assemblies.size);
        }
    }
    buffer_free(&payload.stored);
    buffer_free(&unpacked);
    return assemblies;
}

const Segment *deck_segment_of(const Deck *deck, uint32_t number)
{
    size_t low = 0;
    for (size_t high = deck->segments.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (deck->segments.items[middle].first <= number) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return &deck->segments.items[low];
}

bool deck_read_frame(const Deck *deck, const Segment *segment, FrameType type, Payload *payload, Error *error)
{
    uint64_t offset = segment->offset;
    for (size_t i = 0; i < type - FRAME_HEADS; i++) {
        offset += segment->frame_sizes[i];
    }
    FrameHeader frame;
    if (!deck_read_frame_at(deck, offset, &frame, payload, error)) {
        return false;
    }
    return (frame.type == type && frame.number == segment->first && frame.owner == segment->session &&
            sizeof frame + frame.stored_size == segment->frame_sizes[type - FRAME_HEADS]) ||
           FAIL(error, "damaged: the frame at byte %" G_GUINT64_FORMAT " is not the one that the index names",
                offset);
}
