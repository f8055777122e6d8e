#include "cli/print.h"

#include "os/terminal.h"

#include <string.h>
#include <unistd.h>

static void print_line(const char *message)
{
    fflush(stdout);
    fprintf(stderr, "%s: ", g_get_prgname());
    terminal_put(stderr, message);
    fputc('\n', stderr);
}

int print_error(const Error *error)
{
    print_line(error->message);
    return (int)error->status;
}

int print_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_line(message);
    return STATUS_BAD_INPUT;
}

void print_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_line(message);
}

void print_notes(const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++) {
        print_line(lines->pdata[i]);
    }
}

void print_json(json_t *document)
{
    json_dumpf(document, stdout, JSON_INDENT(2));
    fputc('\n', stdout);
    json_decref(document);
}

void append_option(GString *command, const char *option, const char *value)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,/:@";
    g_autofree char *word = *value && !value[strspn(value, plain)] ? g_strdup(value) : g_shell_quote(value);
    g_string_append_printf(command, "%s%s %s", option ? " " : "", option ? option : "", word);
}

void print_jit_output(FILE *stream, const char *text)
{
    if (*text && isatty(fileno(stream))) {
        terminal_put_lines(stream, text);
    } else {
        fputs(text, stream);
    }
}
