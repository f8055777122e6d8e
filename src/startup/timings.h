// What a set of interleaved timings shows.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double least, lower_quartile, median, upper_quartile, most;
} Spread;

// Each array holds one time a round, for at least one round.
Spread timings_spread(const double *seconds, size_t rounds);

// The median of the rounds' ratios.
double timings_ratio(const double *seconds, const double *baseline, size_t rounds);

// By at least 2%, and in more rounds than chance would give it one time in twenty.
bool timings_are_faster(const double *seconds, const double *baseline, size_t rounds);
