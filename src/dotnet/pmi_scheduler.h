// Runs shards in parallel, one helper process each.
#pragma once

#include "dotnet/pmi_process.h"

// Runs each PmiShard of `shards`, at most work->request->jobs at a time. Appends to `results_by_process` the
// PmiAssembly of each process that begins to record, in the order of the collector's process numbers. Returns
// false if the helper does not start, or on a termination signal, which work->interruption then holds.
bool pmi_run_shards(PmiWork *work, const GPtrArray *shards, GPtrArray *results_by_process, Error *error);
