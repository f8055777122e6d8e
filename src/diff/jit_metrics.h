// The figures that a JIT reports of its own work, such as PerfScore. Stock JITs before .NET 11 report none.
#pragma once

#include "base/buffer.h"

// Steps through a result's PART_METRICS, passing over what is not a number.
bool jit_metrics_next(Cursor *metrics, const char **name, double *value);

bool jit_metrics_find(Bytes metrics, const char *name, double *value);
