#include "iface/decode.h"

static bool decode_ops(Decoder *decoder, const Op *op, const Op *end, uint8_t *base)
{
    bool fits = true;
    for (; fits && op < end; op++) {
        if (op_is_scalar(op)) {
            if ((fits = decoder_left(decoder) > 0)) {
                decode_scalar(decoder, op, base);
            }
        } else if (op->code == OP_IF) {
            op += op_applies(op, base, decoder->frame) ? 0 : op->span;
        } else if (op->code == OP_BLOCK) {
            Elements elements;
            fits = decode_block(decoder, op, base, &elements);
            for (size_t i = 0; fits && i < elements.count; i++) {
                fits = decode_ops(decoder, op + 1, op + 1 + op->span, elements.first + i * op->stride);
            }
            op += op->span;
        } else {
            fits = decode_other(decoder, op, base);
        }
    }
    return fits;
}

bool decode_answer_by_plan(const Entry *entry, const Call *call, Frame frame, Arena *arena)
{
    Decoder decoder = decoder_for(entry, frame, arena);
    return decode_ops(&decoder, call->ops + call->key_op_count, call->ops + call->op_count,
                      (uint8_t *)frame) &&
           decoder_left(&decoder) == 0;
}
