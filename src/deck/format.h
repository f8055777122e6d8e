// The container: a header, then checksummed frames. docs/deck-format.md is the specification.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#define DECK_MAGIC "JITDECK"
#define FRAME_MAGIC "JDfr"

enum {
    DECK_OLDEST_VERSION = 1,
    DECK_VERSION = 2, // a superset of version 1, so one reader serves both
};

// Limits, well above real use. A file past one is refused before the memory is taken.
enum {
    DECK_MAX_FRAME_SIZE = 1 << 27,    // stored or unpacked
    DECK_MAX_SEGMENT_SIZE = 1 << 28,  // its entries and lists, decoded
    DECK_MAX_SEGMENT_USE = INT32_MAX, // its entries, counted in each context that has them
    DECK_MAX_SEGMENT_CONTEXTS = 1 << 16,
    DECK_MAX_CONTEXTS = 1 << 30,
    DECK_MAX_DESCRIPTIONS = 256,
    DECK_MAX_DESCRIBED_OPS = 1 << 20, // the fields of all calls of all descriptions
    DECK_MAX_SESSIONS = 1 << 18,
    DECK_MAX_LOSS_CAUSES_SIZE = 1 << 13,
};

typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t inverted_version; // tells a damaged version from a newer one
} DeckHeader;

typedef enum {
    FRAME_DESCRIPTION = 1,
    FRAME_SESSION,
    // The frames of a segment, in this order. A thin segment has no results.
    FRAME_HEADS,
    FRAME_ANSWERS,
    FRAME_RESULTS,
    FRAME_INDEX,
    FRAME_END, // its payload is the index's offset, not compressed
    // This type and all higher ones are optional. They stand between segments, and a reader may skip them.
    FRAME_FIRST_OPTIONAL,
} FrameType;

enum {
    SEGMENT_FRAME_COUNT = 3
};

typedef struct {
    char magic[4];
    uint32_t type;
    uint32_t stored_size;
    uint32_t unpacked_size;
    uint32_t number; // of the description or the session, from 0, or of the segment's first context, from 1
    uint32_t owner;  // a session's description, or a segment's session
    uint64_t checksum;
} FrameHeader;

enum {
    END_FRAME_SIZE = sizeof(FrameHeader) + sizeof(uint64_t)
};

// A frame's payload as it is stored.
typedef struct {
    Buffer stored;
    uint32_t unpacked_size;
} Payload;

uint64_t frame_checksum(const FrameHeader *header, Bytes stored);

// Reads the frame at that offset and verifies its checksum.
bool frame_read(int descriptor, uint64_t offset, FrameHeader *header, Payload *payload, Error *error);

// Compresses the pieces as one. Each large piece gets its own statistics, so unlike data should be in
// different ones.
bool payload_pack(Payload *payload, const Bytes *pieces, size_t count, Error *error);
// A word may be read at any byte of the result.
bool payload_unpack(const Payload *payload, Buffer *unpacked, Error *error);
