#include "iface/encode.h"

static void encode_ops(Encoder *encoder, const Op *op, const Op *end, const uint8_t *base)
{
    for (; op < end; op++) {
        if (op_is_scalar(op)) {
            encode_scalar(encoder, op, base);
        } else if (op->code == OP_IF) {
            op += op_applies(op, base, encoder->frame) ? 0 : op->span;
        } else if (op->code == OP_BLOCK) {
            Elements elements = encode_block(encoder, op, base);
            for (size_t i = 0; i < elements.count; i++) {
                encoder_make_room(encoder);
                encode_ops(encoder, op + 1, op + 1 + op->span, elements.first + i * op->stride);
            }
            op += op->span;
        } else {
            encode_other(encoder, op, base);
        }
    }
}

size_t encode_key_by_plan(Draft *draft, size_t start, const Call *call, const Frame frame)
{
    Encoder encoder = encoder_at(draft, start, frame);
    encode_ops(&encoder, call->ops, call->ops + call->key_op_count, (const uint8_t *)frame);
    encode_declined(&encoder, call->buffer_arguments);
    return encoder.count;
}

size_t encode_answer_by_plan(Draft *draft, size_t start, const Call *call, const Frame frame)
{
    Encoder encoder = encoder_at(draft, start, frame);
    encode_ops(&encoder, call->ops + call->key_op_count, call->ops + call->op_count, (const uint8_t *)frame);
    return encoder.count;
}
