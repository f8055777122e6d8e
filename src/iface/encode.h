// What each op of a plan means when the JIT's memory becomes an entry. encode.c takes these steps one op
// after another; iface/unrolled.h has them spelt out for the built-in calls.
#pragma once

#include "base/hash.h"
#include "iface/profile.h"
#include "iface/step.h"
#include "os/address_space.h"

typedef enum {
    ENCODE_INTO_DRAFT,
    // These keep no word, and are for a question's key, which has no string.
    ENCODE_TO_SUM,     // key_sum_step over the words
    ENCODE_TO_COMPARE, // not 0 where they differ from `words`
} EncodeMode;

// Where the words go, in a form that can stay in registers. An op adds at most one word, and a draft has room
// for those of a whole plan.
struct Encoder {
    EncodeMode mode;
    const uint64_t *frame;
    uint64_t *words;
    size_t count;
    Draft *draft;
    uint8_t *kinds;
    uint64_t outcome;
};

ALWAYS_INLINE Encoder encoder_at(Draft *draft, size_t count, const Frame frame)
{
    if (draft->capacity <= count + CALL_MAX_OPS + 1) {
        draft_grow(draft, count + CALL_MAX_OPS + 1);
    }
    return (Encoder){ENCODE_INTO_DRAFT, frame, draft->words, count, draft, draft->kinds};
}

// Before each element of an array.
ALWAYS_INLINE void encoder_make_room(Encoder *encoder)
{
    if (encoder->mode == ENCODE_INTO_DRAFT) {
        *encoder = encoder_at(encoder->draft, encoder->count, encoder->frame);
    }
}

ALWAYS_INLINE void encoder_put(Encoder *encoder, uint8_t kind, uint64_t word)
{
    if (encoder->mode == ENCODE_INTO_DRAFT) {
        encoder->kinds[encoder->count] = kind;
        encoder->words[encoder->count] = word;
    } else if (encoder->mode == ENCODE_TO_SUM) {
        encoder->outcome = key_sum_step(encoder->outcome, word);
    } else {
        encoder->outcome |= encoder->words[encoder->count] ^ word;
    }
    encoder->count++;
}

// After a key's ops. Declining part of the answer makes it another question.
ALWAYS_INLINE void encode_declined(Encoder *encoder, unsigned buffer_arguments)
{
    uint64_t declined = 0;
#pragma GCC unroll 8
    for (unsigned argument = 1; argument <= CALL_MAX_ARGUMENTS; argument++) {
        if (buffer_arguments >> argument & 1) {
            declined |= (uint64_t)(encoder->frame[argument] == 0) << argument;
        }
    }
    if (declined) {
        encoder_put(encoder, WORD_NUMBER, declined);
    }
}

ALWAYS_INLINE void encode_scalar(Encoder *encoder, const Op *op, const uint8_t *base)
{
    uint64_t word = load_number(base + op->offset, scalar_width(op));
    if (op->code == OP_CONTEXT) {
        encoder_put(encoder, word == 1 ? WORD_SELF : word & 1 ? WORD_CLASS_CONTEXT : WORD_METHOD, word);
    } else {
        encoder_put(encoder, op->kind, op->code == OP_PRESENT ? word != 0 : word);
    }
}

ALWAYS_INLINE Elements elements_of(const Encoder *encoder, const Op *op, const uint8_t *base)
{
    const uint8_t *place = base + op->offset;
    Elements elements = {op->place == PLACE_INLINE ? (uint8_t *)place : frame_pointer(load_word(place, 8)),
                         1};
    if (op->place != PLACE_INLINE && !elements.first) {
        elements.count = 0;
    } else if (op->is_array) {
        size_t capacity = operand_value(op->capacity, base, encoder->frame);
        size_t count = operand_value(op->count, base, encoder->frame);
        elements.count = count < capacity ? count : capacity;
    }
    return elements;
}

// For an OP_BLOCK, before its elements.
ALWAYS_INLINE Elements encode_block(Encoder *encoder, const Op *op, const uint8_t *base)
{
    Elements elements = elements_of(encoder, op, base);
    if (op->place == PLACE_POINTED || (op->is_array && elements.first)) {
        encoder_put(encoder, WORD_NUMBER, elements.first ? elements.count + 1 : 0);
    }
    return elements;
}

ALWAYS_INLINE void encode_bytes(Encoder *encoder, const Op *op, const uint8_t *base)
{
    Elements bytes = elements_of(encoder, op, base);
    if (op->code == OP_CONTENT && bytes.count == 8 && address_is_mapped(load_word(bytes.first, 8))) {
        encoder_put(encoder, WORD_ADDRESS, load_word(bytes.first, 8));
    } else if (bytes.first || op->place != PLACE_BUFFER) {
        encoder_put(encoder, WORD_BYTES,
                    draft_add_string(encoder->draft, bytes.first, bytes.count * op->stride));
    }
}

// For any op but a scalar, an OP_IF and an OP_BLOCK.
ALWAYS_INLINE void encode_other(Encoder *encoder, const Op *op, const uint8_t *base)
{
    if (op->code == OP_PROFILE) {
        encoder->draft->count = encoder->count;
        profile_encode(encoder->draft, (const uint64_t *)(base + op->offset));
        *encoder = encoder_at(encoder->draft, encoder->draft->count, encoder->frame);
    } else if (op->code == OP_STRING || op->code == OP_STRING_HASH) {
        const char *text = frame_pointer(load_word(base + op->offset, 8));
        size_t length = text ? strlen(text) : 0;
        if (op->code == OP_STRING) {
            encoder_put(encoder, WORD_BYTES, draft_add_string(encoder->draft, text, length));
        } else {
            encoder_put(encoder, WORD_NUMBER, text ? XXH3_64bits(text, length) : 0);
        }
    } else {
        encode_bytes(encoder, op, base);
    }
}

// Codec.encode_key and Codec.encode_answer for any plan.
size_t encode_key_by_plan(Draft *draft, size_t start, const Call *call, const Frame frame);
size_t encode_answer_by_plan(Draft *draft, size_t start, const Call *call, const Frame frame);
