// The run-time values that a JIT was given: the contents of static readonly fields and of their objects, and
// IL that the application generated. They are the application's data, and may be secrets.
#pragma once

#include "deck/context.h"

#include <glib.h>

typedef struct {
    char *name;      // "Config:Limit"; within an object, "Config:Key[3]" or "Config:Table+16"
    char *field;     // the start of `name` that names a field: an index or offset may itself be a value
    char *value;     // as text
    GBytes *content; // the value as the code may hold it, little-endian; NULL for a string or an object
} StaticValue;

typedef struct {
    GPtrArray *values; // StaticValue *, each once, in the order found
    GHashTable *known;
    bool affects_numbers; // any number in the code may be computed from a run-time value
    bool affects_strings; // any string that the code refers to may be one
} Statics;

Statics *statics_new(void);
void statics_free(Statics *statics); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statics, statics_free)

void statics_add_context(Statics *statics, const Context *context);
void statics_add_all(Statics *statics, const Statics *more);

static inline bool statics_affect_code(const Statics *statics)
{
    return statics->affects_numbers || statics->affects_strings;
}
