// Explains contexts of one deck, with the compiles of each method together.
#pragma once

#include "replay/supervisor.h"

#include <jansson.h>

typedef struct {
    const GPtrArray *decks; // just one
    const GArray *contexts; // ContextRef, in order
    const Crew *crew;       // for a thin deck, which is replayed
    // Gets the explanation to keep. One whose replay went wrong has the key "unreplayed", with the cause.
    void (*visit)(json_t *explanation, void *state);
    void *state;
} Explaining;

bool explain_deck(const Explaining *explaining, Error *error);
