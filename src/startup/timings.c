#include "startup/timings.h"

#include <glib.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const double *sorted, size_t count, double share)
{
    double position = share * (double)(count - 1);
    size_t below = (size_t)position;
    size_t above = MIN(below + 1, count - 1);
    return sorted[below] + (sorted[above] - sorted[below]) * (position - (double)below);
}

Spread timings_spread(const double *seconds, size_t rounds)
{
    g_autofree double *sorted = g_memdup2(seconds, rounds * sizeof *seconds);
    qsort(sorted, rounds, sizeof *sorted, ascending);
    return (Spread){sorted[0], quantile(sorted, rounds, 0.25), quantile(sorted, rounds, 0.5),
                    quantile(sorted, rounds, 0.75), sorted[rounds - 1]};
}

double timings_ratio(const double *seconds, const double *baseline, size_t rounds)
{
    double *ratios = g_new(double, rounds);
    for (size_t i = 0; i < rounds; i++) {
        ratios[i] = seconds[i] / baseline[i];
    }
    double median = timings_spread(ratios, rounds).median;
    g_free(ratios);
    return median;
}

// How likely a fair coin is to lose no more often than that.
static double chance_of_at_most(size_t losses, size_t rounds)
{
    double term = 1;
    for (size_t i = 0; i < rounds; i++) {
        term /= 2;
    }
    double chance = 0;
    for (size_t k = 0; k <= losses; k++) {
        chance += term;
        term *= (double)(rounds - k) / (double)(k + 1);
    }
    return chance;
}

bool timings_are_faster(const double *seconds, const double *baseline, size_t rounds)
{
    size_t losses = 0;
    for (size_t i = 0; i < rounds; i++) {
        losses += seconds[i] >= baseline[i];
    }
    return timings_ratio(seconds, baseline, rounds) <= 0.98 && chance_of_at_most(losses, rounds) <= 0.05;
}
