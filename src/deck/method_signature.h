// What a method's naming holds about its signature.
#pragma once

#include "deck/context.h"
#include "iface/signature.h"

typedef struct {
    // From getMethodSig. Where there is a blob and no such entry, only the type arguments are set.
    Signature fields;
    bool has_fields;
    bool has_parameter_entries; // getArgType and its like follow the getMethodSig entry
    Bytes blob;                 // a type blob from metadata; NULL data where the naming has none
    Bytes enum_types;           // for the blob's value types; empty where none is an enum
} MethodSignature;

// It points into the context's namings.
MethodSignature get_method_signature(const Context *context, uint64_t method);

// The class handles of an entry's answer, which must be adjacent: those of methodSignature, slotTypes or
// functionPointerTypes.
const uint64_t *get_answer_classes(const Entry *entry, size_t *count);
