// Makes the naming of one handle. It must load no type that the compile did not load, since a load can run
// the application's resolve handlers and change which assemblies it gets. So signatures come from metadata.
#pragma once

#include "deck/session.h"
#include "jit/objects.h"
#include "shim/modules.h"
#include "shim/type_blob_writer.h"

typedef struct {
    uint64_t handle;
    uint8_t kind;        // WordKind; WORD_ADDRESS for a string literal
    bool is_reusable;    // the runtime may give the handle another meaning later
    bool is_provisional; // a later compile may be able to name it better
    const Entry *source; // for a string literal, the entry that gave its address
} NameRequest;

typedef struct {
    const Session *session;
    JitInfo *runtime;
    EntryList entries; // of the compile
    bool has_learned_argument_types;
    Arena arena;
    Draft draft;
    VECTOR(const Entry *) naming;
    ModuleList collectible_modules;
    TypeBlobWriter writer;
} NameQueries;

// Once, before any compile.
void name_queries_prepare(const Session *session);

// After that: whether a live runtime answers, so that what its handles point to can be read. In crossgen2
// they are serial numbers.
bool handles_are_pointers(void);

// For each compile. Zeroed queries are ready for this.
void name_queries_start(NameQueries *queries, const Session *session, JitInfo *runtime);

// `entries` are those whose handles are named next.
void name_queries_set_entries(NameQueries *queries, EntryList entries);

// Sets the request's is_reusable and is_provisional where they apply. The naming holds until the next start.
EntryList name_queries_run(NameQueries *queries, NameRequest *request);

void name_queries_free(NameQueries *queries);

// For the files that name each kind of handle.

// Puts a call to the runtime, which may throw, and adds it to the naming. Returns the first word of its
// answer.
uint64_t naming_add_call(NameQueries *queries, const Call *call, uint64_t first, uint64_t second,
                         uint64_t third);

// Adds an entry whose arguments and result are in `frame`.
void naming_add_record(NameQueries *queries, const Call *call, const Frame frame);

// Returns NULL where the module that defines the class has no image.
const Metadata *find_class_metadata(NameQueries *queries, uint64_t cls);

// Returns zeroed memory for a CORINFO_SIG_INFO.
uint64_t allocate_signature(NameQueries *queries);
