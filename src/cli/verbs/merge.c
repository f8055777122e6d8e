#include "deck/edit/merge.h"
#include "cli/deck_output.h"
#include "cli/print.h"
#include "cli/verb.h"
#include "deck/edit/merge_inputs.h"
#include "os/json_text.h"

static char *output_path;
static gboolean thin;
static gboolean salvages;
static gboolean keeps_duplicates;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "The deck to write; it may be an input", "DECK"},
    {"thin", 0, 0, G_OPTION_ARG_NONE, &thin, "Drop the recorded results", NULL},
    {"salvage", 0, 0, G_OPTION_ARG_NONE, &salvages, "Keep what is intact of damaged inputs", NULL},
    {"keep-duplicates", 0, 0, G_OPTION_ARG_NONE, &keeps_duplicates,
     "Keep every context, and copy the inputs as they are", NULL},
    {NULL},
};

static void print_summary(const Merged *merged, guint input_count)
{
    const Losses *losses = &merged->losses;
    print_deck_size(stderr, output_path, merged->size);
    fprintf(stderr, ", from %u input%s; dropped %" G_GUINT64_FORMAT " duplicate%s.\n", input_count,
            input_count == 1 ? "" : "s", merged->duplicates, merged->duplicates == 1 ? "" : "s");
    if (salvages) {
        fprintf(stderr,
                "Contexts lost to damage: %" G_GUINT64_FORMAT
                "%s. Kept without their results: %" G_GUINT64_FORMAT ".\n",
                losses->contexts, losses->may_be_more ? ", and any of which no trace is left" : "",
                losses->results);
    }
    if (!merged->is_complete) {
        fputs("The deck is " DECK_INCOMPLETE ".\n", stderr);
    }
}

static int run(const Invocation *invocation)
{
    if (!output_path) {
        return print_usage_error("merge needs -o DECK");
    }
    Error error;
    Merged merged;
    g_autoptr(GPtrArray) passed_over = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) inputs = merge_inputs_find(invocation->operands, passed_over, &error);
    for (guint i = 0; i < passed_over->len; i++) {
        print_note("left out the unfinished recording %s; name it to merge it",
                   (char *)passed_over->pdata[i]);
    }
    if (!inputs ||
        !deck_merge(&(Merge){inputs, thin, salvages, keeps_duplicates}, output_path, &merged, &error)) {
        return print_error(&error);
    }
    if (!invocation->json) {
        print_summary(&merged, inputs->len);
        return STATUS_CLEAN;
    }
    print_json(json_pack("{s:o, s:I, s:b, s:I, s:I, s:I, s:I, s:b, s:I}", "deck", json_text(output_path),
                         "contexts", (json_int_t)merged.size.contexts, "complete", merged.is_complete,
                         "bytes", (json_int_t)merged.size.bytes, "inputs", (json_int_t)inputs->len,
                         "duplicates", (json_int_t)merged.duplicates, "lost",
                         (json_int_t)merged.losses.contexts, "may_have_lost_more", merged.losses.may_be_more,
                         "lost_results", (json_int_t)merged.losses.results));
    return STATUS_CLEAN;
}

const Verb merge_verb = {
    .name = "merge",
    .group = VERBS_DECKS,
    .summary = "Join decks, and drop duplicate compiles",
    .usage = "-o DECK INPUT... [OPTION...]",
    .description =
        "An input is a deck, a folder of decks, a quoted pattern, or the DECK.spool-XXXXXX folder that a\n"
        "killed or failed 'collect' leaves. A context is dropped only for another with the same method,\n"
        "flags, settings, profile and answers, from any process.",
    .example = "jitdeck merge -o all.deck recordings/ --thin\n"
               "jitdeck merge -o saved.deck damaged.deck --salvage",
    .min_operands = 1,
    .max_operands = VERB_ANY_COUNT,
    .options = {options},
    .run = run,
};
