// The tables and heaps of a .NET assembly (ECMA-335, partition II, chapters 22, 24 and 25).
// The shim reads them inside the application, and starting the managed helper would cost `startup run` more
// than a profile saves many programs.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TABLE_MODULE = 0x00,
    TABLE_TYPE_REFERENCE = 0x01,
    TABLE_TYPE = 0x02,
    TABLE_FIELD = 0x04,
    TABLE_METHOD = 0x06,
    TABLE_MEMBER_REFERENCE = 0x0a,
    TABLE_MODULE_REFERENCE = 0x1a,
    TABLE_TYPE_SPEC = 0x1b,
    TABLE_IMPORT = 0x1c,
    TABLE_ASSEMBLY = 0x20,
    TABLE_ASSEMBLY_REFERENCE = 0x23,
    TABLE_NESTED_TYPE = 0x29,
    TABLE_GENERIC_PARAMETER = 0x2a,
    TABLE_METHOD_SPEC = 0x2b,
    TABLE_COUNT = 0x2d,
} TableId;

enum {
    TABLE_MAX_COLUMNS = 9,
    METADATA_ROOT_MAGIC = 0x424a5342, // "BSJB"
    TOKEN_TABLE_SHIFT = 24,           // a token is a table and a row
    TOKEN_ROW_MASK = 0xffffff,
};

// Columns.
enum {
    MODULE_MVID = 2,
    TYPE_REFERENCE_SCOPE = 0,
    TYPE_FLAGS = 0,
    TYPE_NAME = 1, // a type reference has these two at the same indexes
    TYPE_NAMESPACE = 2,
    TYPE_BASE = 3,
    TYPE_FIRST_FIELD = 4,
    TYPE_FIRST_METHOD = 5,
    FIELD_FLAGS = 0,
    FIELD_SIGNATURE = 2,
    METHOD_ADDRESS = 0,
    METHOD_IMPLEMENTATION = 1,
    METHOD_NAME = 3,
    METHOD_SIGNATURE = 4,
    MEMBER_REFERENCE_PARENT = 0,
    MODULE_REFERENCE_NAME = 0,
    TYPE_SPEC_SIGNATURE = 0,
    IMPORT_FLAGS = 0,
    IMPORT_MEMBER = 1,
    IMPORT_NAME = 2,
    IMPORT_MODULE = 3,
    ASSEMBLY_VERSION = 1,
    ASSEMBLY_FLAGS = 5,
    ASSEMBLY_PUBLIC_KEY = 6,
    ASSEMBLY_NAME = 7,
    ASSEMBLY_CULTURE = 8,
    REFERENCE_NAME = 6,
    NESTED_INNER = 0,
    NESTED_OUTER = 1,
    GENERIC_PARAMETER_OWNER = 2,
    METHOD_SPEC_METHOD = 0,
    METHOD_SPEC_INSTANTIATION = 1,
};

typedef struct {
    const uint8_t *data;
    uint32_t row_count;
    uint8_t offsets[TABLE_MAX_COLUMNS + 1]; // of each column; the last is the size of a row
} MetadataTable;

// It points into the file's bytes.
typedef struct {
    MetadataTable tables[TABLE_COUNT];
    Bytes strings, guids, blobs;
    bool has_entry_point;
    bool has_native_code; // ReadyToRun
} Metadata;

// False where the file is not an assembly, or is damaged.
bool metadata_parse(Bytes file, Metadata *metadata);

// For metadata that a runtime has loaded. `root` starts with METADATA_ROOT_MAGIC, and memory is readable from
// there up to `name`. False unless `name` lies in its string heap.
bool metadata_parse_mapped(const uint8_t *root, const char *name, Metadata *metadata);

// Rows count from 1, and columns from 0. Whatever is out of range reads as 0, "" or no bytes.
uint32_t metadata_number(const Metadata *metadata, TableId table, uint32_t row, unsigned column);
const char *metadata_string(const Metadata *metadata, TableId table, uint32_t row, unsigned column);
Bytes metadata_guid(const Metadata *metadata, TableId table, uint32_t row, unsigned column);
Bytes metadata_blob(const Metadata *metadata, TableId table, uint32_t row, unsigned column);

// In a table that is sorted by the column: how many rows hold at most `value`.
uint32_t metadata_rows_up_to(const Metadata *metadata, TableId table, unsigned column, uint32_t value);

// In such a table: a row that holds `value`, or 0.
uint32_t metadata_find_row(const Metadata *metadata, TableId table, unsigned column, uint32_t value);
