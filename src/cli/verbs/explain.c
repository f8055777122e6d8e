#include "cli/jit_options.h"
#include "cli/json_list.h"
#include "cli/print.h"
#include "cli/verb.h"
#include "os/json_text.h"
#include "report/explain_deck.h"
#include "report/explanation.h"

typedef struct {
    JsonList *json; // NULL for text
    json_t *previous;
    Status status;
} Run;

static void show(json_t *explanation, void *state)
{
    Run *run = state;
    const char *cause = json_text_at(explanation, "unreplayed");
    if (cause) {
        print_note("context %lld did not replay (%s), so its inlining and tail calls are not known",
                   json_integer_at(explanation, "context"), cause);
        run->status = STATUS_FAILED;
    }
    if (run->json) {
        json_list_add(run->json, explanation);
        return;
    }
    explanation_write_text(explanation, run->previous, stdout);
    json_decref(run->previous);
    run->previous = explanation;
}

static int run(const Invocation *invocation)
{
    Error error;
    Crew crew;
    g_auto(Chosen) chosen = {0};
    if (!crew_from_options(&crew, &error) || !chosen_parse(&chosen, &error)) {
        return print_error(&error);
    }
    if (!selection_is_partial(&chosen.selection)) {
        return print_usage_error("say which methods to explain, as in -m 'Class:Method', or -m '*' for all");
    }
    JsonList methods = {.key = "methods"};
    Run run = {invocation->json ? &methods : NULL};
    bool is_done = chosen_apply(&chosen, invocation->operands, &error) &&
                   explain_deck(&(Explaining){chosen.decks, chosen.contexts, &crew, show, &run}, &error);
    json_decref(run.previous);
    if (!is_done) {
        return print_error(&error);
    }
    if (invocation->json) {
        json_list_end(&methods, json_object());
    }
    return (int)run.status;
}

const Verb explain_verb = {
    .name = "explain",
    .group = VERBS_RECORD_AND_REPLAY,
    .summary = "Say why a method's code is what it is",
    .usage = "DECK -m PATTERN [OPTION...]",
    .description =
        "For each tier that a method went through, prints its size and compile time, the tree of inlining\n"
        "decisions with the JIT's reasons, tail calls, devirtualisation, and the profile that the JIT saw.",
    .example = "jitdeck explain app.deck -m 'Parser:Read*'\n"
               "jitdeck explain app.deck -c 42 --json",
    .min_operands = 1,
    .max_operands = 1,
    .options = {context_options, crew_options, interface_options},
    .run = run,
};
