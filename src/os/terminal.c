#include "os/terminal.h"

#include <glib.h>
#include <unistd.h>

static void put_text(FILE *stream, const char *text, bool keep_layout)
{
    const char *unwritten = text;
    while (*text) {
        if ((*text >= ' ' && *text <= '~') || (keep_layout && (*text == '\n' || *text == '\t'))) {
            text++;
            continue;
        }
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(character) && !g_unichar_iscntrl(character)) {
            text = g_utf8_next_char(text);
            continue;
        }
        fwrite(unwritten, 1, (size_t)(text - unwritten), stream);
        fprintf(stream, "\\x%02x", (unsigned char)*text);
        unwritten = ++text;
    }
    fwrite(unwritten, 1, (size_t)(text - unwritten), stream);
}

void terminal_put(FILE *stream, const char *text)
{
    put_text(stream, text, false);
}

void terminal_put_lines(FILE *stream, const char *text)
{
    put_text(stream, text, true);
}

Screen screen_of(FILE *stream)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return (Screen){stream, isatty(fileno(stream)) && !(no_colour && *no_colour) &&
                                g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}

void screen_put(const Screen *screen, const char *style, const char *text)
{
    bool is_styled = style && screen->has_colour;
    if (is_styled) {
        fprintf(screen->stream, "\033[%sm", style);
    }
    terminal_put(screen->stream, text);
    fputs(is_styled ? "\033[0m" : "", screen->stream);
}
