// The options that pick contexts, for every verb that reads decks.
#pragma once

#include "deck/selection.h"

// -c, --id, -m, --tier and --shard, for Verb.options.
extern const GOptionEntry context_options[];

typedef struct {
    GPtrArray *decks; // Deck *
    GArray *contexts; // ContextRef
    Selection selection;
    NumberSet *numbers;
} Chosen;

// Fills in `selection` from the options. A zeroed Chosen is ready for this.
bool chosen_parse(Chosen *chosen, Error *error);

// Opens the decks, applies chosen->selection, and verifies the checksums of what it leaves. It is an error
// for conditions to leave nothing.
bool chosen_apply(Chosen *chosen, char *const *paths, Error *error);

// Both steps.
bool chosen_open(Chosen *chosen, char *const *paths, Error *error);

void chosen_close(Chosen *chosen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Chosen, chosen_close)

static inline ContextRef chosen_context(const Chosen *chosen, size_t index)
{
    return g_array_index(chosen->contexts, ContextRef, index);
}

static inline const Deck *chosen_deck(const Chosen *chosen, size_t index)
{
    return chosen->decks->pdata[chosen_context(chosen, index).deck];
}
