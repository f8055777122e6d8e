#include "shim/glib_subset/glib.h"

#include <stdarg.h>
#include <stdio.h>

GString *g_string_append(GString *string, const char *suffix)
{
    Buffer buffer = {.data = (uint8_t *)string->str, .size = string->len, .capacity = string->allocated_len};
    buffer_put_text(&buffer, suffix);
    *string = (GString){.str = (char *)buffer.data, .len = buffer.size - 1, .allocated_len = buffer.capacity};
    return string;
}

GString *g_string_append_c(GString *string, char character)
{
    return g_string_append(string, (char[]){character, 0});
}

void g_string_append_printf(GString *string, const char *format, ...)
{
    char *formatted;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&formatted, format, arguments) >= 0) {
        g_string_append(string, formatted);
        free(formatted);
    }
    va_end(arguments);
}

GString *g_string_new(const char *content)
{
    return g_string_append(memory_zeroed(1, sizeof(GString)), content ? content : "");
}

GString *g_string_truncate(GString *string, size_t length)
{
    string->len = MIN(length, string->len);
    string->str[string->len] = 0;
    return string;
}

void string_free(GString *string)
{
    free(string->str);
    free(string);
}

bool g_str_has_prefix(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool g_strv_contains(const char *const *strings, const char *string)
{
    while (*strings && strcmp(*strings, string) != 0) {
        strings++;
    }
    return *strings != NULL;
}
