// What each op of a plan means when an entry's answer is written to the JIT's memory. decode.c takes these
// steps one op after another; iface/unrolled.h has them spelt out for the built-in calls. A step gives false
// where the entry does not fit the plan.
#pragma once

#include "iface/profile.h"
#include "iface/step.h"

typedef struct {
    const Entry *entry;
    const uint64_t *next;
    const uint64_t *end;
    const uint8_t *strings;
    uint64_t *frame;
    Arena *arena;
} Decoder;

ALWAYS_INLINE Decoder decoder_for(const Entry *entry, Frame frame, Arena *arena)
{
    return (Decoder){entry,
                     entry->words + entry->key_count,
                     entry->words + entry->word_count,
                     entry_strings(entry).data,
                     frame,
                     arena};
}

ALWAYS_INLINE size_t decoder_left(const Decoder *decoder)
{
    return (size_t)(decoder->end - decoder->next);
}

ALWAYS_INLINE void store_word(uint8_t *place, uint64_t word, size_t width)
{
    memcpy(place, &word, width);
}

// A word must be left.
ALWAYS_INLINE void decode_scalar(Decoder *decoder, const Op *op, uint8_t *base)
{
    uint64_t word = *decoder->next++;
    if (op->is_result) {
        // All of it, since a processor is slow to read more than it has just written.
        store_word(base + op->offset, word & UINT64_MAX >> (64 - 8 * scalar_width(op)), 8);
    } else if (op->code == OP_U32) {
        store_word(base + op->offset, word, 4);
    } else if (op->code == OP_U8) {
        store_word(base + op->offset, word, 1);
    } else if (op->code == OP_U16) {
        store_word(base + op->offset, word, 2);
    } else {
        store_word(base + op->offset, word, 8);
    }
}

// For an OP_BLOCK, before its elements.
ALWAYS_INLINE bool decode_block(Decoder *decoder, const Op *op, uint8_t *base, Elements *elements)
{
    uint8_t *place = base + op->offset;
    *elements = (Elements){op->place == PLACE_BUFFER ? frame_pointer(load_word(place, 8)) : place, 1};
    if (op->place == PLACE_BUFFER && !elements->first) {
        elements->count = 0;
        return true;
    }
    if (op->place != PLACE_POINTED && !op->is_array) {
        return true;
    }
    if (decoder_left(decoder) == 0) {
        return false;
    }
    uint64_t stored = *decoder->next++;
    elements->count = stored ? stored - 1 : 0;
    if (elements->count > (op->is_array ? decoder_left(decoder) : 1)) {
        return false;
    }
    if (op->place != PLACE_POINTED) {
        return elements->count <= operand_value(op->capacity, base, decoder->frame);
    }
    // No element of a trailing array is larger than its words.
    size_t size = elements->count * op->stride + decoder_left(decoder) * op->trailing_stride;
    elements->first = stored ? arena_zeroed(decoder->arena, size) : NULL;
    store_word(place, (uintptr_t)elements->first, 8);
    return true;
}

// The data is followed by a 0, or is NULL for a null pointer. A field's content may be an address instead.
ALWAYS_INLINE bool decoder_take_bytes(Decoder *decoder, bool may_be_address, Bytes *bytes)
{
    if (decoder_left(decoder) == 0) {
        return false;
    }
    uint8_t kind = entry_kinds(decoder->entry)[decoder->next - decoder->entry->words];
    const uint64_t *word = decoder->next++;
    if (kind != WORD_BYTES) {
        *bytes = (Bytes){(const uint8_t *)word, sizeof *word};
        return may_be_address && kind == WORD_ADDRESS;
    }
    *bytes = (Bytes){*word ? decoder->strings : NULL, *word ? *word - 1 : 0};
    decoder->strings += entry_string_room(*word);
    return true;
}

ALWAYS_INLINE bool decode_profile(Decoder *decoder, const uint64_t *arguments)
{
    EntryCursor cursor = entry_cursor(decoder->entry, (size_t)(decoder->next - decoder->entry->words));
    profile_decode(&cursor, arguments, decoder->arena);
    decoder->next = decoder->entry->words + cursor.next;
    return !cursor.failed;
}

// For any op but a scalar, an OP_IF and an OP_BLOCK.
ALWAYS_INLINE bool decode_other(Decoder *decoder, const Op *op, uint8_t *base)
{
    uint8_t *place = base + op->offset;
    if (op->code == OP_PROFILE) {
        return decode_profile(decoder, (const uint64_t *)place);
    }
    uint8_t *buffer = op->place == PLACE_BUFFER ? frame_pointer(load_word(place, 8)) : NULL;
    Bytes bytes;
    if (op->place == PLACE_BUFFER && !buffer) {
        return true;
    }
    if (!decoder_take_bytes(decoder, op->code == OP_CONTENT, &bytes)) {
        return false;
    }
    if (!buffer) {
        store_word(place, (uintptr_t)bytes.data, 8);
    } else if (bytes.size > operand_value(op->capacity, base, decoder->frame) * op->stride) {
        return false;
    } else if (bytes.size > 0) {
        memcpy(buffer, bytes.data, bytes.size);
    }
    return true;
}

// Codec.decode_answer for any plan.
bool decode_answer_by_plan(const Entry *entry, const Call *call, Frame frame, Arena *arena);
