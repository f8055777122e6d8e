// Decides which contexts a merge keeps. One is dropped only for another of the same compile that holds all
// that it holds: a result by the same JIT, and the same answers of the same variants.
#pragma once

#include "deck/context.h"

typedef struct {
    ContextId id;      // also stands for how the compile ended
    uint64_t result;   // stands for the JIT that made it; 0 where there is none
    uint64_t variants; // stands for the variants and their answers; 0 where there are none
    uint32_t rival;    // 1 + the previous one with that id
    bool is_dropped;
} Candidate;

// A zeroed one is ready for use.
typedef struct {
    VECTOR(Candidate) candidates; // in the order of adding
    WordMap latest;
    size_t dropped;
} Duplicates;

// Of two that hold the same, the earlier stays.
void duplicates_add(Duplicates *duplicates, const ContextHead *head, uint64_t result, uint64_t variants);
void duplicates_free(Duplicates *duplicates);
