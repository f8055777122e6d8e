#include "os/text_stream.h"

#include "os/scratch_file.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    BLOCK_BYTES = 1 << 16,
};

// Each of these stops at a write error, and after the first block that passes `max_bytes`.
typedef void CopyFunction(FILE *from, FILE *to, size_t max_bytes);

static bool may_copy_more(FILE *to, size_t max_bytes)
{
    return !ferror(to) && (uint64_t)ftello(to) <= max_bytes;
}

static void copy_bytes(FILE *from, FILE *to, size_t max_bytes)
{
    char block[BLOCK_BYTES];
    for (size_t size; may_copy_more(to, max_bytes) && (size = fread(block, 1, sizeof block, from)) > 0;) {
        fwrite(block, 1, size, to);
    }
}

// Half a character at the very end is dropped: the file was cut off there, which its reader will see.
static void copy_utf16(FILE *from, FILE *to, size_t max_bytes)
{
    GIConv converter = g_iconv_open("UTF-8", "UTF-16");
    char block[BLOCK_BYTES];
    char converted[2 * BLOCK_BYTES];
    gsize left = 0;
    for (size_t size;
         may_copy_more(to, max_bytes) && (size = fread(block + left, 1, sizeof block - left, from)) > 0;) {
        char *in = block;
        char *out = converted;
        gsize room = sizeof converted;
        left += size;
        while (g_iconv(converter, &in, &left, &out, &room) == (gsize)-1 && errno == EILSEQ) {
            // Half a surrogate pair, as a string literal may hold.
            *out++ = '?';
            room--;
            in += 2;
            left -= 2;
        }
        fwrite(converted, 1, (size_t)(out - converted), to);
        memmove(block, in, left);
    }
    g_iconv_close(converter);
}

// Closes `from`.
static FILE *spool(FILE *from, CopyFunction *copy, const char *path, size_t max_bytes, Error *error)
{
    FILE *to = scratch_file_on_disk(error);
    if (to) {
        copy(from, to, max_bytes);
    }
    if (to && (ferror(from) || fflush(to) != 0 || ferror(to) || fseek(to, 0, SEEK_SET) != 0)) {
        error_set(error, STATUS_BAD_INPUT, "cannot copy %s to a temporary file: %s", path, g_strerror(errno));
        g_clear_pointer(&to, fclose);
    }
    fclose(from);
    return to;
}

bool text_stream_fail_too_large(const char *path, size_t max_bytes, Error *error)
{
    g_autofree char *limit = g_format_size_full(max_bytes, G_FORMAT_SIZE_IEC_UNITS);
    return FAIL(error, "%s is larger than the limit of %s", path, limit);
}

// Closes `stream` and returns NULL if it is too large. Accepts NULL.
static FILE *check_size(FILE *stream, const char *path, size_t max_bytes, Error *error)
{
    struct stat status;
    if (stream && fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) &&
        (uint64_t)status.st_size > max_bytes) {
        text_stream_fail_too_large(path, max_bytes, error);
        g_clear_pointer(&stream, fclose);
    }
    return stream;
}

FILE *text_stream_open(const char *path, size_t max_bytes, Error *error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (fseek(stream, 0, SEEK_SET) != 0) {
        stream = spool(stream, copy_bytes, path, max_bytes, error);
    }
    stream = check_size(stream, path, max_bytes, error);
    if (!stream) {
        return NULL;
    }
    char start[sizeof UTF8_BOM] = "";
    if (fread(start, 1, strlen(UTF8_BOM), stream) == 0 && ferror(stream)) {
        error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, g_strerror(errno));
        fclose(stream);
        return NULL;
    }
    fseek(stream, strcmp(start, UTF8_BOM) == 0 ? (long)strlen(UTF8_BOM) : 0, SEEK_SET);
    if (g_str_has_prefix(start, "\xFF\xFE") || g_str_has_prefix(start, "\xFE\xFF")) {
        return check_size(spool(stream, copy_utf16, path, max_bytes, error), path, max_bytes, error);
    }
    return stream;
}
