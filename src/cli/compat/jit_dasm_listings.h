// Turns the deck of one assembly into a file of listings for each JIT.
#pragma once

#include "cli/compat/jit_dasm.h"
#include "replay/supervisor.h"

#define GC_INFO_OPTION "JitGCDump=*"
#define DEBUG_INFO_OPTION "JitDebugDump=*"

enum {
    DASM_MAX_SIDES = 2
};

typedef struct {
    const DasmRequest *request;
    Crew crew;
    const char *assembly; // for notes
    const char *jits[DASM_MAX_SIDES];
    Settings settings[DASM_MAX_SIDES]; // besides the recorded ones
    char *paths[DASM_MAX_SIDES];       // NULL for standard output
    size_t side_count;
} ListingOrder;

// Methods are in order of name. One that a JIT cannot replay is left out on every side, since it would count
// as a change; a note names it, and *is_whole becomes false.
bool dasm_write_listings(const ListingOrder *order, const GPtrArray *decks, DasmTotals *totals,
                         bool *is_whole, Error *error);
