// Records one assembly into a deck that lasts only while it is open.
#pragma once

#include "cli/compat/jit_dasm.h"
#include "dotnet/collector.h"
#include "dotnet/crossgen.h"

typedef struct {
    const DasmRequest *request;
    const char *assembly;
    const Orders *orders;
    const Crossgen *crossgen; // NULL for PMI
    const char *runtime;      // for PMI
    unsigned jobs;
} RecordingOrder;

// `decks` stays NULL where nothing was compiled, as for an assembly that only forwards types. Where *is_whole
// is false, notes have said what is absent.
bool dasm_record(const RecordingOrder *order, GPtrArray **decks, bool *is_whole, Error *error);
