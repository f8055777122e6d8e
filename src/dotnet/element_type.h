// What a type starts with in a signature (ECMA-335, II.23.1.16).
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The other primitive types have only numbers here.
typedef enum {
    ELEMENT_VOID = 0x01,
    ELEMENT_FLOAT = 0x0c,
    ELEMENT_DOUBLE = 0x0d,
    ELEMENT_STRING = 0x0e,
    ELEMENT_POINTER = 0x0f,
    ELEMENT_BYREF = 0x10,
    ELEMENT_VALUETYPE = 0x11,
    ELEMENT_CLASS = 0x12,
    ELEMENT_CLASS_PARAMETER = 0x13,
    ELEMENT_ARRAY = 0x14,
    ELEMENT_GENERIC_INSTANCE = 0x15,
    ELEMENT_TYPED_REFERENCE = 0x16,
    ELEMENT_NATIVE_INT = 0x18,
    ELEMENT_NATIVE_UINT = 0x19,
    ELEMENT_FUNCTION_POINTER = 0x1b,
    ELEMENT_OBJECT = 0x1c,
    ELEMENT_VECTOR = 0x1d,
    ELEMENT_METHOD_PARAMETER = 0x1e,
    ELEMENT_REQUIRED_MODIFIER = 0x1f,
    ELEMENT_OPTIONAL_MODIFIER = 0x20,
    ELEMENT_HANDLE = 0x21,           // only in signatures that the runtime builds: a class handle follows
    ELEMENT_HANDLE_MODIFIER = 0x22,  // likewise: a flag byte and a class handle follow
    ELEMENT_NATIVE_VALUETYPE = 0x3d, // these three only in start-up profiles
    ELEMENT_CANON = 0x3e,
    ELEMENT_MODULE = 0x3f,
    ELEMENT_SENTINEL = 0x41,
} Element;

// In a method signature's first byte.
enum {
    CONVENTION_GENERIC = 0x10,
    CONVENTION_HAS_THIS = 0x20,
    CONVENTION_EXPLICIT_THIS = 0x40,
};

// Whether the method has a `this` that is not among its parameters.
static inline bool convention_has_this(uint64_t convention)
{
    return (convention & (CONVENTION_HAS_THIS | CONVENTION_EXPLICIT_THIS)) == CONVENTION_HAS_THIS;
}
