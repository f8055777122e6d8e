#include "dotnet/metadata.h"

#include "dotnet/load.h"

#include <string.h>

// A column is the number of the table that it indexes, or one of these.
enum {
    // Coded indexes, in the order of `coded_indexes`.
    TYPE_DEF_OR_REF = 0x40,
    HAS_CONSTANT,
    HAS_ATTRIBUTE,
    HAS_MARSHAL,
    HAS_SECURITY,
    MEMBER_PARENT,
    HAS_SEMANTICS,
    METHOD_DEF_OR_REF,
    MEMBER_FORWARDED,
    IMPLEMENTATION,
    ATTRIBUTE_TYPE,
    RESOLUTION_SCOPE,
    TYPE_OR_METHOD,
    // Heap indexes, in the order of their bits in the tables' header.
    STRING,
    GUID,
    BLOB,
    U16,
    U32,
};

enum {
    GUID_SIZE = 16,
    MAX_ROWS = 0xffffff,
    HEAP_FLAG_EXTRA_WORD = 0x40,
};

#define IN(table) (UINT64_C(1) << (table))

static const struct {
    unsigned tag_bits;
    uint64_t tables;
} coded_indexes[] = {
    {2, IN(0x02) | IN(0x01) | IN(0x1b)},
    {2, IN(0x04) | IN(0x08) | IN(0x17)},
    {5, IN(0x06) | IN(0x04) | IN(0x01) | IN(0x02) | IN(0x08) | IN(0x09) | IN(0x0a) | IN(0x00) | IN(0x0e) |
            IN(0x17) | IN(0x14) | IN(0x11) | IN(0x1a) | IN(0x1b) | IN(0x20) | IN(0x23) | IN(0x26) | IN(0x27) |
            IN(0x28) | IN(0x2a) | IN(0x2c) | IN(0x2b)},
    {1, IN(0x04) | IN(0x08)},
    {2, IN(0x02) | IN(0x06) | IN(0x20)},
    {3, IN(0x02) | IN(0x01) | IN(0x1a) | IN(0x06) | IN(0x1b)},
    {1, IN(0x14) | IN(0x17)},
    {1, IN(0x06) | IN(0x0a)},
    {1, IN(0x04) | IN(0x06)},
    {2, IN(0x26) | IN(0x23) | IN(0x27)},
    {3, IN(0x06) | IN(0x0a)},
    {2, IN(0x00) | IN(0x1a) | IN(0x23) | IN(0x01)},
    {1, IN(0x02) | IN(0x06)},
};

// No column indexes table 0, so 0 ends a list.
static const uint8_t table_columns[TABLE_COUNT][TABLE_MAX_COLUMNS] = {
    [0x00] = {U16, STRING, GUID, GUID, GUID},                       // Module
    [0x01] = {RESOLUTION_SCOPE, STRING, STRING},                    // TypeRef
    [0x02] = {U32, STRING, STRING, TYPE_DEF_OR_REF, 0x04, 0x06},    // TypeDef
    [0x03] = {0x04},                                                // FieldPtr
    [0x04] = {U16, STRING, BLOB},                                   // Field
    [0x05] = {0x06},                                                // MethodPtr
    [0x06] = {U32, U16, U16, STRING, BLOB, 0x08},                   // MethodDef
    [0x07] = {0x08},                                                // ParamPtr
    [0x08] = {U16, U16, STRING},                                    // Param
    [0x09] = {0x02, TYPE_DEF_OR_REF},                               // InterfaceImpl
    [0x0a] = {MEMBER_PARENT, STRING, BLOB},                         // MemberRef
    [0x0b] = {U16, HAS_CONSTANT, BLOB},                             // Constant
    [0x0c] = {HAS_ATTRIBUTE, ATTRIBUTE_TYPE, BLOB},                 // CustomAttribute
    [0x0d] = {HAS_MARSHAL, BLOB},                                   // FieldMarshal
    [0x0e] = {U16, HAS_SECURITY, BLOB},                             // DeclSecurity
    [0x0f] = {U16, U32, 0x02},                                      // ClassLayout
    [0x10] = {U32, 0x04},                                           // FieldLayout
    [0x11] = {BLOB},                                                // StandAloneSig
    [0x12] = {0x02, 0x14},                                          // EventMap
    [0x13] = {0x14},                                                // EventPtr
    [0x14] = {U16, STRING, TYPE_DEF_OR_REF},                        // Event
    [0x15] = {0x02, 0x17},                                          // PropertyMap
    [0x16] = {0x17},                                                // PropertyPtr
    [0x17] = {U16, STRING, BLOB},                                   // Property
    [0x18] = {U16, 0x06, HAS_SEMANTICS},                            // MethodSemantics
    [0x19] = {0x02, METHOD_DEF_OR_REF, METHOD_DEF_OR_REF},          // MethodImpl
    [0x1a] = {STRING},                                              // ModuleRef
    [0x1b] = {BLOB},                                                // TypeSpec
    [0x1c] = {U16, MEMBER_FORWARDED, STRING, 0x1a},                 // ImplMap
    [0x1d] = {U32, 0x04},                                           // FieldRVA
    [0x1e] = {U32, U32},                                            // EncLog
    [0x1f] = {U32},                                                 // EncMap
    [0x20] = {U32, U16, U16, U16, U16, U32, BLOB, STRING, STRING},  // Assembly
    [0x21] = {U32},                                                 // AssemblyProcessor
    [0x22] = {U32, U32, U32},                                       // AssemblyOS
    [0x23] = {U16, U16, U16, U16, U32, BLOB, STRING, STRING, BLOB}, // AssemblyRef
    [0x24] = {U32, 0x23},                                           // AssemblyRefProcessor
    [0x25] = {U32, U32, U32, 0x23},                                 // AssemblyRefOS
    [0x26] = {U32, STRING, BLOB},                                   // File
    [0x27] = {U32, U32, STRING, STRING, IMPLEMENTATION},            // ExportedType
    [0x28] = {U32, U32, STRING, IMPLEMENTATION},                    // ManifestResource
    [0x29] = {0x02, 0x02},                                          // NestedClass
    [0x2a] = {U16, U16, TYPE_OR_METHOD, STRING},                    // GenericParam
    [0x2b] = {METHOD_DEF_OR_REF, BLOB},                             // MethodSpec
    [0x2c] = {0x2a, TYPE_DEF_OR_REF},                               // GenericParamConstraint
};

// The part of the range that lies inside the span.
static Bytes slice(Bytes span, size_t offset, size_t size)
{
    if (offset >= span.size) {
        return (Bytes){0};
    }
    return (Bytes){.data = span.data + offset, .size = size < span.size - offset ? size : span.size - offset};
}

static uint32_t u16_at(Bytes span, size_t offset)
{
    return slice(span, offset, 2).size == 2 ? load_u16(span.data + offset) : 0;
}

static uint32_t u32_at(Bytes span, size_t offset)
{
    return slice(span, offset, 4).size == 4 ? load_u32(span.data + offset) : 0;
}

// What a data directory (an address and a size) points to in the file.
static Bytes follow_directory(Bytes file, Bytes sections, Bytes directory)
{
    uint32_t address = u32_at(directory, 0);
    for (size_t at = 0; at < sections.size; at += 40) {
        uint32_t start = u32_at(sections, at + 12);
        Bytes content = slice(file, u32_at(sections, at + 20), u32_at(sections, at + 16));
        if (address >= start && address - start < content.size) {
            return slice(content, address - start, u32_at(directory, 4));
        }
    }
    return (Bytes){0};
}

static Bytes find_root(Bytes file, Metadata *metadata)
{
    Bytes pe = slice(file, u32_at(file, 0x3c), SIZE_MAX);
    if (u16_at(file, 0) != 0x5a4d /* MZ */ || u32_at(pe, 0) != 0x4550 /* PE */) {
        return (Bytes){0};
    }
    Bytes optional = slice(pe, 24, u16_at(pe, 20));
    Bytes sections = slice(pe, 24 + optional.size, (size_t)u16_at(pe, 6) * 40);
    size_t directories = u16_at(optional, 0) == 0x20b /* PE32+ */ ? 112 : 96;
    Bytes cli_header = follow_directory(file, sections, slice(optional, directories + 14 * 8, 8));
    metadata->has_entry_point = u32_at(cli_header, 20) != 0;
    metadata->has_native_code = u32_at(cli_header, 64) != 0;
    Bytes root = follow_directory(file, sections, slice(cli_header, 8, 8));
    return u32_at(root, 0) == METADATA_ROOT_MAGIC ? root : (Bytes){0};
}

static Bytes find_stream(Bytes root, const char *name)
{
    Bytes headers = slice(root, 16 + (size_t)u32_at(root, 12), SIZE_MAX);
    size_t at = 4;
    for (uint32_t left = u16_at(headers, 2); left > 0; left--) {
        Bytes text = slice(headers, at + 8, SIZE_MAX);
        if (!text.data) {
            break;
        }
        size_t length = strnlen((const char *)text.data, text.size);
        if (length == strlen(name) && memcmp(text.data, name, length) == 0) {
            return slice(root, u32_at(headers, at), u32_at(headers, at + 4));
        }
        at += 8 + round_up_to_4(length + 1);
    }
    return (Bytes){0};
}

static unsigned column_size(const Metadata *metadata, unsigned column, unsigned heap_flags)
{
    if (column >= U16) {
        return column == U16 ? 2 : 4;
    }
    if (column >= STRING) {
        return heap_flags & 1U << (column - STRING) ? 4 : 2;
    }
    bool is_coded = column >= TYPE_DEF_OR_REF;
    uint64_t tables = is_coded ? coded_indexes[column - TYPE_DEF_OR_REF].tables : IN(column);
    unsigned row_bits = 16 - (is_coded ? coded_indexes[column - TYPE_DEF_OR_REF].tag_bits : 0);
    for (unsigned table = 0; table < TABLE_COUNT; table++) {
        if (tables & IN(table) && metadata->tables[table].row_count >> row_bits != 0) {
            return 4;
        }
    }
    return 2;
}

static bool lay_out_tables(Bytes stream, Metadata *metadata)
{
    unsigned heap_flags = u16_at(stream, 6) & 0xff;
    uint64_t present = u32_at(stream, 8) | (uint64_t)u32_at(stream, 12) << 32;
    if (stream.size < 24 || present >> TABLE_COUNT != 0) {
        return false;
    }
    size_t at = 24;
    for (unsigned id = 0; id < TABLE_COUNT; id++) {
        if (present & IN(id)) {
            metadata->tables[id].row_count = u32_at(stream, at);
            at += 4;
        }
    }
    at += heap_flags & HEAP_FLAG_EXTRA_WORD ? 4 : 0;
    for (unsigned id = 0; id < TABLE_COUNT; id++) {
        MetadataTable *table = &metadata->tables[id];
        for (unsigned i = 0; i < TABLE_MAX_COLUMNS; i++) {
            unsigned size =
                table_columns[id][i] ? column_size(metadata, table_columns[id][i], heap_flags) : 0;
            table->offsets[i + 1] = (uint8_t)(table->offsets[i] + size);
        }
        size_t size = (size_t)table->row_count * table->offsets[TABLE_MAX_COLUMNS];
        Bytes rows = slice(stream, at, size);
        if (table->row_count > MAX_ROWS || rows.size != size) {
            return false;
        }
        table->data = rows.data;
        at += size;
    }
    return true;
}

static bool parse_streams(Bytes root, Metadata *metadata)
{
    metadata->strings = find_stream(root, "#Strings");
    metadata->guids = find_stream(root, "#GUID");
    metadata->blobs = find_stream(root, "#Blob");
    // Every string then ends inside the heap.
    while (metadata->strings.size > 0 && metadata->strings.data[metadata->strings.size - 1] != 0) {
        metadata->strings.size--;
    }
    Bytes tables = find_stream(root, "#~");
    return lay_out_tables(tables.size ? tables : find_stream(root, "#-"), metadata);
}

bool metadata_parse(Bytes file, Metadata *metadata)
{
    *metadata = (Metadata){0};
    return parse_streams(find_root(file, metadata), metadata);
}

bool metadata_parse_mapped(const uint8_t *root, const char *name, Metadata *metadata)
{
    *metadata = (Metadata){0};
    const uint8_t *name_end = (const uint8_t *)name + 1;
    Bytes strings = find_stream((Bytes){.data = root, .size = (size_t)(name_end - root)}, "#Strings");
    return strings.size > 0 && strings.data + strings.size == name_end &&
           parse_streams((Bytes){.data = root, .size = INT32_MAX}, metadata);
}

uint32_t metadata_number(const Metadata *metadata, TableId table, uint32_t row, unsigned column)
{
    const MetadataTable *rows = &metadata->tables[table];
    if (row == 0 || row > rows->row_count) {
        return 0;
    }
    const uint8_t *cell =
        rows->data + (size_t)(row - 1) * rows->offsets[TABLE_MAX_COLUMNS] + rows->offsets[column];
    return rows->offsets[column + 1] - rows->offsets[column] == 2 ? load_u16(cell) : load_u32(cell);
}

const char *metadata_string(const Metadata *metadata, TableId table, uint32_t row, unsigned column)
{
    uint32_t offset = metadata_number(metadata, table, row, column);
    return offset < metadata->strings.size ? (const char *)metadata->strings.data + offset : "";
}

Bytes metadata_guid(const Metadata *metadata, TableId table, uint32_t row, unsigned column)
{
    size_t number = metadata_number(metadata, table, row, column);
    return number ? slice(metadata->guids, (number - 1) * GUID_SIZE, GUID_SIZE) : (Bytes){0};
}

Bytes metadata_blob(const Metadata *metadata, TableId table, uint32_t row, unsigned column)
{
    Bytes rest = slice(metadata->blobs, metadata_number(metadata, table, row, column), SIZE_MAX);
    uint32_t size = 0;
    size_t prefix = rest.size ? load_compressed(rest.data, rest.data + rest.size, &size) : 0;
    return slice(rest, prefix, size);
}

uint32_t metadata_rows_up_to(const Metadata *metadata, TableId table, unsigned column, uint32_t value)
{
    uint32_t low = 0;
    uint32_t high = metadata->tables[table].row_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (metadata_number(metadata, table, middle + 1, column) <= value) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

uint32_t metadata_find_row(const Metadata *metadata, TableId table, unsigned column, uint32_t value)
{
    uint32_t row = metadata_rows_up_to(metadata, table, column, value);
    return row > 0 && metadata_number(metadata, table, row, column) == value ? row : 0;
}
