// Rewrites ECMA-335 signatures as type blobs, in which a type's assembly and name replace its token.
// docs/deck-format.md has the grammar.
#pragma once

#include "dotnet/metadata.h"

typedef struct {
    const Metadata *metadata; // resolves tokens; NULL for a signature that has class handles instead
    Buffer blob;
    VECTOR(uint64_t) handles; // one for each ELEMENT_HANDLE in `blob`
    Buffer enum_types;        // one for each ELEMENT_VALUETYPE in `blob`, as signatureEnums has them
    bool has_enum;
    bool has_unknown_value_type; // the JIT would print one that may be an enum
} TypeBlobWriter;

// Empties a zeroed or used writer.
void type_blob_start(TypeBlobWriter *writer, const Metadata *metadata);

// Each consumes its input from `source`, and sets source->failed where that is malformed.
void type_blob_add_type(TypeBlobWriter *writer, Cursor *source);
void type_blob_add_signature(TypeBlobWriter *writer, Cursor *source);
uint32_t read_compressed_integer(Cursor *source);

void type_blob_free(TypeBlobWriter *writer);
