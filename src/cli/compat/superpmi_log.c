#include "cli/compat/superpmi_log.h"

#include "os/output.h"
#include "os/terminal.h"

#include <glib.h>
#include <string.h>

static const char *shown = "a";
static FILE *file;

bool log_set_verbosity(const char *letters, Error *error)
{
    shown = letters;
    return !letters[strspn(letters, "ewminvdaq")] ||
           FAIL(error, "-verbosity takes letters from ewminvdaq, not '%s'", letters);
}

bool log_set_file(const char *path, char *const *arguments, Error *error)
{
    for (; *arguments; arguments++) {
        if (*arguments != path && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            output_would_replace(path, *arguments)) {
            return FAIL(error, "cannot write the log to %s, which the command also names", path);
        }
    }
    g_clear_pointer(&file, fclose);
    file = output_open_log(path, error);
    return file != NULL;
}

static void put_line(FILE *stream, LogKind kind, const char *message)
{
    static const char *const prefixes[G_MAXINT8] = {[LOG_ERROR] = "ERROR: ",
                                                    [LOG_WARNING] = "WARNING: ",
                                                    [LOG_MISSING] = "MISSING: ",
                                                    [LOG_ISSUE] = "ISSUE: "};
    fputs(prefixes[kind] ? prefixes[kind] : "", stream);
    terminal_put(stream, message);
    fputc('\n', stream);
    fflush(stream);
}

void log_line(LogKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (strchr(shown, 'q') || !(strchr(shown, 'a') || strchr(shown, (int)kind))) {
        return;
    }
    fflush(stdout);
    put_line(kind == LOG_ERROR || kind == LOG_WARNING ? stderr : stdout, kind, message);
    if (file) {
        put_line(file, kind, message);
    }
}

int log_error(const Error *error)
{
    log_line(LOG_ERROR, "%s", error->message);
    return (int)error->status;
}
