#include "jit/objects.h"

// One method for each slot, since a call tells its slot only by where it lands.
// clang-format off
#define SIXTEEN(X, high) \
    X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7) X(high##8) \
    X(high##9) X(high##a) X(high##b) X(high##c) X(high##d) X(high##e) X(high##f)
#define EACH_SLOT(X) \
    SIXTEEN(X, 0x0) SIXTEEN(X, 0x1) SIXTEEN(X, 0x2) SIXTEEN(X, 0x3) SIXTEEN(X, 0x4) SIXTEEN(X, 0x5) \
    SIXTEEN(X, 0x6) SIXTEEN(X, 0x7) SIXTEEN(X, 0x8) SIXTEEN(X, 0x9) SIXTEEN(X, 0xa) SIXTEEN(X, 0xb) \
    SIXTEEN(X, 0xc) SIXTEEN(X, 0xd) SIXTEEN(X, 0xe) SIXTEEN(X, 0xf)
// clang-format on

__attribute__((noinline)) static uint64_t dispatch(JitInfo *info, uint64_t a, uint64_t b, uint64_t c,
                                                   uint64_t d, uint64_t e, uint64_t f, uint64_t g)
{
    Responder *responder = (Responder *)info;
    Frame frame = {0, a, b, c, d, e, f, g};
    return responder->respond(responder, responder->slot, frame);
}

// Two instructions each, so that all of them take little room in the processor's cache.
#define DEFINE_METHOD(number)                                                                                \
    static uint64_t method_##number(JitInfo *info, uint64_t a, uint64_t b, uint64_t c, uint64_t d,           \
                                    uint64_t e, uint64_t f, uint64_t g)                                      \
    {                                                                                                        \
        ((Responder *)info)->slot = number;                                                                  \
        return dispatch(info, a, b, c, d, e, f, g);                                                          \
    }
EACH_SLOT(DEFINE_METHOD)

#define NAME_METHOD(slot) method_##slot,
static JitInfoMethod *const methods[INTERFACE_MAX_SLOTS] = {EACH_SLOT(NAME_METHOD)};

Responder responder_for(uint64_t (*respond)(Responder *responder, size_t slot, Frame frame))
{
    return (Responder){{methods}, respond};
}

JitInfoMethod *responder_method(const Interface *interface, size_t slot, JitInfoMethod *const *unrolled)
{
    const Call *call = interface->slots[slot];
    return unrolled && call && call->unrolled ? unrolled[call->unrolled - 1] : methods[slot];
}
