// Names and kinds of the types that metadata defines or refers to. It needs only libc.
#pragma once

#include "dotnet/metadata.h"

typedef enum {
    TYPE_KIND_REFERENCE,
    TYPE_KIND_STRUCT,
    TYPE_KIND_ENUM,
} TypeKind;

// `row` is in TABLE_TYPE.
TypeKind metadata_classify_type(const Metadata *metadata, uint32_t row);

// The element type of the enum's instance field, or 0 where the metadata is malformed.
uint8_t metadata_get_enum_element(const Metadata *metadata, uint32_t row);

// `table` is TABLE_TYPE or TABLE_TYPE_REFERENCE. Appends "Namespace.Outer`1+Inner", without a final 0.
void metadata_append_type_name(const Metadata *metadata, TableId table, uint32_t row, Buffer *name);

// The simple name of the assembly that defines the type, or that the reference names.
const char *metadata_get_type_assembly(const Metadata *metadata, TableId table, uint32_t row);
