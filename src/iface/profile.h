// Profile data for PGO: a schema of items, and a buffer that holds each item's values.
#pragma once

#include "iface/entry.h"

// The runtime's PgoInstrumentationSchema.
typedef struct {
    uint64_t offset;
    uint32_t kind;
    int32_t il_offset;
    uint32_t count;
    uint32_t other;
} ProfileItem;

size_t profile_value_count(const ProfileItem *item);

// Whether the values of that kind are classes or methods.
bool profile_holds_handles(uint32_t kind);

// Such as "edge counts", or NULL for a kind that is not known.
const char *profile_kind_name(uint32_t kind);

// Gives each item its offset, from `start` on, as the runtime of a target with that pointer size does.
// Returns where the last one ends.
uint64_t profile_lay_out(ProfileItem *items, size_t count, uint64_t start, size_t pointer_size);

// The type `profile`. `arguments` are three of a frame: where to put the schema, its length and the buffer.
// The words are the number of items, then for each its five fields and its values.
void profile_encode(Draft *draft, const uint64_t *arguments);
void profile_decode(EntryCursor *cursor, const uint64_t *arguments, Arena *arena);
