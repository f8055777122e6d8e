// Times a command with no profile and with each player, in turns.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef enum {
    WAY_PLAIN,
    WAY_STOCK,
    WAY_RUN,     // jitdeck startup run
    WAY_RUN_OWN, // the same with --own-player
    WAY_COUNT,
} Way;

enum {
    BENCH_MIN_ROUNDS = 5, // fewer can show nothing beyond chance
    BENCH_MAX_ROUNDS = 1000,
};

typedef struct {
    char *const *command;
    const char *profile; // NULL to record one first
    unsigned threads;
    size_t rounds;
    void (*on_round)(size_t round, size_t rounds);
} BenchSettings;

typedef struct {
    double seconds[WAY_COUNT][BENCH_MAX_ROUNDS];
} BenchResult;

// The command gets no input, and its output is dropped. It must succeed every time.
bool bench_run(const BenchSettings *settings, BenchResult *result, Error *error);

// The simplest way that no other clearly beats.
Way bench_best_way(const BenchResult *result, size_t rounds);
