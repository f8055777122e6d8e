// A profile of what the processes in decks compiled.
#pragma once

#include "deck/selection.h"
#include "startup/builder.h"

typedef struct {
    const GPtrArray *decks; // Deck *
    const GArray *contexts; // ContextRef
    char *const *folders;   // NULL-terminated, or NULL: where else assemblies may be
    const char *program;    // the assembly whose processes count, or NULL where all run the same one
} DeckSource;

typedef struct {
    size_t methods;
    GString *assemblies; // the names of those with no file, with commas between
} Omissions;

// Several processes of the program are merged. Adds to `omissions`.
StartupBuilder *build_from_decks(const DeckSource *source, Omissions *omissions, Error *error);
