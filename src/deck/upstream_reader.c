#include "deck/upstream_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RECORD_HEAD = 6,
    RECORD_TAIL = 2,
    PACKET_HEAD = 5,
    PACKET_TAIL = 1,
    PACKET_END = 0x42,
    READ_BUFFER = 1 << 18,
};

static const char record_start[] = {'m', 'c'};
static const char record_end[] = {'4', '2'};

static uint64_t length_at(const uint8_t *bytes)
{
    uint32_t length;
    memcpy(&length, bytes, sizeof length);
    return GUINT32_FROM_LE(length);
}

static uint64_t record_size(const uint8_t *record)
{
    return RECORD_HEAD + length_at(record + sizeof record_start) + RECORD_TAIL;
}

static uint64_t packet_size(const uint8_t *packet)
{
    return PACKET_HEAD + length_at(packet + 1) + PACKET_TAIL;
}

// It goes by the first packet, so that a file that was cut short is still known.
bool upstream_is_collection(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return false;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    uint8_t head[RECORD_HEAD + PACKET_HEAD];
    uint8_t end = 0;
    bool starts_well = read(descriptor, head, sizeof head) == sizeof head &&
                       memcmp(head, record_start, sizeof record_start) == 0;
    uint64_t packet_end = starts_well ? RECORD_HEAD + packet_size(head + RECORD_HEAD) : 0;
    bool known = starts_well && packet_end + RECORD_TAIL <= record_size(head) &&
                 pread(descriptor, &end, 1, (off_t)packet_end - 1) == 1 && end == PACKET_END;
    close(descriptor);
    return known;
}

static bool check_packets(const UpstreamRecord *record, Error *error)
{
    size_t end = record->size - RECORD_TAIL;
    if (memcmp(record->bytes + end, record_end, RECORD_TAIL) != 0) {
        return FAIL(error, "its end mark is missing");
    }
    for (size_t at = RECORD_HEAD; at < end; at += packet_size(record->bytes + at)) {
        const uint8_t *packet = record->bytes + at;
        if (end - at < PACKET_HEAD || packet_size(packet) > end - at ||
            packet[packet_size(packet) - PACKET_TAIL] != PACKET_END) {
            return FAIL(error, "the packet at byte %" PRIu64 " is damaged", record->offset + at);
        }
    }
    return true;
}

static bool read_exactly(FILE *file, uint8_t *bytes, size_t size, Error *error)
{
    return fread(bytes, 1, size, file) == size ||
           FAIL(error, "%s", ferror(file) ? g_strerror(errno) : "the file is cut short");
}

static bool read_record(FILE *file, uint64_t file_size, GByteArray *buffer, UpstreamRecord *record,
                        Error *error)
{
    uint8_t head[RECORD_HEAD];
    if (!read_exactly(file, head, sizeof head, error)) {
        return false;
    }
    if (memcmp(head, record_start, sizeof record_start) != 0) {
        return FAIL(error, record->number == 1 ? "this is no upstream .mc or .mch file"
                                               : "its start mark is missing");
    }
    if (record_size(head) > MIN(file_size - record->offset, G_MAXINT)) {
        return FAIL(error, "the file is cut short, or the context's length is damaged");
    }
    record->size = record_size(head);
    record->bytes = g_byte_array_set_size(buffer, (guint)record->size)->data;
    memcpy(record->bytes, head, sizeof head);
    return read_exactly(file, record->bytes + sizeof head, record->size - sizeof head, error) &&
           check_packets(record, error);
}

bool upstream_read(const char *path, UpstreamVisitor visit, void *context, Error *error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        return FAIL(error, "cannot read %s: not a regular file", path);
    }
    FILE *file = exists ? fopen(path, "rbe") : NULL;
    if (!file) {
        return FAIL(error, "cannot read %s: %s", path, g_strerror(errno));
    }
    char *read_ahead = g_malloc(READ_BUFFER);
    setvbuf(file, read_ahead, _IOFBF, READ_BUFFER);
    g_autoptr(GByteArray) buffer = g_byte_array_new();
    UpstreamRecord record = {.number = 1};
    bool going = true;
    for (; going && record.offset < (uint64_t)status.st_size; record.number++) {
        if (read_record(file, (uint64_t)status.st_size, buffer, &record, error)) {
            going = visit(&record, context, error);
            record.offset += buffer->len;
        } else {
            going = false;
            error_prefix(error, "%s: context %" PRIu32 ", at byte %" PRIu64, path, record.number,
                         record.offset);
        }
    }
    fclose(file);
    g_free(read_ahead);
    return going;
}

static bool count_record(UpstreamRecord *record, void *count, G_GNUC_UNUSED Error *error)
{
    *(uint32_t *)count = record->number;
    return true;
}

bool upstream_check(const char *path, uint32_t *count, Error *error)
{
    *count = 0;
    return upstream_read(path, count_record, count, error);
}

// The same from .NET Core 3.1 to .NET 11, but for 131: a result at first, later an answer, and so kept.
static bool is_result_packet(uint8_t id)
{
    static const uint8_t later[] = {132, 133, 138, 146, 176, 179, 180, 185};
    return (id >= 113 && id <= 130) || memchr(later, id, sizeof later);
}

void upstream_record_thin(UpstreamRecord *record)
{
    size_t kept = RECORD_HEAD;
    for (size_t at = RECORD_HEAD, size; at < record->size - RECORD_TAIL; at += size) {
        size = packet_size(record->bytes + at);
        if (!is_result_packet(record->bytes[at])) {
            memmove(record->bytes + kept, record->bytes + at, size);
            kept += size;
        }
    }
    uint32_t length = GUINT32_TO_LE((uint32_t)(kept - RECORD_HEAD));
    memcpy(record->bytes + sizeof record_start, &length, sizeof length);
    memcpy(record->bytes + kept, record_end, RECORD_TAIL);
    record->size = kept + RECORD_TAIL;
}

XXH128_hash_t upstream_record_hash(const UpstreamRecord *record)
{
    return XXH3_128bits(record->bytes, record->size);
}
