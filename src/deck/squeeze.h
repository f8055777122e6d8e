// Entries as a spool holds them: without the zero bytes of their words, which are most of their size. Writing
// less saves the application more time than this takes.
#pragma once

#include "iface/entry.h"

enum {
    SQUEEZED_LEAST_SIZE = 8,
    SQUEEZED_SLACK = 8, // bytes past the end that both directions may touch
};

// Writes at most entry->size bytes, and returns where they end.
uint8_t *entry_squeeze(const Entry *entry, uint8_t *output);

// NULL where the bytes are malformed.
const Entry *entry_unsqueeze(Cursor *cursor, Arena *arena);
