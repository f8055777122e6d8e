// The JIT prints a method's name from getMethodSig and the calls that follow it. Asking those while recording
// would load types, so replay answers them from text: a signature with one parameter, whose class name is the
// whole parameter list. The JIT gets it only inside runWithSPMIErrorTrap, where it only prints.
#pragma once

#include "iface/interface.h"

typedef struct {
    // The addresses of these two members are their class handles.
    const char *parameters;  // separated by commas
    const char *return_type; // "" for void
    bool has_this;
    const uint64_t *type_arguments;
    size_t type_argument_count;
} PrintedSignature;

// Answers a getMethodSig call. `signature` must not move until the JIT has printed it.
void printed_signature_deliver(const PrintedSignature *signature, const Interface *interface, Frame frame);

// Answers a call about that signature's parameter or return type. False for any other call.
bool printed_signature_answer(const PrintedSignature *signature, const Interface *interface, const Call *call,
                              Frame frame);
