// The shim links no GLib, but prints method names with the same code as jitdeck. This header stands in for
// GLib's when that code is compiled into the shim, and has only what it uses.
#pragma once

#include "base/buffer.h"

#include <inttypes.h>

#define G_GINT64_MODIFIER "l"
#define G_GUINT64_FORMAT PRIu64
#define MIN(one, other) ((one) < (other) ? (one) : (other))

#define G_DEFINE_AUTOPTR_CLEANUP_FUNC(type, free_function)                                                   \
    static inline void clean_up_##type(type **pointer) /* NOLINT(bugprone-macro-parentheses): a type */      \
    {                                                                                                        \
        if (*pointer) {                                                                                      \
            free_function(*pointer);                                                                         \
        }                                                                                                    \
    }
#define g_autoptr(type)                                                                                      \
    __attribute__((cleanup(clean_up_##type))) type * /* NOLINT(bugprone-macro-parentheses) */

typedef uint32_t gunichar;

typedef struct {
    char *str;
    size_t len;
    size_t allocated_len;
} GString;

GString *g_string_append(GString *string, const char *suffix);
GString *g_string_append_c(GString *string, char character);
void g_string_append_printf(GString *string, const char *format, ...) __attribute__((format(printf, 2, 3)));
GString *g_string_new(const char *content);
GString *g_string_truncate(GString *string, size_t length);
void string_free(GString *string);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GString, string_free)

bool g_str_has_prefix(const char *string, const char *prefix);
bool g_strv_contains(const char *const *strings, const char *string);

// Only for printing string literals, which the shim does not do. The linker removes their callers.
bool g_unichar_isprint(gunichar character);
GString *g_string_append_unichar(GString *string, gunichar character);
