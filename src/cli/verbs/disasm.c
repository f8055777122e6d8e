#include "cli/jit_options.h"
#include "cli/json_list.h"
#include "cli/print.h"
#include "cli/replay_tally.h"
#include "cli/verb.h"
#include "os/json_text.h"

#include <unistd.h>

static gboolean diffable;

static const GOptionEntry options[] = {
    {"diffable", 0, 0, G_OPTION_ARG_NONE, &diffable, "Print addresses and large constants as 0xD1FFAB1E",
     NULL},
    {NULL},
};

typedef struct {
    Tally *tally;
    JsonList *json; // NULL for text
} Run;

static bool visit(size_t index, const Outcome *outcome, void *state, Error *error)
{
    const Run *run = state;
    const Chosen *chosen = run->tally->chosen;
    if (outcome->figures.verdict == VERDICT_COMPILED && !run->json) {
        print_jit_output(stdout, outcome->printed);
    } else if (outcome->figures.verdict == VERDICT_COMPILED) {
        uint32_t number = chosen_context(chosen, index).number;
        const ContextHead *head =
            deck_read_head(run->tally->reader, chosen_deck(chosen, index), number, error);
        if (!head) {
            return false;
        }
        json_list_add(run->json, json_pack("{s:I, s:o, s:s, s:I, s:o}", "context", (json_int_t)number, "name",
                                           json_text(head->name), "tier", tier_names[head->tier],
                                           "code_bytes", (json_int_t)outcome->figures.code_bytes, "listing",
                                           json_text(outcome->printed)));
    }
    return tally_add(run->tally, index, outcome, error);
}

static int run(const Invocation *invocation)
{
    Error error;
    Crew crew;
    g_auto(Chosen) chosen = {0};
    bool is_open = crew_from_options(&crew, &error) && chosen_open(&chosen, invocation->operands, &error);
    g_autoptr(Side) side = is_open ? one_side_from_options(&chosen, &error) : NULL;
    if (!side) {
        return print_error(&error);
    }
    g_autoptr(Side) lister = side_for_listings(side, diffable);
    g_auto(Tally) tally = tally_start(&chosen);
    JsonList methods = {.key = "methods"};
    Run run = {&tally, invocation->json ? &methods : NULL};
    crew.progress = isatty(STDOUT_FILENO) ? NULL : crew.progress;
    if (!replay_run(
            lister, &crew,
            &(Replay){(const ContextRef *)chosen.contexts->data, chosen.contexts->len, {0}, visit, &run},
            &error)) {
        return print_error(&error);
    }
    if (invocation->json) {
        json_list_end(&methods, tally_json(&tally));
    } else {
        fflush(stdout);
        tally_print_problems(&tally, stderr);
    }
    return (int)tally_status(&tally);
}

const Verb disasm_verb = {
    .name = "disasm",
    .group = VERBS_RECORD_AND_REPLAY,
    .summary = "Print the assembly of recorded methods",
    .usage = "DECK... [OPTION...]",
    .description = "Replays the contexts and prints the JIT's own listings, as DOTNET_JitDisasm would have.",
    .example = "jitdeck disasm app.deck -m 'Parser:Read*' --tier Tier1\n"
               "jitdeck disasm app.deck -c 42 --option EnableAVX512=0",
    .min_operands = 1,
    .max_operands = VERB_ANY_COUNT,
    .options = {one_jit_options, options, context_options, crew_options, interface_options},
    .run = run,
};
