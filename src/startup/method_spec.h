// The signature by which a profile names one instantiation of a method or of its class, decoded.
#pragma once

#include "dotnet/element_type.h"
#include "startup/profile.h"

// A type is a node followed by its children: type arguments, or the one element type.
typedef struct {
    Element element; // never GENERIC_INSTANCE or MODULE
    uint16_t module; // class, value type
    uint32_t number; // class, value type: its row. Array: its rank. Function pointer: its calling convention.
    uint32_t child_count;
} TypeNode;

enum {
    SPEC_HAS_ARGUMENTS = 0x04,
    SPEC_HAS_OWNER = 0x40,
    SPEC_MAX_DEPTH = 256,
    SPEC_MAX_ROW = 0xffffff,
};

typedef struct {
    uint32_t flags;
    uint32_t row;            // of the method
    uint32_t argument_count; // the method's own type arguments
    GArray *nodes;           // TypeNode: the owning type, then those arguments
} MethodSpec;

// A type that is one byte in a signature.
typedef struct {
    Element element;
    const char *name;       // "System.Int32"
    const char *short_name; // "int", as the JIT prints it
} SimpleType;

// NULL for any other type.
const SimpleType *simple_type_by_element(Element element);
const SimpleType *simple_type_by_name(const char *name);

MethodSpec *method_spec_new(uint32_t row);
void method_spec_free(MethodSpec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MethodSpec, method_spec_free)

static inline TypeNode *method_spec_node(const MethodSpec *spec, size_t index)
{
    return &g_array_index(spec->nodes, TypeNode, index);
}

static inline bool type_node_has_module(const TypeNode *node)
{
    return node->element == ELEMENT_CLASS || node->element == ELEMENT_VALUETYPE;
}

// `module` is the method's: types are in that one unless they say otherwise.
MethodSpec *method_spec_parse(GBytes *bytes, uint16_t module, size_t module_count, Error *error);
GBytes *method_spec_encode(const MethodSpec *spec, uint16_t module);

// For an entry of a parsed profile; NULL where it has no signature.
MethodSpec *method_spec_of_entry(const StartupProfile *profile, const StartupEntry *entry);
