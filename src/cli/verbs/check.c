#include "deck/check.h"
#include "cli/deck_output.h"
#include "cli/print.h"
#include "cli/verb.h"
#include "os/json_text.h"

static gboolean decodes;

static const GOptionEntry options[] = {
    {"deep", 0, 0, G_OPTION_ARG_NONE, &decodes, "Also decode every context, as for a deck of another writer",
     NULL},
    {NULL},
};

// Returns the deck's part of the JSON.
static json_t *check_one(const char *path, bool prints)
{
    Error error;
    g_autoptr(Deck) deck = deck_open(path, &error);
    bool is_intact = deck && (decodes ? deck_check : deck_verify)(deck, &error);
    bool is_complete = is_intact && deck_is_complete(deck);
    DeckSize size = deck ? (DeckSize){deck->context_count, deck->size} : (DeckSize){0};
    if (!is_intact) {
        print_error(&error);
    } else if (prints) {
        print_deck_size(stdout, path, size);
        puts(is_complete ? ", intact." : ", intact but " DECK_INCOMPLETE ".");
    }
    return json_pack("{s:o, s:I, s:b, s:I, s:b, s:o}", "deck", json_text(path), "contexts",
                     (json_int_t)size.contexts, "complete", is_complete, "bytes", (json_int_t)size.bytes,
                     "intact", is_intact, "problem", json_text(is_intact ? NULL : error.message));
}

static int run(const Invocation *invocation)
{
    json_t *decks = json_array();
    json_int_t contexts = 0;
    json_int_t bytes = 0;
    bool is_complete = true;
    bool is_intact = true;
    for (char **path = invocation->operands; *path; path++) {
        json_t *deck = check_one(*path, !invocation->json);
        contexts += json_integer_at(deck, "contexts");
        bytes += json_integer_at(deck, "bytes");
        is_complete &= json_is_true(json_object_get(deck, "complete"));
        is_intact &= json_is_true(json_object_get(deck, "intact"));
        json_array_append_new(decks, deck);
    }
    (invocation->json ? print_json : json_decref)(json_pack("{s:I, s:b, s:I, s:b, s:o}", "contexts", contexts,
                                                            "complete", is_complete, "bytes", bytes, "intact",
                                                            is_intact, "decks", decks));
    return is_intact ? STATUS_CLEAN : STATUS_BAD_INPUT;
}

const Verb check_verb = {
    .name = "check",
    .group = VERBS_DECKS,
    .summary = "Check decks for damage",
    .usage = "DECK... [OPTION...]",
    .description =
        "Verifies every byte against its checksum. The exit status is 255 for a deck that is damaged\n"
        "or cut off, and 0 for an intact one, even of a process that was killed.",
    .example = "jitdeck check app.deck",
    .min_operands = 1,
    .max_operands = VERB_ANY_COUNT,
    .options = {options},
    .run = run,
};
