// What jitdeck itself reads of a method's signature.
#pragma once

#include "iface/interface.h"

// CorInfoType, as .NET 8 to 10 number it.
enum {
    TYPE_VOID = 0x01,
    TYPE_NATIVE_INT = 0x0c,
    TYPE_NATIVE_UINT = 0x0d,
    TYPE_FLOAT = 0x0e,
    TYPE_DOUBLE = 0x0f,
    TYPE_STRING = 0x10,
    TYPE_POINTER = 0x11,
    TYPE_BYREF = 0x12,
    TYPE_VALUE_CLASS = 0x13,
    TYPE_CLASS = 0x14,
    TYPE_MASK = 0x3f, // above it are modifiers
};

// A type in that version's numbers as one of the above, without its modifiers.
static inline uint64_t type_from_version(const Interface *interface, uint64_t type)
{
    type &= TYPE_MASK;
    return type < interface->constant.type_pointer ? type
                                                   : type - interface->constant.type_pointer + TYPE_POINTER;
}

static inline uint64_t type_to_version(const Interface *interface, uint64_t type)
{
    return type < TYPE_POINTER ? type : type - TYPE_POINTER + interface->constant.type_pointer;
}

// Returns the CorInfoType of an ECMA-335 element type that the JIT prints without a class, or 0.
uint8_t type_from_element(uint8_t element);

// Whether the JIT prints the type by the name of its class.
static inline bool type_has_class(uint64_t type)
{
    return type == TYPE_STRING || type >= TYPE_VALUE_CLASS;
}

typedef struct {
    bool has_this;
    bool is_async;        // the variant of a Task-returning method that returns the task's result
    uint64_t return_type; // in the version's numbers
    uint64_t return_class;
    uint64_t exact_return_class; // also for an enum or a pointer
    uint64_t argument_count;
    uint64_t arguments; // the handle of the first
    size_t type_argument_count;
    const uint64_t *type_arguments; // the method's own, as class handles in the entry
} Signature;

// `entry` is one of getMethodSig.
Signature signature_of(const Interface *interface, const Entry *entry);
