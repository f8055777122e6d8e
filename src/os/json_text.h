// Users' text as JSON, and the members of an object.
#pragma once

#include <glib.h>
#include <jansson.h>

// Names and paths need not be UTF-8, which Jansson insists on. NULL gives JSON's null.
static inline json_t *json_text(const char *text)
{
    if (!text) {
        return json_null();
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

// NULL where the member is absent or no string.
static inline const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

// 0 where the member is absent or no integer.
static inline json_int_t json_integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}
