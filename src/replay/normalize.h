// Some answers differ from process to process and still shape the code: addresses, which the JIT adds offsets
// to and folds into hashes; whether an address is within reach of a 32-bit distance; whether a callee has its
// final code yet, or a P/Invoke its target; the stack cookie; the seeds of hash codes; and the indexes that
// the runtime assigns in order of first use, to thread statics and to the slots of generic dictionaries.
// Normalizing makes them the same in every process.
#pragma once

#include "deck/symbols.h"

// Returns copies of the entries that the context's JIT asked for, with synthetic addresses. With
// ADDRESSES_RELOCATED the code keeps its recorded shape. With ADDRESSES_NORMALIZED the other answers are
// normalized too. `symbols` has the context loaded with `mapping`.
EntryList normalize_entries(Symbols *symbols, AddressMapping mapping, Arena *arena);

typedef struct {
    uint64_t shape; // equal for two contexts where those answers were alike, but for addresses
    uint64_t
        indexes; // equal where each assigned index stands for the same thing, as equal code does not show
} NondeterminismHash;

// `symbols` has the context loaded.
NondeterminismHash hash_nondeterminism(Symbols *symbols);

// Whether the static readonly field holds a seed that normalizing replaces.
bool is_hash_seed(const Context *context, uint64_t field);
