// The one codec: it follows a call's plan between the JIT's memory and entries.
#pragma once

#include "iface/encode.h"

// Starts the draft with the question's key, and gives its number of words. For a report, that is all of its
// arguments.
ALWAYS_INLINE size_t codec_encode_key(Draft *draft, const Call *call, const Frame frame)
{
    draft->strings.size = 0;
    size_t count = call->codec.encode_key(draft, 0, call, frame);
    draft->call = call->id;
    draft->threw = false;
    return draft->count = draft->key_count = count;
}

// For an unrolled question: what is needed to look it up, without a draft.
ALWAYS_INLINE Encoder codec_sum_key(const Call *call, const Frame frame)
{
    Encoder encoder = {ENCODE_TO_SUM, frame, .outcome = call->id};
    call->codec.key_steps(&encoder);
    return encoder;
}

// The same. `key_count` is from codec_sum_key.
ALWAYS_INLINE bool codec_has_key(const Entry *entry, size_t key_count, const Call *call, const Frame frame)
{
    if (__builtin_expect(entry_difference_from(entry, call->id, key_count) != 0, false)) {
        return false;
    }
    Encoder encoder = {ENCODE_TO_COMPARE, frame, (uint64_t *)entry->words};
    call->codec.key_steps(&encoder);
    return encoder.outcome == 0;
}

// Gives the number of all the draft's words.
ALWAYS_INLINE size_t codec_encode_answer(Draft *draft, size_t key_count, const Call *call, const Frame frame)
{
    return draft->count = call->codec.encode_answer(draft, key_count, call, frame);
}

ALWAYS_INLINE void codec_encode_entry(Draft *draft, const Call *call, const Frame frame)
{
    codec_encode_answer(draft, codec_encode_key(draft, call, frame), call, frame);
}

// Zeroes the answer's buffers, so that what the runtime leaves unwritten is the same every time.
ALWAYS_INLINE void codec_clear_answer(const Call *call, const Frame frame)
{
#pragma GCC unroll 8
    for (unsigned argument = 1; argument <= CALL_MAX_ARGUMENTS; argument++) {
        void *buffer = frame_pointer(frame[argument]);
        if ((call->cleared_arguments >> argument & 1) && buffer) {
            const Op *op = &call->ops[call->cleared_ops[argument]];
            memset(buffer, 0,
                   op->is_array ? operand_value(op->capacity, (const uint8_t *)frame, frame) * op->stride
                                : op->size);
        }
    }
}

// Writes the entry's answer over what is in the buffers. What the JIT gets pointers to is in the entry or the
// arena. False where the entry does not fit the call.
ALWAYS_INLINE bool codec_overlay_answer(const Entry *entry, const Call *call, Frame frame, Arena *arena)
{
    return call->codec.decode_answer(entry, call, frame, arena);
}

// Writes the entry's answer as the runtime would.
ALWAYS_INLINE bool codec_decode_answer(const Entry *entry, const Call *call, Frame frame, Arena *arena)
{
    codec_clear_answer(call, frame);
    return codec_overlay_answer(entry, call, frame, arena);
}
