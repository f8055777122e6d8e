#include "deck/edit/extract.h"
#include "cli/context_options.h"
#include "cli/deck_output.h"
#include "cli/print.h"
#include "cli/verb.h"
#include "os/json_text.h"
#include "os/output.h"

enum {
    NOT_GIVEN = G_MININT
};

static char *output_path;
static gboolean inverts;
static gboolean thin;
static int part_count = NOT_GIVEN;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "The deck to write", "DECK"},
    {"invert", 0, 0, G_OPTION_ARG_NONE, &inverts, "Take the contexts that do not match", NULL},
    {"split", 0, 0, G_OPTION_ARG_INT, &part_count,
     "Write N decks of as many contexts each: NAME-1.deck and so on", "N"},
    {"thin", 0, 0, G_OPTION_ARG_NONE, &thin, "Drop the recorded results", NULL},
    {NULL},
};

// Numbers are padded, so that the parts sort in their order.
static GPtrArray *name_outputs(void)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    if (part_count == NOT_GIVEN) {
        g_ptr_array_add(paths, g_strdup(output_path));
        return paths;
    }
    int stem = (int)(strlen(output_path) - (g_str_has_suffix(output_path, ".deck") ? strlen(".deck") : 0));
    int width = snprintf(NULL, 0, "%d", part_count);
    for (int part = 0; part < part_count; part++) {
        g_ptr_array_add(paths, g_strdup_printf("%.*s-%0*d.deck", stem, output_path, width, part + 1));
    }
    return paths;
}

static bool choose(Chosen *chosen, char *const *paths, Error *error)
{
    if (!output_path) {
        return FAIL(error, "extract needs -o DECK");
    }
    if (!chosen_parse(chosen, error)) {
        return false;
    }
    if (inverts && !selection_is_partial(&chosen->selection) && !chosen->selection.shard_count) {
        return FAIL(error, "--invert needs a selection to leave out, such as -c or -m");
    }
    chosen->selection.inverted = inverts;
    if (!chosen_apply(chosen, paths, error)) {
        return false;
    }
    return part_count == NOT_GIVEN || (part_count >= 1 && (guint)part_count <= chosen->contexts->len) ||
           FAIL(error, "--split takes a number of decks from 1 to that of the contexts, %u",
                chosen->contexts->len);
}

static int run(const Invocation *invocation)
{
    Error error;
    g_auto(Chosen) chosen = {0};
    if (!choose(&chosen, invocation->operands, &error)) {
        return print_error(&error);
    }
    g_autoptr(GPtrArray) paths = name_outputs();
    if (!output_check_paths(&deck_output_format, invocation->operands, (const char *const *)paths->pdata,
                            paths->len, &error)) {
        return print_error(&error);
    }
    g_autoptr(Statics) statics = statics_new();
    const Deck *deck = chosen.decks->pdata[0];
    g_autoptr(DeckReader) reader = paths->len > deck->segments.count ? deck_reader_new() : NULL;
    json_t *decks = json_array();
    uint64_t total = chosen.contexts->len;
    uint64_t bytes = 0;
    for (guint i = 0; i < paths->len; i++) {
        size_t start = total * i / paths->len;
        Extraction extraction = {chosen.decks,
                                 total ? &g_array_index(chosen.contexts, ContextRef, start) : NULL,
                                 total * (i + 1) / paths->len - start,
                                 thin,
                                 statics,
                                 reader};
        DeckSize size;
        if (!deck_extract(&extraction, paths->pdata[i], &size, &error)) {
            json_decref(decks);
            return print_error(&error);
        }
        bytes += size.bytes;
        json_array_append_new(decks,
                              json_pack("{s:o, s:I, s:I}", "deck", json_text(paths->pdata[i]), "contexts",
                                        (json_int_t)size.contexts, "bytes", (json_int_t)size.bytes));
        if (!invocation->json) {
            print_deck_size(stdout, paths->pdata[i], size);
            puts(".");
        }
    }
    json_t *summary = json_pack("{s:I, s:I, s:o}", "contexts", (json_int_t)total, "bytes", (json_int_t)bytes,
                                "decks", decks);
    statics_add_to_json(statics, summary);
    (invocation->json ? print_json : json_decref)(summary);
    if (!invocation->json) {
        print_statics(stdout, statics, true);
    }
    return STATUS_CLEAN;
}

const Verb extract_verb = {
    .name = "extract",
    .group = VERBS_DECKS,
    .summary = "Write chosen contexts as a deck of their own",
    .usage = "DECK -o DECK [OPTION...]",
    .description =
        "The new deck holds only what its contexts need, so one method can go into a bug report without\n"
        "the rest of the application. That includes the IL of its inlinees, and run-time values, which are\n"
        "listed: the static readonly fields that the JIT read, and the strings of generated IL.",
    .example = "jitdeck extract app.deck -m 'Parser:Read' --tier Tier1 -o bug.deck\n"
               "jitdeck extract app.deck -c failing.mcl --invert -o clean.deck",
    .min_operands = 1,
    .max_operands = 1,
    .options = {options, context_options},
    .run = run,
};
