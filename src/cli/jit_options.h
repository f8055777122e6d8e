// The options of the verbs that run a JIT.
#pragma once

#include "cli/context_options.h"
#include "replay/supervisor.h"

// For Verb.options.
extern const GOptionEntry interface_options[]; // --interface
extern const GOptionEntry crew_options[];      // -j, --timeout and --max-memory
extern const GOptionEntry one_jit_options[];   // --jit and --option
extern const GOptionEntry two_jit_options[];   // --base, --diff and their options

// Makes the versions of --interface known. Returns their descriptions, NULL-terminated, which last.
char *const *interface_options_apply(Error *error);

// Whether any of crew_options changes its default.
bool crew_options_are_given(void);

// Also applies --interface. Progress goes to a terminal.
bool crew_from_options(Crew *crew, Error *error);

// Accepts options as people paste them, with DOTNET_ before the name, and takes that away.
bool jit_options_check(char **options, Error *error);

// Prints the side's notes.
Side *one_side_from_options(const Chosen *chosen, Error *error);

typedef struct {
    Side *base;
    Side *diff;
} Sides;

bool two_sides_from_options(Sides *sides, const Chosen *chosen, Error *error);
void sides_free(Sides *sides);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_free)

// Adds the options under which `replay` does what one side does.
void jit_options_append_side(GString *command, bool of_base);

// The command that records `deck` again, with the JITs and settings of the options as variants. Returns NULL
// if `deck` is NULL, or if no one command has a variant for each side. Free it with g_free.
char *jit_options_remedy(const Deck *deck);
