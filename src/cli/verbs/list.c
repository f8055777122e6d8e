#include "cli/context_options.h"
#include "cli/deck_output.h"
#include "cli/json_list.h"
#include "cli/print.h"
#include "cli/verb.h"
#include "deck/inspect/head_order.h"
#include "os/terminal.h"

#define SORT_KEYS "context, name, assembly, tier, or from the largest il, code or time"

static char *sort_key;
static int top = G_MAXINT;

static const GOptionEntry options[] = {
    {"sort", 0, 0, G_OPTION_ARG_FILENAME, &sort_key, "By " SORT_KEYS, "KEY"},
    {"top", 0, 0, G_OPTION_ARG_INT, &top, "Only the first N", "N"},
    {NULL},
};

static void print_row(uint32_t number, const ContextHead *head, G_GNUC_UNUSED void *state)
{
    char id[CONTEXT_ID_TEXT_SIZE];
    context_id_format(head->id, id);
    printf("%7u  %.12s  %-19s %6u %7u %8.2f  ", number, id, tier_names[head->tier], head->il_bytes,
           head->code_bytes, head->microseconds / 1000.0);
    terminal_put(stdout, head->name);
    putchar('\n');
}

static void add_row(uint32_t number, const ContextHead *head, void *methods)
{
    json_list_add(methods, head_json(number, head));
}

static bool parse_order(HeadOrder *order, Error *error)
{
    for (*order = 0; *order < HEAD_ORDER_COUNT; ++*order) {
        if (!sort_key || g_ascii_strcasecmp(sort_key, head_order_names[*order]) == 0) {
            return top >= 0 || FAIL(error, "--top takes a number from 0");
        }
    }
    return FAIL(error, "--sort takes " SORT_KEYS "; not '%s'", sort_key);
}

static int run(const Invocation *invocation)
{
    Error error;
    HeadOrder order;
    g_auto(Chosen) chosen = {0};
    if (!parse_order(&order, &error) || !chosen_open(&chosen, invocation->operands, &error)) {
        return print_error(&error);
    }
    JsonList methods = {.key = "methods"};
    if (!invocation->json) {
        printf("%7s  %-12s  %-19s %6s %7s %8s  %s\n", "context", "id", "tier", "IL", "code", "ms", "method");
    }
    if (!heads_visit_in_order(chosen.decks->pdata[0], chosen.contexts, order, (size_t)top,
                              invocation->json ? add_row : print_row, &methods, &error)) {
        return print_error(&error);
    }
    if (invocation->json) {
        json_list_end(&methods, json_object());
    }
    return STATUS_CLEAN;
}

const Verb list_verb = {
    .name = "list",
    .group = VERBS_DECKS,
    .summary = "List the methods in a deck",
    .usage = "DECK [OPTION...]",
    .description =
        "Prints each context's number, id, tier, sizes in bytes, time to compile in the application,\n"
        "and method.",
    .example = "jitdeck list app.deck -m 'MyApp.*:*' --tier Tier1\n"
               "jitdeck list app.deck --sort code --top 20",
    .min_operands = 1,
    .max_operands = 1,
    .options = {options, context_options},
    .run = run,
};
