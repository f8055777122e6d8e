// A spool is what one recorded process writes: a record for each compile, uncompressed, each appended
// atomically, so a kill loses only the compiles in flight. It is packed into a deck afterwards. The shim's
// .mc files are spools, so every released version stays readable.
#pragma once

#include "deck/context.h"

// The last character is the version.
#define SPOOL_MAGIC "JDSPOOL2"

typedef enum {
    SPOOL_SESSION = 1, // the description, a pattern that methods must match, then the Session
    SPOOL_CONTEXT,     // a SpoolContext, its lists of entries, its parts, then from version 2 a SpoolTrailer
    SPOOL_EXIT,        // Session.assemblies
    SPOOL_OVERSIZED_CONTEXT, // as SPOOL_CONTEXT, with only what names the method of a compile that no deck
                             // can hold
} SpoolRecordType;

// A context with ENDING_UNFINISHED is a snapshot, which any later record of the same compile replaces. If the
// process exits normally, a snapshot of a shorter time than this is of a compile that was merely in progress.
enum {
    SPOOL_HANG_MICROSECONDS = 1000 * 1000
};

// Records follow the magic. Each is padded to 8 bytes. From version 2, a header whose `size` and `type` are 0
// ends the records, and the rest of the file is unused.
typedef struct {
    uint64_t checksum; // XXH3 of all that follows it, without the padding
    uint32_t size;     // of the payload
    uint32_t type;
} SpoolRecord;

// The lists are `asked`, one for each variant, the own namings, then the namings that the process had not yet
// written. Each is a 32-bit count and that many squeezed entries.
typedef struct {
    uint64_t unused[4];
    uint32_t tier;
    uint32_t ending;
    uint32_t jit_status;
    uint32_t flags;
    uint32_t unused_il_bytes;
    uint32_t code_bytes;
    uint32_t microseconds;
    uint32_t padding;
    uint64_t code_address;
    uint32_t own_naming_count;
    uint32_t shared_naming_count;
    uint32_t part_sizes[PART_COUNT];
} SpoolContext;

_Static_assert(sizeof(SpoolContext) == 128, "version 1 spools have this layout");

// Unaligned. The bytes of the ContextHead fields with these names follow it. In a spool, `inherited_flags`
// holds method handles instead of keys.
typedef struct {
    uint64_t start_microseconds;
    uint32_t set_flags_size;
    uint32_t inherited_flags_size;
    uint64_t variant_failure_size;
} SpoolTrailer;

// Room in which a record is put together. It grows without malloc, so a signal handler may use it.
typedef struct {
    uint8_t *data;
    size_t capacity;
} SpoolScratch;

// Each makes bytes to append to the spool. They are empty where memory ran out.
Bytes spool_start(SpoolScratch *scratch, const Session *session, const char *only_pattern);
Bytes spool_context(SpoolScratch *scratch, const Context *context, const EntryList *shared_namings,
                    size_t count);
Bytes spool_exit(SpoolScratch *scratch, Bytes assemblies);

void spool_scratch_free(SpoolScratch *scratch);
