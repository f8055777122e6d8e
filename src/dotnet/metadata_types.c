#include "dotnet/metadata_types.h"

enum {
    MAX_NESTING = 64,
    FIELD_IS_STATIC = 0x10,
    // The tags of coded indexes, in their low two bits.
    TAG_BITS = 2,
    TAG_MASK = 3,
    BASE_IS_DEFINITION = 0,
    BASE_IS_REFERENCE = 1,
    SCOPE_IS_ASSEMBLY = 2,
    SCOPE_IS_TYPE = 3,
};

static bool is_system_type(const Metadata *metadata, TableId table, uint32_t row, const char *name)
{
    return strcmp(metadata_string(metadata, table, row, TYPE_NAME), name) == 0 &&
           strcmp(metadata_string(metadata, table, row, TYPE_NAMESPACE), "System") == 0;
}

TypeKind metadata_classify_type(const Metadata *metadata, uint32_t row)
{
    uint32_t base = metadata_number(metadata, TABLE_TYPE, row, TYPE_BASE);
    if ((base & TAG_MASK) > BASE_IS_REFERENCE) {
        return TYPE_KIND_REFERENCE;
    }
    TableId table = (base & TAG_MASK) == BASE_IS_DEFINITION ? TABLE_TYPE : TABLE_TYPE_REFERENCE;
    if (is_system_type(metadata, table, base >> TAG_BITS, "Enum")) {
        return TYPE_KIND_ENUM;
    }
    bool is_struct = is_system_type(metadata, table, base >> TAG_BITS, "ValueType") &&
                     !is_system_type(metadata, TABLE_TYPE, row, "Enum");
    return is_struct ? TYPE_KIND_STRUCT : TYPE_KIND_REFERENCE;
}

uint8_t metadata_get_enum_element(const Metadata *metadata, uint32_t row)
{
    uint32_t field = metadata_number(metadata, TABLE_TYPE, row, TYPE_FIRST_FIELD);
    while (metadata_number(metadata, TABLE_FIELD, field, FIELD_FLAGS) & FIELD_IS_STATIC) {
        field++;
    }
    Bytes signature = metadata_blob(metadata, TABLE_FIELD, field, FIELD_SIGNATURE);
    return signature.size >= 2 ? signature.data[signature.size - 1] : 0;
}

// Returns the row of the enclosing type in the same table, or 0.
static uint32_t find_enclosing_type(const Metadata *metadata, TableId table, uint32_t row)
{
    if (table == TABLE_TYPE) {
        uint32_t nesting = metadata_find_row(metadata, TABLE_NESTED_TYPE, NESTED_INNER, row);
        return metadata_number(metadata, TABLE_NESTED_TYPE, nesting, NESTED_OUTER);
    }
    uint32_t scope = metadata_number(metadata, table, row, TYPE_REFERENCE_SCOPE);
    return (scope & TAG_MASK) == SCOPE_IS_TYPE ? scope >> TAG_BITS : 0;
}

// Fills `rows` with the type and then its enclosing types, and returns their count.
static size_t list_nesting(const Metadata *metadata, TableId table, uint32_t row, uint32_t rows[MAX_NESTING])
{
    size_t count = 0;
    do {
        rows[count++] = row;
        row = find_enclosing_type(metadata, table, row);
    } while (row && count < MAX_NESTING);
    return count;
}

void metadata_append_type_name(const Metadata *metadata, TableId table, uint32_t row, Buffer *name)
{
    uint32_t rows[MAX_NESTING];
    for (size_t i = list_nesting(metadata, table, row, rows); i-- > 0;) {
        const char *name_space = metadata_string(metadata, table, rows[i], TYPE_NAMESPACE);
        const char *simple_name = metadata_string(metadata, table, rows[i], TYPE_NAME);
        buffer_put(name, name_space, strlen(name_space));
        buffer_put(name, ".", *name_space != 0);
        buffer_put(name, simple_name, strlen(simple_name));
        buffer_put(name, "+", i > 0);
    }
}

const char *metadata_get_type_assembly(const Metadata *metadata, TableId table, uint32_t row)
{
    if (table == TABLE_TYPE_REFERENCE) {
        uint32_t rows[MAX_NESTING];
        uint32_t outermost = rows[list_nesting(metadata, table, row, rows) - 1];
        uint32_t scope = metadata_number(metadata, table, outermost, TYPE_REFERENCE_SCOPE);
        if ((scope & TAG_MASK) == SCOPE_IS_ASSEMBLY) {
            return metadata_string(metadata, TABLE_ASSEMBLY_REFERENCE, scope >> TAG_BITS, REFERENCE_NAME);
        }
    }
    return metadata_string(metadata, TABLE_ASSEMBLY, 1, ASSEMBLY_NAME);
}
