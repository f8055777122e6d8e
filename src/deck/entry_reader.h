// Reads the answers frame of a segment, one context after another. entry_model.h has the idea.
#pragma once

#include "deck/context.h"
#include "deck/format.h"
#include "jit/guess.h"

typedef struct EntryReader EntryReader;

EntryReader *entry_reader_new(void);
void entry_reader_free(EntryReader *reader);

// What was read before is gone. `heads` must last as long as the segment is read.
bool entry_reader_open(EntryReader *reader, const Payload *payload, const Session *session,
                       const ContextHead *heads, size_t context_count, Error *error);

// Fills in the lists and the naming indexes. They hold until the next open, the own naming index until the
// next call. The shared namings come last in the frame, so the index of those is filled only `with_names`.
bool entry_reader_get(EntryReader *reader, size_t index, bool with_names, Context *context, Error *error);

// What the whole segment can lend to a context for that call. NULL where it is damaged.
const Pool *entry_reader_pool(EntryReader *reader, uint32_t call, Error *error);
