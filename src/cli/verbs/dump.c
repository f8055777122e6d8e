#include "deck/inspect/dump.h"
#include "cli/context_options.h"
#include "cli/deck_output.h"
#include "cli/json_list.h"
#include "cli/print.h"
#include "cli/verb.h"
#include "deck/inspect/dump_profiles.h"
#include "deck/inspect/il.h"
#include "deck/reader.h"
#include "os/json_text.h"
#include "os/terminal.h"

static gboolean shows_il;
static gboolean shows_profiles;

static const GOptionEntry options[] = {
    {"il", 0, 0, G_OPTION_ARG_NONE, &shows_il, "Only the IL, disassembled", NULL},
    {"profile", 0, 0, G_OPTION_ARG_NONE, &shows_profiles, "Only the profile data that the JIT saw", NULL},
    {NULL},
};

static void print_context(GString *text, uint32_t number, const Context *context)
{
    char id[CONTEXT_ID_TEXT_SIZE];
    context_id_format(context->head.id, id);
    printf("; context %u, id %s: ", number, id);
    terminal_put(stdout, context->head.name);
    printf(" (%s)\n", tier_names[context->head.tier]);
    if (shows_il) {
        il_disassemble(text, context);
    }
    if (!shows_il && !shows_profiles) {
        dump_calls(text, context);
    }
    if (!shows_il || shows_profiles) {
        dump_profiles(text, context);
    }
    terminal_put_lines(stdout, g_string_append_c(text, '\n')->str);
}

static json_t *context_json(GString *text, uint32_t number, const Context *context)
{
    json_t *method = head_json(number, &context->head);
    if (shows_il) {
        il_disassemble(text, context);
        json_object_set_new(method, "il", json_text(text->str));
    }
    if (!shows_il && !shows_profiles) {
        json_object_set_new(method, "calls", dump_calls_json(context));
    }
    if (!shows_il || shows_profiles) {
        json_object_set_new(method, "profiles", dump_profiles_json(context));
    }
    return method;
}

static int run(const Invocation *invocation)
{
    Error error;
    g_auto(Chosen) chosen = {0};
    if (!chosen_open(&chosen, invocation->operands, &error)) {
        return print_error(&error);
    }
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autoptr(GString) text = g_string_new(NULL);
    JsonList methods = {.key = "methods"};
    for (guint i = 0; i < chosen.contexts->len; i++) {
        uint32_t number = chosen_context(&chosen, i).number;
        const Context *context = deck_read_context(reader, chosen_deck(&chosen, i), number, false, &error);
        if (!context) {
            return print_error(&error);
        }
        g_string_truncate(text, 0);
        if (invocation->json) {
            json_list_add(&methods, context_json(text, number, context));
        } else {
            print_context(text, number, context);
        }
    }
    if (invocation->json) {
        json_list_end(&methods, json_object());
    }
    return STATUS_CLEAN;
}

const Verb dump_verb = {
    .name = "dump",
    .group = VERBS_DECKS,
    .summary = "Print what the JIT asked and was told",
    .usage = "DECK [OPTION...]",
    .description =
        "Prints each question and its answer in the order of asking, with handles by name, and then\n"
        "the profile data that the JIT saw.",
    .example = "jitdeck dump app.deck -c 42\n"
               "jitdeck dump app.deck -m 'Parser:Read' --tier Tier1 --il --profile",
    .min_operands = 1,
    .max_operands = 1,
    .options = {options, context_options},
    .run = run,
};
