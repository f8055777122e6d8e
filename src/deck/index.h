// The index frame. It repeats the descriptions and sessions, so that one read opens a deck and one damaged
// frame loses neither.
#pragma once

#include "deck/deck.h"

// A session as it is stored.
typedef struct {
    uint32_t description;
    Bytes bytes;
    uint64_t assemblies_frame_offset; // as in Session
} StoredSession;

typedef struct {
    bool lost_contexts;
    Buffer loss_causes;
    VECTOR(const char *) descriptions;
    VECTOR(StoredSession) sessions;
    VECTOR(Segment) segments;
} Index;

void index_write(const Index *index, Buffer *bytes);

// Parses a description, unless the deck's are past their limit already. See deck/interface_cache.h.
Interface *index_parse_description(const Deck *deck, const char *text, Error *error);

// Fills in the deck from deck->index.
bool index_read(Deck *deck, Error *error);
