#include "os/text_file.h"

#include "os/text_stream.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

enum {
    MAX_LINE_MIB = 32
};

static bool visit_line(GString *line, TextLineVisitor *visit, void *state, Error *error)
{
    if (!g_utf8_validate_len(line->str, line->len, NULL)) {
        return FAIL(error, "not UTF-8 text, nor UTF-16 with a byte order mark");
    }
    // Concatenated files have a byte order mark at the start of a later line.
    return visit(line->str + (g_str_has_prefix(line->str, UTF8_BOM) ? strlen(UTF8_BOM) : 0), state, error);
}

bool text_file_visit_stream(FILE *stream, const char *name, size_t max_bytes, TextLineVisitor *visit,
                            void *state, Error *error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    size_t line_number = 1;
    size_t byte_count = 0;
    bool ok = true;
    for (int byte = 0, previous = 0; ok && byte != EOF; previous = byte) {
        byte = getc_unlocked(stream);
        if (byte == EOF && ferror(stream)) {
            return FAIL(error, "cannot read %s: %s", name, g_strerror(errno));
        }
        if (byte != EOF && ++byte_count > max_bytes) {
            return text_stream_fail_too_large(name, max_bytes, error);
        }
        if (byte == '\r' || (byte == '\n' && previous != '\r') || (byte == EOF && line->len > 0)) {
            ok = visit_line(line, visit, state, error);
            line_number += ok;
            g_string_truncate(line, 0);
        } else if (byte == 0) {
            ok = FAIL(error, "not UTF-8 text, nor UTF-16 with a byte order mark");
        } else if (line->len >> 20 >= MAX_LINE_MIB) {
            ok = FAIL(error, "the line is longer than the limit of %d MiB", MAX_LINE_MIB);
        } else if (byte != '\n' && byte != EOF) {
            g_string_append_c(line, (char)byte);
        }
    }
    if (!ok) {
        error_prefix(error, "%s:%zu", name, line_number);
    }
    return ok;
}

bool text_file_visit_lines(const char *path, size_t max_bytes, TextLineVisitor *visit, void *state,
                           Error *error)
{
    FILE *stream = text_stream_open(path, max_bytes, error);
    if (!stream) {
        return false;
    }
    bool ok = text_file_visit_stream(stream, path, max_bytes, visit, state, error);
    fclose(stream);
    return ok;
}

static bool append_line(char *line, void *text, G_GNUC_UNUSED Error *error)
{
    g_string_append_c(g_string_append(text, line), '\n');
    return true;
}

char *text_file_read(const char *path, size_t max_bytes, Error *error)
{
    GString *text = g_string_new(NULL);
    bool ok = text_file_visit_lines(path, max_bytes, append_line, text, error);
    return g_string_free(text, !ok);
}
