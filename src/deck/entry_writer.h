// Writes the answers frame of a segment. entry_model.h has the idea.
#pragma once

#include "deck/context.h"
#include "deck/format.h"

typedef struct EntryWriter EntryWriter;

EntryWriter *entry_writer_new(void);
void entry_writer_free(EntryWriter *writer);

// Adds the context's lists, and those of its shared namings that the segment lacks.
void entry_writer_add(EntryWriter *writer, const Context *context);

// The memory that a reader needs for what has been added.
size_t entry_writer_decoded_size(const EntryWriter *writer);

// Also starts the next segment.
bool entry_writer_pack(EntryWriter *writer, Payload *payload, Error *error);
