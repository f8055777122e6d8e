// Takes one shard of an assembly through the managed helper, which is started again after each crash or hang.
//
// The helper compiles a shard on one thread in token order, and the shards depend only on the assembly. The
// runtime's state at each compile therefore depends neither on the job count nor on scheduling.
#pragma once

#include "dotnet/assembly.h"
#include "dotnet/pmi.h"
#include "dotnet/pmi_runtime.h"
#include "os/watched.h"

typedef struct {
    const PmiRequest *request;
    const PmiRuntime *runtime;
    const Collector *collector;
    const GPtrArray *paths;      // of all the assemblies
    const GPtrArray *references; // that the user gave
    size_t done;                 // method definitions, of all assemblies
    size_t count;
    int interruption;
} PmiWork;

typedef struct PmiShard PmiShard;

// Appends the shards of `assembly` to `shards`. They report to result->skips and result->failure.
void pmi_add_shards(GPtrArray *shards, PmiWork *work, const Assembly *assembly, PmiAssembly *result);

// Also kills the shard's process, if it has one.
void pmi_shard_free(PmiShard *shard);

PmiAssembly *pmi_shard_get_result(const PmiShard *shard);

bool pmi_shard_start(PmiShard *shard, const WatchedGroup *group, Error *error);

typedef enum {
    PMI_SHARD_RUNNING,
    PMI_SHARD_NEEDS_RESTART, // its process crashed or timed out, and methods remain
    PMI_SHARD_DONE,
    PMI_SHARD_ERROR, // the helper cannot run on this runtime
} PmiShardStatus;

// Reads the process's progress and enforces the time and memory limits. Sets `error` for PMI_SHARD_ERROR.
PmiShardStatus pmi_shard_poll(PmiShard *shard, Error *error);
