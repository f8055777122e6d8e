#include "jit/printed_signature.h"

#include "dotnet/element_type.h"
#include "iface/signature.h"
#include "jit/hooks.h"

// How CORINFO_SIG_INFO starts.
typedef struct {
    uint32_t convention;
    uint64_t return_class;
    uint64_t exact_return_class;
    uint8_t return_type;
    uint8_t flags;
    uint16_t argument_count;
    uint32_t padding;
    uint32_t class_argument_count;
    const uint64_t *class_arguments;
    uint32_t method_argument_count;
    const uint64_t *method_arguments;
    uint64_t first_argument;
} SignatureStart;

void printed_signature_deliver(const PrintedSignature *signature, const Interface *interface, Frame frame)
{
    codec_clear_answer(interface->known.getMethodSig, frame);
    bool is_void = *signature->return_type == 0;
    *(SignatureStart *)frame_pointer(frame[2]) = (SignatureStart){
        .convention = signature->has_this ? CONVENTION_HAS_THIS : 0,
        .return_class = is_void ? 0 : (uintptr_t)&signature->return_type,
        .return_type = (uint8_t)type_to_version(interface, is_void ? TYPE_VOID : TYPE_CLASS),
        .argument_count = *signature->parameters != 0,
        .method_argument_count = (uint32_t)signature->type_argument_count,
        .method_arguments = signature->type_arguments,
        .first_argument = (uintptr_t)&signature->parameters,
    };
}

bool printed_signature_answer(const PrintedSignature *signature, const Interface *interface, const Call *call,
                              Frame frame)
{
    bool takes_signature = call->known == KNOWN_getArgType || call->known == KNOWN_getArgClass;
    uint64_t handle = frame[1 + takes_signature];
    if (handle != (uintptr_t)&signature->parameters && handle != (uintptr_t)&signature->return_type) {
        return false;
    }
    switch (call->known) {
    case KNOWN_getArgType:
        *(uint64_t *)frame_pointer(frame[3]) = 0;
        frame[0] = type_to_version(interface, TYPE_CLASS);
        return true;
    case KNOWN_getArgClass:
        frame[0] = handle;
        return true;
    case KNOWN_printClassName:
        frame[0] = load_word(frame_pointer(handle), 8);
        hook_deliver_print(frame);
        return true;
    case KNOWN_getArgNext:
    case KNOWN_getArrayRank:
    case KNOWN_getTypeInstantiationArgument:
        frame[0] = 0;
        return true;
    default:
        return false;
    }
}
