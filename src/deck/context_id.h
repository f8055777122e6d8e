// Works out a context's id.
#pragma once

#include "deck/context.h"

// For the contexts of one session. A zeroed one is ready for use.
typedef struct {
    uint64_t session_hash;
    WordMap shared_names; // hashes of namings
    WordMap own_names;
    WordMap numbers;
    VECTOR(uint64_t) words;
    VECTOR(uint32_t) places;
    VECTOR(uint64_t) unnamed;
} IdMaker;

ContextId context_id_make(IdMaker *maker, const Context *context);

// Stands for the session's variants and the context's answers to them, which the id leaves out. Never 0.
uint64_t context_variants_hash(IdMaker *maker, const Context *context);

void id_maker_free(IdMaker *maker);
