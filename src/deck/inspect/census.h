// Counts what chosen contexts hold, on every core.
#pragma once

#include "deck/context.h"
#include "deck/selection.h"

typedef struct {
    char *name;
    uint64_t count;
    uint64_t bytes;
} CensusRow;

typedef enum {
    CENSUS_TIERS,    // contexts, and bytes of code
    CENSUS_FLAGS,    // contexts, by CORJIT_FLAG without its prefix
    CENSUS_PROFILES, // contexts that were given a profile with that kind of data
    CENSUS_CALLS,    // distinct questions of each compile, and their size when unpacked
    CENSUS_TABLE_COUNT,
} CensusTable;

typedef struct {
    uint64_t contexts;
    uint64_t with_results;
    uint64_t not_compiled; // in the application
    uint64_t il_bytes;
    uint64_t code_bytes;
    GPtrArray *tables[CENSUS_TABLE_COUNT]; // CensusRow *, the commonest first
} Census;

// `contexts` holds ContextRef, in order.
Census *census_take(const GPtrArray *decks, const GArray *contexts, Error *error);
void census_free(Census *census); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Census, census_free)

// The bits that the runtime gave the compile, and the name of each: NULL for one that is not known.
uint64_t context_jit_flags(const Context *context);
const char *jit_flag_name(unsigned bit);
