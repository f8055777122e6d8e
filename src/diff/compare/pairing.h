// Pairs the methods of two decks. A generated name, such as that of a lambda, is bound to one in the other
// deck: first through the code that refers to it, and else by its methods' code or its order. The binding is
// one to one, and holds for methods and references alike, so no choice of it can hide an edit.
#pragma once

#include "diff/compare/method_index.h"

enum {
    OLD_DECK,
    NEW_DECK,
};

typedef struct {
    MethodIndex *indexes; // the old one and the new one
    WordMap bindings[2];  // from a GeneratedName.key of each deck to that of the other
} Pairing;

// Sets each summary's partner. Only `indexes` is set before.
void pair_methods(Pairing *pairing);

// Whether each generated name that one result refers to is bound to the other's at that position.
bool references_correspond(const Pairing *pairing, const ResultDigest *old, const ResultDigest *new);

void pairing_free(Pairing *pairing);
