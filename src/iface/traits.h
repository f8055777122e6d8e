// All that the codec, the recorder and the player know of a call when they are specialised for it.
#pragma once

#include "iface/interface.h"

// clang-format off
#define OP_TRAITS(X) \
    X(code) X(kind) X(place) X(is_array) X(is_result) X(negated) X(span) X(offset) X(stride) \
    X(trailing_stride) X(size) X(low) X(high) \
    X(count.offset) X(count.width) X(count.is_signed) X(count.in_frame) X(count.indirect) \
    X(capacity.offset) X(capacity.width) X(capacity.is_signed) X(capacity.in_frame) X(capacity.indirect)

#define CALL_TRAITS(X) \
    X(id) X(known) X(role) X(hook) X(part) X(unchanging) X(has_cell) X(has_unstored_answer) \
    X(key_op_count) X(op_count) X(buffer_arguments) X(cleared_arguments) X(cleared_ops[1]) X(cleared_ops[2]) \
    X(cleared_ops[3]) X(cleared_ops[4]) X(cleared_ops[5]) X(cleared_ops[6]) X(cleared_ops[7])
// clang-format on

// Equal where two calls have the same traits.
uint64_t call_traits_hash(const Call *call);
