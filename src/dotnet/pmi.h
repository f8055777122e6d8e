// Has a real runtime compile every method of some assemblies, while a collector records it.
//
//     pmi_new, collector_start, pmi_run, collector_finish, pmi_assemblies, pmi_free
#pragma once

#include "dotnet/collector.h"

// Each list is NULL-terminated.
typedef struct {
    char *const *paths;      // assemblies, and folders of them
    char *const *references; // files and folders of dependencies; may be NULL
    // A dotnet host or its folder, a framework folder, a corerun or its Core_Root, or an installed version.
    // NULL means the runtime that an assembly is a part of, or else the newest.
    const char *runtime;
    bool runs_static_constructors;
    bool is_tier0;
    unsigned jobs;  // processes at a time; the deck does not depend on it
    double timeout; // seconds for one method
    // A few times a second, in method definitions, and with (0, 0) at the end. May be NULL.
    void (*progress)(size_t done, size_t count);
    unsigned megabytes; // that the process may grow by during one method
} PmiRequest;

typedef enum {
    PMI_REFUSED, // the runtime could not load or compile it, or no type arguments fit
    PMI_CRASHED,
    PMI_HUNG,
} PmiMishap;

// A method that did not compile, or a static constructor that did not run to its end. A generic one is
// refused only where each of its instantiations is.
typedef struct {
    PmiMishap mishap;
    uint32_t token;
    char *name; // "Class:Method"
    char *reason;
} PmiSkip;

typedef struct {
    const char *path;
    const char *name;     // as in ContextHead.assembly
    uint32_t definitions; // its methods that have IL
    // Its contexts in the deck, once the collector has finished. A generic method has several.
    uint32_t compiled;
    uint32_t crashed_compiles; // which the deck holds too, for replay
    GArray *skips;             // PmiSkip, by token
    char *failure;             // why all of it, or all the rest, was left out; else NULL
} PmiAssembly;

typedef struct Pmi Pmi;

// Checks the inputs and finds the runtime. What the request points to must outlast the result.
Pmi *pmi_new(const PmiRequest *request, Error *error);
void pmi_free(Pmi *pmi); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pmi, pmi_free)

// Each assembly gets processes of its own. This also sets the collector's filter, so finish the collector
// before pmi_free. False where the helper does not start, or a signal asks us to end: abandon the collector,
// and where *interruption is not 0, pass it to command_end_likewise.
bool pmi_run(Pmi *pmi, Collector *collector, int *interruption, Error *error);

// PmiAssembly *, in the order of the request. A second copy of a file is not among them.
const GPtrArray *pmi_assemblies(const Pmi *pmi);

// The folder of the runtime's core library and JIT.
const char *pmi_runtime_folder(const Pmi *pmi);

// Whether pmi_run made the deck, as far as that shows: an extract no longer lists its process's assemblies.
bool pmi_made_deck(const Deck *deck, bool *is_tier0);
