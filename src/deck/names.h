// The names of a context's handles, printed from their namings: as the JIT prints them, or exactly.
#pragma once

#include "deck/context.h"

#include <glib.h>

// Appends to `text`; "<unknown>" where the deck cannot tell. Primitive types are spelt as by the JIT of
// `spelling`, or by the recording JIT where that is NULL.
void name_method(GString *text, const Context *context, uint64_t method, const Interface *spelling);

// Two parts of that name: the parameter types, separated by commas, and the return type unless it is void.
void name_signature(GString *parameters, GString *return_type, const Context *context, uint64_t method);

// Any handle that has a naming: a method, a class, a field, or a string literal, which is given in quotes.
// False where it has none, and then nothing is appended.
bool name_handle(GString *text, const Context *context, uint64_t handle, const Interface *spelling);

// Appends the metadata name of a type, or of a member of the type `owner`. `owner` is "" for a type.
typedef void NameAppender(GString *text, const char *assembly, const char *owner, const char *name,
                          void *state);

typedef struct {
    bool shows_assemblies;     // as ASSEMBLY!TYPE
    bool is_format_1_subset;   // leaves out what decks of format 1 lack, so that names match between formats
    NameAppender *append_name; // NULL appends each name as it is
    void *state;
} ExactStyle;

// The same, but with what the JIT leaves out: it prints List<Color> as List`1[int], a `ref short` as byref,
// and a generic parameter as its argument. Primitive types are spelt alike for every version.
bool name_handle_exactly(GString *text, const Context *context, uint64_t handle, const ExactStyle *style);

// Appends the types of a slotTypes or tokenTypes entry, separated by commas.
void name_lookup_types(GString *text, const Context *context, const Entry *entry, const ExactStyle *style);

// UTF-16, in quotes.
void name_literal(GString *text, Bytes units);

// The simple name of the assembly that defines the method, class or field, or "". It lasts as long as the
// context.
const char *name_assembly(const Context *context, uint64_t handle);
