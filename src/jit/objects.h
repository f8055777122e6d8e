// The C++ objects on the two sides of the interface. Each starts with a pointer to its table of methods.
#pragma once

#include "iface/interface.h"

// ICorJitHost. A setting's name and value are UTF-16 before .NET 10, and UTF-8 since.
typedef struct JitHost JitHost;

typedef struct {
    void *(*allocate_memory)(JitHost *host, size_t size);
    void (*free_memory)(JitHost *host, void *memory);
    uint32_t (*get_number)(JitHost *host, const void *name, uint32_t fallback);
    const void *(*get_string)(JitHost *host, const void *name);
    void (*free_string)(JitHost *host, const void *value);
    void *(*allocate_slab)(JitHost *host, size_t size, size_t *actual_size);
    void (*free_slab)(JitHost *host, void *slab, size_t actual_size);
} JitHostMethods;

struct JitHost {
    const JitHostMethods *methods;
};

// ICorJitInfo, whose methods an Interface describes.
typedef struct JitInfo JitInfo;
typedef uint64_t JitInfoMethod(JitInfo *info, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                               uint64_t);

struct JitInfo {
    JitInfoMethod *const *methods;
};

// A method ignores arguments that it does not have, in every calling convention that .NET uses on 64 bits.
static inline uint64_t jit_info_call(JitInfo *info, size_t slot, const Frame frame)
{
    return info->methods[slot](info, frame[1], frame[2], frame[3], frame[4], frame[5], frame[6], frame[7]);
}

// An ICorJitInfo that hands every call to one function.
typedef struct Responder Responder;

struct Responder {
    JitInfo info;
    uint64_t (*respond)(Responder *responder, size_t slot, Frame frame);
    size_t slot; // of the latest call
};

Responder responder_for(uint64_t (*respond)(Responder *responder, size_t slot, Frame frame));

// A table for a responder's `info`, in which some calls go to methods of their own.
typedef struct {
    JitInfoMethod *methods[INTERFACE_MAX_SLOTS];
} MethodTable;

// `unrolled` has a method for each call of iface/unrolled.h, in order. It may be NULL, and then all go to
// `respond`.
JitInfoMethod *responder_method(const Interface *interface, size_t slot, JitInfoMethod *const *unrolled);

// Defines a method for that list, which is `respond(info, call, frame)` with a constant as the call.
#define DEFINE_UNROLLED_METHOD(respond, number)                                                              \
    static uint64_t respond##_##number(JitInfo *info, uint64_t a, uint64_t b, uint64_t c, uint64_t d,        \
                                       uint64_t e, uint64_t f, uint64_t g)                                   \
    {                                                                                                        \
        Frame frame = {0, a, b, c, d, e, f, g};                                                              \
        return respond((void *)info, &unrolled_call_##number, frame);                                        \
    }

// ICorJitCompiler.
typedef struct JitCompiler JitCompiler;

typedef struct {
    uint32_t data1;
    uint16_t data2;
    uint16_t data3;
    uint8_t data4[8];
} Guid;

typedef struct {
    uint32_t (*compile_method)(JitCompiler *compiler, JitInfo *info, void *method, uint32_t flags,
                               uint8_t **entry, uint32_t *code_size);
    void (*shut_down)(JitCompiler *compiler, JitInfo *info);
    void (*get_version)(JitCompiler *compiler, Guid *version);
    void (*set_target_os)(JitCompiler *compiler, uint32_t os);
} JitCompilerMethods;

struct JitCompiler {
    const JitCompilerMethods *methods;
};
