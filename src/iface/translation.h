// Between the version of a JIT and that of the recording which answers it.
#pragma once

#include "iface/interface.h"

typedef struct {
    const Interface *asking;
    const Interface *recorded;
    // For each call of `asking`, the id of the same call in `recorded`, or ENTRY_MAX_CALLS where it is new or
    // changed.
    uint16_t call_ids[ENTRY_MAX_CALLS];
    bool renumbers; // some enumeration differs, so questions and answers need the functions below
} Translation;

void translation_prepare(Translation *translation, const Interface *asking, const Interface *recorded);

// Gives the key's enumerated values the recording's numbers. A name that it lacks gets a number that it
// lacks.
void translate_question(const Translation *translation, const Call *call, Draft *question, Arena *arena);

// The entry with the JIT's numbers in its answer. NULL where the JIT's version lacks a name in it.
const Entry *translate_answer(const Translation *translation, const Call *call, const Entry *entry,
                              Arena *arena);
