// Records what `compare` needs to identify the addresses in a compile's code, where the JIT's queries do not
// tell. Shared generic code finds types and methods in the slots of a dictionary, and the query gives List<T>
// and List<U> alike as List<__Canon>.
#pragma once

#include "shim/name_queries.h"
#include "shim/recorder.h"

// Once, before any compile, and after name_queries_prepare.
void lookups_prepare(const Session *session);

// After a compile: adds slotTypes and dataHash entries to the recorder's, or tokenTypes entries ahead of
// time.
void lookups_record(Recorder *recorder, NameQueries *queries);
