#include "shim/type_blob_writer.h"

#include "dotnet/element_type.h"
#include "dotnet/load.h"
#include "dotnet/metadata_types.h"
#include "iface/signature.h"
#include "shim/modules.h"

enum {
    MAX_DEPTH = 64,
    // A TypeDefOrRef coded index.
    TAG_BITS = 2,
    TAG_MASK = 3,
    TAG_OF_DEFINITION = 0,
    TAG_OF_REFERENCE = 1,
};

typedef struct {
    unsigned depth;
    bool is_printed; // false behind a pointer, where the JIT prints no type
} Position;

void type_blob_start(TypeBlobWriter *writer, const Metadata *metadata)
{
    writer->metadata = metadata;
    writer->blob.size = writer->enum_types.size = writer->handles.count = 0;
    writer->has_enum = writer->has_unknown_value_type = false;
}

uint32_t read_compressed_integer(Cursor *source)
{
    uint32_t value = 0;
    size_t size = load_compressed(source->next, source->end, &value);
    source->next += size;
    source->failed |= size == 0;
    return value;
}

static uint8_t read_byte(Cursor *source)
{
    Bytes byte = cursor_take(source, 1);
    return byte.size ? *byte.data : 0;
}

static uint32_t copy_integer(TypeBlobWriter *writer, Cursor *source)
{
    uint32_t value = read_compressed_integer(source);
    buffer_put_number(&writer->blob, value);
    return value;
}

// Appends the assembly and the name that a token stands for. Returns the name, which holds until `blob`
// grows.
static Bytes add_type_name(TypeBlobWriter *writer, Cursor *source)
{
    uint32_t token = read_compressed_integer(source);
    if (!writer->metadata || (token & TAG_MASK) > TAG_OF_REFERENCE) {
        source->failed = true;
        return (Bytes){0};
    }
    TableId table = (token & TAG_MASK) == TAG_OF_DEFINITION ? TABLE_TYPE : TABLE_TYPE_REFERENCE;
    buffer_put_text(&writer->blob, metadata_get_type_assembly(writer->metadata, table, token >> TAG_BITS));
    size_t start = writer->blob.size;
    metadata_append_type_name(writer->metadata, table, token >> TAG_BITS, &writer->blob);
    buffer_put_text(&writer->blob, "");
    return (Bytes){.data = writer->blob.data + start, .size = writer->blob.size - start - 1};
}

static void add_value_type(TypeBlobWriter *writer, Cursor *source, Position position)
{
    size_t start = writer->blob.size;
    Bytes name = add_type_name(writer, source);
    uint8_t type = TYPE_VALUE_CLASS;
    if (position.is_printed && !source->failed) {
        type = modules_find_value_type((const char *)writer->blob.data + start, name);
    }
    writer->has_unknown_value_type |= type == 0;
    uint8_t enum_type = type == TYPE_VALUE_CLASS ? 0 : type;
    writer->has_enum |= enum_type != 0;
    buffer_put(&writer->enum_types, &enum_type, 1);
}

static void add_handle(TypeBlobWriter *writer, Cursor *source)
{
    uint64_t handle = cursor_fixed64(source);
    // Only the runtime's own signatures may hold pointers.
    source->failed |= writer->metadata != NULL;
    VECTOR_PUSH(&writer->handles, handle);
}

static void skip_integer_list(Cursor *source)
{
    for (uint32_t count = read_compressed_integer(source); count > 0 && !source->failed; count--) {
        read_compressed_integer(source);
    }
}

static void add_signature(TypeBlobWriter *writer, Cursor *source, Position position);

static void add_types(TypeBlobWriter *writer, Cursor *source, uint32_t count, Position outer)
{
    Position position = {.depth = outer.depth + 1, .is_printed = outer.is_printed};
    Position hidden = {.depth = position.depth, .is_printed = false};
    source->failed |= position.depth > MAX_DEPTH;
    for (; count > 0 && !source->failed; count--) {
        uint8_t element = read_byte(source);
        buffer_put(&writer->blob, &element, 1);
        switch (element) {
        case ELEMENT_VALUETYPE:
            add_value_type(writer, source, position);
            break;
        case ELEMENT_CLASS:
            add_type_name(writer, source);
            break;
        case ELEMENT_HANDLE:
            add_handle(writer, source);
            break;
        case ELEMENT_CLASS_PARAMETER:
        case ELEMENT_METHOD_PARAMETER:
            copy_integer(writer, source);
            break;
        case ELEMENT_REQUIRED_MODIFIER:
        case ELEMENT_OPTIONAL_MODIFIER:
            add_type_name(writer, source);
            add_types(writer, source, 1, position);
            break;
        case ELEMENT_HANDLE_MODIFIER:
            read_byte(source);
            add_handle(writer, source);
            add_types(writer, source, 1, position);
            break;
        case ELEMENT_POINTER:
        case ELEMENT_BYREF:
            add_types(writer, source, 1, hidden);
            break;
        case ELEMENT_VECTOR:
        case ELEMENT_SENTINEL:
            add_types(writer, source, 1, position);
            break;
        case ELEMENT_ARRAY:
            add_types(writer, source, 1, position);
            copy_integer(writer, source); // the rank
            skip_integer_list(source);    // the sizes
            skip_integer_list(source);    // the lower bounds
            break;
        case ELEMENT_GENERIC_INSTANCE:
            add_types(writer, source, 1, position);
            add_types(writer, source, copy_integer(writer, source), position);
            break;
        case ELEMENT_FUNCTION_POINTER:
            add_signature(writer, source, hidden);
            break;
        default:
            break;
        }
    }
}

static void add_signature(TypeBlobWriter *writer, Cursor *source, Position position)
{
    uint8_t convention = read_byte(source);
    buffer_put_number(&writer->blob, convention);
    if (convention & CONVENTION_GENERIC) {
        copy_integer(writer, source);
    }
    uint32_t parameter_count = copy_integer(writer, source);
    add_types(writer, source, 1 + parameter_count, position);
}

void type_blob_add_type(TypeBlobWriter *writer, Cursor *source)
{
    add_types(writer, source, 1, (Position){.is_printed = false});
}

void type_blob_add_signature(TypeBlobWriter *writer, Cursor *source)
{
    add_signature(writer, source, (Position){.is_printed = true});
}

void type_blob_free(TypeBlobWriter *writer)
{
    buffer_free(&writer->blob);
    buffer_free(&writer->enum_types);
    free(writer->handles.items);
}
