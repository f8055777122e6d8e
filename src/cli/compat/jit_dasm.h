// Listing whole assemblies, for jit-dasm, jit-dasm-pmi and jit-diff. Each assembly is recorded once, with the
// JITs of all sides asking, and then replayed into each.
#pragma once

#include "base/error.h"

#include <glib.h>

typedef struct {
    gboolean cctors;
    gboolean tier0;
    gboolean gc_info;
    gboolean debug_info;
    gboolean not_diffable;
    gboolean sequential;
    gboolean verbose;
    bool pmi;   // else crossgen2
    char *tool; // crossgen2, or the runtime; each text and list may be NULL
    char *architecture;
    char *altjit;
    char **platforms;
    char **methods; // patterns
    char **paths;   // those that will be added, as far as they are known; they may lie in a framework
} DasmRequest;

typedef struct Dasm Dasm;

// The request must outlast the result. This also applies --interface.
Dasm *dasm_new(const DasmRequest *request, Error *error);
void dasm_free(Dasm *dasm); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dasm, dasm_free)

// The folder of the core library that the assemblies are compiled against.
const char *dasm_framework(const Dasm *dasm);

// At most two. A NULL JIT is the tool's own, and a NULL folder is standard output.
bool dasm_add_side(Dasm *dasm, const char *jit, const char *folder, Error *error);

// A file or a folder. A listing's path in a side's folder is its assembly's path below `root`, which is the
// start of `path`, or NULL for the folder that is named or holds the file.
bool dasm_add_assemblies(Dasm *dasm, const char *path, const char *root, bool recursive, Error *error);

// Whether a listing with that path in a side's folder will be written.
bool dasm_has_listing(const Dasm *dasm, const char *name);

typedef struct {
    unsigned failed_assemblies; // whose listings lack something; notes have said what
    size_t methods;
    size_t unlisted_changes; // methods whose listings are equal on both sides, and whose results are not
} DasmTotals;

// False where there is no use in going on. A signal that asks us to end does end us.
bool dasm_run(const Dasm *dasm, DasmTotals *totals, Error *error);
