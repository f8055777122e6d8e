#include "deck/upstream_toc.h"

#include "deck/reader.h"
#include "deck/upstream_reader.h"
#include "os/output.h"

#include <assert.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>

static const char mark[] = {'I', 'N', 'D', 'X'};

typedef struct {
    char mark[sizeof mark];
    uint32_t count;
} Header;

typedef struct {
    uint64_t offset;
    uint32_t number;
    char hash[33]; // hex digits and a NUL
    char padding[3];
} TocEntry;

static_assert(sizeof(Header) == 8 && sizeof(TocEntry) == 48, "the layout of an .mct file");

static bool add_entry(UpstreamRecord *record, void *entries, G_GNUC_UNUSED Error *error)
{
    TocEntry entry = {.offset = GUINT64_TO_LE(record->offset), .number = GUINT32_TO_LE(record->number)};
    XXH128_hash_t hash = upstream_record_hash(record);
    snprintf(entry.hash, sizeof entry.hash, "%016" PRIX64 "%016" PRIX64, hash.high64, hash.low64);
    g_array_append_val(entries, entry);
    return true;
}

static bool write_entries(const char *collection, const GArray *entries, Error *error)
{
    g_autofree char *path = g_strconcat(collection, ".mct", NULL);
    Output *output = output_open(path, 0666, error);
    if (!output) {
        return false;
    }
    Header header = {.count = GUINT32_TO_LE(entries->len)};
    memcpy(header.mark, mark, sizeof mark);
    fwrite(&header, sizeof header, 1, output_stream(output));
    fwrite(entries->data, sizeof(TocEntry), entries->len, output_stream(output));
    fwrite(mark, sizeof mark, 1, output_stream(output));
    return output_commit(output, error);
}

bool upstream_toc_write(const char *collection, uint32_t *count, Error *error)
{
    g_autoptr(GArray) entries = g_array_sized_new(FALSE, FALSE, sizeof(TocEntry), 1);
    bool written =
        upstream_read(collection, add_entry, entries, error) && write_entries(collection, entries, error);
    *count = entries->len;
    return written;
}

bool upstream_toc_write_deck(const Deck *deck, Error *error)
{
    g_autoptr(GArray) entries = g_array_sized_new(FALSE, FALSE, sizeof(TocEntry), deck->context_count + 1);
    g_autoptr(DeckReader) reader = deck_reader_new();
    for (uint32_t number = 1; number <= deck->context_count; number++) {
        const ContextHead *head = deck_read_head(reader, deck, number, error);
        if (!head) {
            return false;
        }
        TocEntry entry = {GUINT64_TO_LE(deck_segment_of(deck, number)->offset), GUINT32_TO_LE(number)};
        context_id_format(head->id, entry.hash);
        g_array_append_val(entries, entry);
    }
    return write_entries(deck->path, entries, error);
}

static void dump_entry(const TocEntry *entry, FILE *stream)
{
    fprintf(stream, "%4" PRIu32 ": %016" PRIX64 " ", GUINT32_FROM_LE(entry->number),
            GUINT64_FROM_LE(entry->offset));
    for (size_t i = 0; i < sizeof entry->hash; i++) {
        fprintf(stream, "%02x ", (unsigned char)entry->hash[i]);
    }
    fputc('\n', stream);
}

bool upstream_toc_dump(const char *path, FILE *stream, Error *error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &cause);
    if (!file) {
        return FAIL(error, "%s", cause->message);
    }
    const char *bytes = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    if (size < sizeof(Header) || memcmp(bytes, mark, sizeof mark) != 0) {
        return FAIL(error, "%s is no .mct file", path);
    }
    uint64_t count = GUINT32_FROM_LE(((const Header *)bytes)->count);
    if (size != sizeof(Header) + count * sizeof(TocEntry) + sizeof mark ||
        memcmp(bytes + size - sizeof mark, mark, sizeof mark) != 0) {
        return FAIL(error, "%s is cut short or damaged", path);
    }
    const TocEntry *entries = (const TocEntry *)(bytes + sizeof(Header));
    for (size_t i = 0; i < count; i++) {
        dump_entry(&entries[i], stream);
    }
    return true;
}
