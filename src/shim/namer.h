// Records a naming for each handle of a compile: what it takes to print the handle and to identify it in
// another process. A handle that lasts is named once in a process.
#pragma once

#include "base/word_map.h"
#include "shim/name_queries.h"

typedef struct {
    uint64_t handle;
    uint8_t kind;
} Found;

// A naming whose own handles are being named.
typedef struct {
    NameRequest request;
    EntryList naming;
    size_t first_found; // its handles are Namer.found from here on
    size_t next_found;
} OpenNaming;

typedef struct {
    NameQueries queries;
    WordMap met; // the handles of this compile that the process had not named
    VECTOR(Found) found;
    VECTOR(OpenNaming) open_namings; // a stack, so that nested types do not use the application's
    VECTOR(EntryList) own;           // of handles that can be reused, and those that are provisional
    VECTOR(EntryList) shared;        // of those that last
    bool has_reusable_handle;
    uint64_t provisional_method; // what namer_add_method named provisionally, or 0
} Namer;

// A zeroed namer is ready for this.
void namer_start(Namer *namer, const Session *session, JitInfo *runtime);

// Names the method being compiled, before the compile. `request` holds its compileMethod entry.
void namer_add_method(Namer *namer, EntryList request);

// Names every method, class, field and string literal in the entries.
void namer_add_entries(Namer *namer, EntryList entries);

// Call it once the namings are in the spool, where other threads' contexts will look for them.
void namer_commit(const Namer *namer);

void namer_free(Namer *namer);
