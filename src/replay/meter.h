// Counts a perf event while the JIT runs, and not while its questions are answered.
#pragma once

#include "base/error.h"
#include "jit/objects.h"

typedef enum {
    METER_NONE,
    METER_INSTRUCTIONS, // retired in user mode; it takes a hardware counter
    METER_CPU_TIME,     // nanoseconds
} MeterKind;

// In place of a count: the counter was not on the CPU all the time, as on the small cores of a hybrid one.
#define METER_LOST UINT64_MAX

typedef struct {
    Responder responder;  // between the JIT and `info`
    JitCompiler compiler; // between the player and `jit`
    JitInfo *info;
    JitCompiler *jit;
    const Interface *interface;
    int descriptor;
    bool is_running;
    bool is_lost;
    uint64_t start;
    uint64_t total;
    uint64_t intervals;
    uint64_t overhead; // our own share of each interval
} Meter;

// For this thread. A confined process can go on using the descriptor, but cannot open one.
bool meter_open(Meter *meter, MeterKind kind, Error *error);
void meter_close(Meter *meter);

// Use the result for one compile in place of `jit`, then take the count.
JitCompiler *meter_wrap(Meter *meter, JitCompiler *jit, const Interface *interface);
uint64_t meter_count(const Meter *meter);
