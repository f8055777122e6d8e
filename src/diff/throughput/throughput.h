// How much work each of two JITs does for the same contexts.
#pragma once

#include "diff/sides.h"
#include "replay/supervisor.h"

typedef enum {
    COUNTER_HARDWARE,
    COUNTER_VALGRIND,
    COUNTER_CPU_TIME,
    COUNTER_COUNT,
} Counter;

// As the user spells them.
extern const char *const counter_names[COUNTER_COUNT];

// Whether this machine has it.
bool counter_check(Counter counter, Error *error);

// Of a context that both sides compiled.
typedef struct {
    ContextRef context;
    bool asked_pool; // on either side
    uint64_t work[SIDE_COUNT];
    uint64_t arena_bytes[SIDE_COUNT];
} Measurement;

typedef struct {
    const Side *sides[SIDE_COUNT];
    const Crew *crew;
    const GArray *contexts;    // ContextRef
    char *const *descriptions; // of added interface versions
    Counter counter;
    // As Replay.visit. The outcome is that of the side which fared worse.
    bool (*visit)(size_t index, const Outcome *outcome, void *state, Error *error);
    void *state;
} ThroughputRequest;

typedef struct {
    GArray *measurements;
    GHashTable *functions[SIDE_COUNT]; // as from function_counts_new; only Valgrind fills them
    bool is_lost;                      // the hardware counter did not run all the time, so nothing holds
} Throughput;

// Free the result even where this fails.
bool throughput_measure(Throughput *throughput, const ThroughputRequest *request, Error *error);
void throughput_free(Throughput *throughput);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Throughput, throughput_free)

// Leaves `size` of the ContextRefs, each as likely as any other, in their order.
void throughput_sample(GArray *contexts, size_t size, uint32_t seed);
