#include "startup/method_spec.h"

#include "dotnet/bytes.h"

#include <string.h>

enum {
    // A slot or a member reference in place of the row, a constraint, a change of module: never recorded.
    UNSUPPORTED_FLAGS = 0x08 | 0x10 | 0x20 | 0x80,
    TOKEN_TAG_BITS = 2, // a type's row is followed by a tag, which is 0 for a definition
    MAX_RANK = 32,
};

static const SimpleType simple_types[] = {
    {0x01, "System.Void", "void"},
    {0x02, "System.Boolean", "bool"},
    {0x03, "System.Char", "char"},
    {0x04, "System.SByte", "sbyte"},
    {0x05, "System.Byte", "byte"},
    {0x06, "System.Int16", "short"},
    {0x07, "System.UInt16", "ushort"},
    {0x08, "System.Int32", "int"},
    {0x09, "System.UInt32", "uint"},
    {0x0a, "System.Int64", "long"},
    {0x0b, "System.UInt64", "ulong"},
    {0x0c, "System.Single", "float"},
    {0x0d, "System.Double", "double"},
    {0x0e, "System.String", "System.String"},
    {0x16, "System.TypedReference", "System.TypedReference"},
    {0x18, "System.IntPtr", "nint"},
    {0x19, "System.UIntPtr", "nuint"},
    {0x1c, "System.Object", "System.Object"},
    {ELEMENT_CANON, "System.__Canon", "System.__Canon"},
};

const SimpleType *simple_type_by_element(Element element)
{
    for (size_t i = 0; i < G_N_ELEMENTS(simple_types); i++) {
        if (simple_types[i].element == element) {
            return &simple_types[i];
        }
    }
    return NULL;
}

const SimpleType *simple_type_by_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(simple_types); i++) {
        if (strcmp(simple_types[i].name, name) == 0) {
            return &simple_types[i];
        }
    }
    return NULL;
}

MethodSpec *method_spec_new(uint32_t row)
{
    MethodSpec *spec = g_new(MethodSpec, 1);
    *spec = (MethodSpec){
        .flags = SPEC_HAS_OWNER, .row = row, .nodes = g_array_sized_new(FALSE, FALSE, sizeof(TypeNode), 8)};
    return spec;
}

void method_spec_free(MethodSpec *spec)
{
    if (spec) {
        g_array_unref(spec->nodes);
        g_free(spec);
    }
}

typedef struct {
    const uint8_t *at, *end;
    uint16_t module;
    size_t module_count;
    GArray *nodes;
    Error *error;
} Parser;

static bool parse_number(Parser *parser, const char *what, uint32_t least, uint32_t most, uint32_t *value)
{
    size_t size = load_compressed(parser->at, parser->end, value);
    if (size == 0) {
        return FAIL(parser->error, "a method's signature breaks off before its %s", what);
    }
    parser->at += size;
    return (*value >= least && *value <= most) ||
           FAIL(parser->error, "a method's signature has %u for its %s", *value, what);
}

static bool parse_element(Parser *parser, Element *element)
{
    uint32_t value = 0;
    bool ok = parse_number(parser, "element type", 1, ELEMENT_MODULE, &value);
    *element = (Element)value;
    return ok;
}

// A class or value type, whose first element is in the node already.
static bool parse_named_type(Parser *parser, TypeNode *node)
{
    uint32_t module = parser->module;
    if (node->element == ELEMENT_MODULE &&
        !(parse_number(parser, "module", 0, (uint32_t)parser->module_count - 1, &module) &&
          parse_element(parser, &node->element))) {
        return false;
    }
    node->module = (uint16_t)module;
    bool is_instance = node->element == ELEMENT_GENERIC_INSTANCE;
    if (is_instance && !parse_element(parser, &node->element)) {
        return false;
    }
    if (!type_node_has_module(node)) {
        return FAIL(parser->error, "a method's signature has the element type 0x%02x", node->element);
    }
    uint32_t token = 0;
    if (!parse_number(parser, "type token", 1 << TOKEN_TAG_BITS, SPEC_MAX_ROW << TOKEN_TAG_BITS, &token)) {
        return false;
    }
    node->number = token >> TOKEN_TAG_BITS;
    if (node->number << TOKEN_TAG_BITS != token) {
        return FAIL(parser->error,
                    "a method's signature names a type by something other than its definition");
    }
    return !is_instance ||
           parse_number(parser, "number of type arguments", 1, UINT16_MAX, &node->child_count);
}

// All that precedes a type's children.
static bool parse_node(Parser *parser, TypeNode *node)
{
    if (!parse_element(parser, &node->element)) {
        return false;
    }
    switch (node->element) {
    case ELEMENT_POINTER:
    case ELEMENT_BYREF:
    case ELEMENT_ARRAY:
    case ELEMENT_VECTOR:
    case ELEMENT_NATIVE_VALUETYPE:
        node->child_count = 1;
        return true;
    case ELEMENT_FUNCTION_POINTER: {
        bool ok = parse_number(parser, "calling convention", 0, INT8_MAX, &node->number) &&
                  parse_number(parser, "number of parameters", 0, UINT16_MAX, &node->child_count);
        node->child_count++; // the return type
        return ok;
    }
    default:
        return simple_type_by_element(node->element) || parse_named_type(parser, node);
    }
}

static bool parse_type(Parser *parser, unsigned depth)
{
    if (depth == SPEC_MAX_DEPTH) {
        return FAIL(parser->error, "a method's signature nests more than %d types", SPEC_MAX_DEPTH);
    }
    TypeNode node = {0};
    guint index = parser->nodes->len;
    bool ok = parse_node(parser, &node);
    g_array_append_val(parser->nodes, node);
    for (uint32_t i = 0; ok && i < node.child_count; i++) {
        ok = parse_type(parser, depth + 1);
    }
    if (ok && node.element == ELEMENT_ARRAY) {
        uint32_t none = 0;
        ok = parse_number(parser, "rank", 1, MAX_RANK,
                          &g_array_index(parser->nodes, TypeNode, index).number) &&
             parse_number(parser, "number of array sizes", 0, 0, &none) &&
             parse_number(parser, "number of array bounds", 0, 0, &none);
    }
    return ok;
}

static bool parse_method(Parser *parser, MethodSpec *spec)
{
    if (parser->module >= parser->module_count) {
        return FAIL(parser->error, "a record names module %u, and there are %zu modules", parser->module,
                    parser->module_count);
    }
    if (!parse_number(parser, "flags", 0, UINT16_MAX, &spec->flags)) {
        return false;
    }
    if ((spec->flags & (UNSUPPORTED_FLAGS | SPEC_HAS_OWNER)) != SPEC_HAS_OWNER) {
        return FAIL(parser->error, "a method's signature has the flags 0x%x", spec->flags);
    }
    bool ok = parse_type(parser, 0) && parse_number(parser, "row", 1, SPEC_MAX_ROW, &spec->row);
    if (ok && spec->flags & SPEC_HAS_ARGUMENTS) {
        ok = parse_number(parser, "number of type arguments", 1, UINT16_MAX, &spec->argument_count);
    }
    for (uint32_t i = 0; ok && i < spec->argument_count; i++) {
        ok = parse_type(parser, 0);
    }
    return ok &&
           (parser->at == parser->end || FAIL(parser->error, "a method's signature has bytes left over"));
}

MethodSpec *method_spec_parse(GBytes *bytes, uint16_t module, size_t module_count, Error *error)
{
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    MethodSpec *spec = method_spec_new(0);
    Parser parser = {data, size ? data + size : data, module, module_count, spec->nodes, error};
    if (!parse_method(&parser, spec)) {
        method_spec_free(spec);
        return NULL;
    }
    return spec;
}

MethodSpec *method_spec_of_entry(const StartupProfile *profile, const StartupEntry *entry)
{
    Error impossible;
    return entry->signature
               ? method_spec_parse(entry->signature, entry->module, profile->modules->len, &impossible)
               : NULL;
}

static void append_compressed(GByteArray *bytes, uint32_t value)
{
    if (value >= 0x4000) {
        append_u8(bytes, 0xc0 | value >> 24);
        append_u8(bytes, value >> 16);
        append_u8(bytes, value >> 8);
    } else if (value >= 0x80) {
        append_u8(bytes, 0x80 | value >> 8);
    }
    append_u8(bytes, value);
}

// Returns the node after the type.
static const TypeNode *append_type(GByteArray *bytes, const TypeNode *node, uint16_t module)
{
    bool is_named = type_node_has_module(node);
    bool is_instance = is_named && node->child_count > 0;
    if (is_named && node->module != module) {
        append_u8(bytes, ELEMENT_MODULE);
        append_compressed(bytes, node->module);
    }
    if (is_instance) {
        append_u8(bytes, ELEMENT_GENERIC_INSTANCE);
    }
    append_u8(bytes, node->element);
    if (is_named) {
        append_compressed(bytes, node->number << TOKEN_TAG_BITS);
    }
    if (is_instance) {
        append_compressed(bytes, node->child_count);
    }
    if (node->element == ELEMENT_FUNCTION_POINTER) {
        append_u8(bytes, node->number);
        append_compressed(bytes, node->child_count - 1);
    }
    const TypeNode *next = node + 1;
    for (uint32_t i = 0; i < node->child_count; i++) {
        next = append_type(bytes, next, module);
    }
    if (node->element == ELEMENT_ARRAY) {
        append_compressed(bytes, node->number);
        append_u16(bytes, 0); // no sizes, no bounds
    }
    return next;
}

GBytes *method_spec_encode(const MethodSpec *spec, uint16_t module)
{
    GByteArray *bytes = g_byte_array_new();
    append_compressed(bytes, spec->flags | (spec->argument_count ? SPEC_HAS_ARGUMENTS : 0));
    const TypeNode *next = append_type(bytes, method_spec_node(spec, 0), module);
    append_compressed(bytes, spec->row);
    if (spec->argument_count > 0) {
        append_compressed(bytes, spec->argument_count);
    }
    for (uint32_t i = 0; i < spec->argument_count; i++) {
        next = append_type(bytes, next, module);
    }
    return g_byte_array_free_to_bytes(bytes);
}
