#include "report/csv.h"

#include "report/wording.h"

#include <string.h>

static void put_field(FILE *stream, const char *text, const char *needs_quotes)
{
    if (!text || !*text) {
        return;
    }
    g_autofree char *printable = wording_printable(text, false);
    bool quoted = strpbrk(printable, needs_quotes) != NULL;
    char first = printable[strspn(printable, " ")];
    fputs(quoted ? "\"" : "", stream);
    fputs(first && strchr("=+-@", first) ? "'" : "", stream);
    for (const char *rest = printable; *rest;) {
        size_t length = strcspn(rest, "\"");
        fwrite(rest, 1, length, stream);
        rest += length;
        if (*rest) {
            fputs("\"\"", stream);
            rest++;
        }
    }
    fputs(quoted ? "\"" : "", stream);
}

void csv_put_text(FILE *stream, const char *text)
{
    // Some locales split at semicolons.
    put_field(stream, text, ",;\"");
}

void tsv_put_text(FILE *stream, const char *text)
{
    put_field(stream, text, "\"");
}
