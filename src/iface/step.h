// What the steps of encoding and decoding share.
#pragma once

#include "base/inline.h"
#include "iface/interface.h"

static inline void *frame_pointer(uint64_t word)
{
    return (void *)(uintptr_t)word;
}

ALWAYS_INLINE uint64_t load_word(const void *place, size_t width)
{
    uint64_t word = 0;
    memcpy(&word, place, width);
    return word;
}

// `width` is 1, 2, 4 or 8, and need not be a constant.
ALWAYS_INLINE uint64_t load_number(const void *place, size_t width)
{
    return width == 8   ? load_word(place, 8)
           : width == 4 ? load_word(place, 4)
           : width == 1 ? load_word(place, 1)
                        : load_word(place, 2);
}

// Whether the op stands for one word that is copied as it is, or nearly.
ALWAYS_INLINE bool op_is_scalar(const Op *op)
{
    return op->code <= OP_CONTEXT;
}

ALWAYS_INLINE size_t scalar_width(const Op *op)
{
    return op->code == OP_U32 ? 4 : op->code == OP_U8 ? 1 : op->code == OP_U16 ? 2 : 8;
}

// A negative number counts as 0.
ALWAYS_INLINE uint64_t operand_value(Operand operand, const uint8_t *base, const Frame frame)
{
    if (operand.width == 0) {
        return operand.offset;
    }
    const uint8_t *place = (operand.in_frame ? (const uint8_t *)frame : base) + operand.offset;
    if (operand.indirect) {
        place = frame_pointer(load_word(place, 8));
        if (!place) {
            return 0;
        }
    }
    uint64_t value = load_number(place, operand.width);
    return operand.is_signed && value > INT32_MAX ? 0 : value;
}

ALWAYS_INLINE bool condition_holds(const Op *op, uint64_t value)
{
    return (value >= op->low && value <= op->high) != op->negated;
}

// For an OP_IF.
ALWAYS_INLINE bool op_applies(const Op *op, const uint8_t *base, const Frame frame)
{
    return condition_holds(op, operand_value(op->count, base, frame));
}

// What an OP_BLOCK's ops apply to.
typedef struct {
    uint8_t *first;
    size_t count;
} Elements;
