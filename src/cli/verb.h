// What a verb is. Parsing, --help, man pages and completion all come from this one table.
#pragma once

#include "base/error.h"

#include <glib.h>

typedef struct {
    char **operands; // NULL-terminated
    size_t operand_count;
    char **command; // what follows "--", NULL-terminated; NULL for a verb that takes none or where absent
    bool json;      // --json
} Invocation;

// The headings of `jitdeck --help`, in order.
typedef enum {
    VERBS_RECORD_AND_REPLAY,
    VERBS_COMPARE,
    VERBS_DECKS,
    VERBS_STARTUP,
    VERBS_JITS,
    VERBS_HIDDEN, // for jitdeck's own use
} VerbGroup;

enum {
    VERB_MAX_OPTION_TABLES = 8,
    VERB_ANY_COUNT = 1 << 30,
};

typedef struct {
    const char *name; // one word, or two: "startup show"
    VerbGroup group;
    const char *summary;     // one line with no full stop
    const char *usage;       // what follows the name: "DECK... [OPTION...]"
    const char *description; // a paragraph or two, wrapped by hand
    const char *example;     // command lines, separated by newlines
    size_t min_operands;
    size_t max_operands;
    bool takes_command;
    // Take text as G_OPTION_ARG_FILENAME, which passes bytes through in any locale. --json is implied.
    const GOptionEntry *options[VERB_MAX_OPTION_TABLES];
    int (*run)(const Invocation *invocation); // returns the exit status
} Verb;

// Every verb, sorted by name and NULL-terminated.
const Verb *const *all_verbs(void);

// Parses the words after the verb's name and runs it.
int verb_invoke(const Verb *verb, char **words);

const char *verb_group_heading(VerbGroup group);

// The GOptionEntry of each option that users are told of, ending with those that every verb has.
GPtrArray *verb_listed_options(const Verb *verb);
