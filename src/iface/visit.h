// Reading an entry's values by name. Nothing is written through a pointer, so a deck's own description is
// safe here.
#pragma once

#include "iface/interface.h"

typedef enum {
    VALUE_WORD,
    VALUE_TEXT,
    VALUE_BYTES,
    VALUE_NULL,
    VALUE_OPEN, // the values up to the matching VALUE_CLOSE are a struct's fields or an array's elements
    VALUE_CLOSE,
} ValueForm;

typedef struct {
    ValueForm form;
    const char *name;
    const Nesting *within; // the inner structs that hold it, which get no VALUE_OPEN; may be NULL
    bool in_answer;
    bool is_array; // for VALUE_OPEN and VALUE_CLOSE
    WordKind kind;
    uint64_t word;         // sign-extended where the type is signed; for VALUE_OPEN, the number of elements
    const uint64_t *place; // of the word, in the entry
    bool is_signed;
    const Enumeration *enumeration; // or NULL
    const char *label;              // the word's name in its enumeration, or NULL
    Bytes bytes;                    // followed by a 0
    size_t element_size;            // of VALUE_BYTES: 1, or 2 for UTF-16
} Value;

static inline bool value_is_named(const Value *value, const char *name)
{
    return *value->name == *name && strcmp(value->name, name) == 0;
}

typedef void ValueVisitor(const Value *value, void *state);

// Visits the key, then the answer. False where the entry does not fit the call.
bool entry_visit(const Interface *interface, const Entry *entry, ValueVisitor *visitor, void *state);

// The first word, text or bytes of that name in the answer, else in the key; VALUE_NULL where there is none.
// The result of a call is named "result".
Value entry_value(const Interface *interface, const Entry *entry, const char *name);
