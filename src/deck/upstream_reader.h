// Reading upstream SuperPMI's .mc and .mch files, as far as their framing. A record is one context:
// "mc", u32 length, packets, "42". A packet is u8 id, u32 length, data, 0x42.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <xxhash.h>

typedef struct {
    uint32_t number; // from 1
    uint64_t offset; // in the file
    uint8_t *bytes;  // the whole record, which the reader owns
    size_t size;
} UpstreamRecord;

// Returns false, with the error set, to stop.
typedef bool (*UpstreamVisitor)(UpstreamRecord *record, void *context, Error *error);

// By content, whatever the name. False for a file that is empty or cannot be read.
bool upstream_is_collection(const char *path);

// Visits each record once its framing is checked, holding one at a time. An empty file has no records.
bool upstream_read(const char *path, UpstreamVisitor visit, void *context, Error *error);

// The format has no checksum, so damage inside a packet's data goes unseen.
bool upstream_check(const char *path, uint32_t *count, Error *error);

// Removes the stored result of the compile from a record that upstream_read gave.
void upstream_record_thin(UpstreamRecord *record);

XXH128_hash_t upstream_record_hash(const UpstreamRecord *record);
