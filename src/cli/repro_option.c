#include "cli/repro_option.h"

#include "cli/deck_output.h"
#include "cli/jit_options.h"
#include "cli/print.h"
#include "os/json_text.h"
#include "os/terminal.h"

#include <errno.h>
#include <unistd.h>

enum {
    MOST_REPROS = 10000
};

static char *folder;

const GOptionEntry repro_options[] = {
    {"repro", 0, 0, G_OPTION_ARG_FILENAME, &folder, "Write a deck of one context for each failure", "DIR"},
    {NULL},
};

bool failures_start(Failures *failures, const Chosen *chosen, Error *error)
{
    failures->chosen = chosen;
    if (!folder) {
        return true;
    }
    if (g_mkdir_with_parents(folder, 0777) != 0 || access(folder, W_OK | X_OK) != 0) {
        return FAIL(error, "cannot write in %s: %s", folder, g_strerror(errno));
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        failures->repros[side] = repros_new();
    }
    return true;
}

void failures_free(Failures *failures)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        g_clear_pointer(&failures->repros[side], g_array_unref);
    }
}

// The deck's name makes it longer than that deck's own, and its place tells decks of one name apart.
static char *path_for(const Chosen *chosen, ContextRef context)
{
    const Deck *deck = chosen->decks->pdata[context.deck];
    g_autofree char *stem = g_path_get_basename(deck->path);
    if (g_str_has_suffix(stem, ".deck")) {
        stem[strlen(stem) - strlen(".deck")] = 0;
    }
    g_autofree char *name = chosen->decks->len > 1
                                ? g_strdup_printf("%s.%u-%u.deck", stem, context.deck + 1, context.number)
                                : g_strdup_printf("%s-%u.deck", stem, context.number);
    return g_build_filename(*folder == '-' ? "." : "", folder, name, NULL);
}

bool failures_note(Failures *failures, SideIndex side, ContextRef context, Verdict verdict, bool mismatches)
{
    if (!failures_are_wanted(failures) || verdict == VERDICT_MISSING ||
        (verdict == VERDICT_COMPILED && !mismatches)) {
        return false;
    }
    if (failures->repros[SIDE_BASE]->len + failures->repros[SIDE_DIFF]->len == MOST_REPROS) {
        failures->left_out++;
    } else {
        Repro repro = {context, verdict, path_for(failures->chosen, context)};
        g_array_append_val(failures->repros[side], repro);
    }
    return true;
}

bool failures_write(Failures *failures, const Side *base, const Side *diff, const Crew *crew, Error *error)
{
    if (failures->left_out > 0) {
        print_note("--repro writes at most %d decks, and leaves out %" G_GUINT64_FORMAT " failures",
                   MOST_REPROS, failures->left_out);
    }
    return !failures_are_wanted(failures) || (repros_write(failures->repros[SIDE_BASE], base, crew, error) &&
                                              repros_write(failures->repros[SIDE_DIFF], diff, crew, error));
}

static char *command_for(const Repro *repro, SideIndex side)
{
    GString *command = g_string_new("jitdeck replay");
    append_option(command, NULL, repro->path);
    jit_options_append_side(command, side == SIDE_BASE);
    return g_string_free(g_string_append(command, repro->verdict == VERDICT_COMPILED ? " --verify" : ""),
                         FALSE);
}

void failures_print(const Failures *failures, FILE *stream, bool shows_values)
{
    for (SideIndex side = 0; failures_are_wanted(failures) && side < SIDE_COUNT; side++) {
        for (guint i = 0; i < failures->repros[side]->len; i++) {
            const Repro *repro = &g_array_index(failures->repros[side], Repro, i);
            g_autofree char *command = command_for(repro, side);
            fprintf(stream, "\nTo reproduce #%u%s:\n  ", repro->context.number,
                    repro->is_erratic ? ", which ended otherwise when it was replayed again" : "");
            terminal_put(stream, command);
            fputc('\n', stream);
            print_statics(stream, repro->statics, shows_values);
        }
    }
}

void failures_add_to_json(const Failures *failures, json_t *document)
{
    if (!failures_are_wanted(failures)) {
        return;
    }
    json_t *list = json_array();
    for (SideIndex side = 0; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < failures->repros[side]->len; i++) {
            const Repro *repro = &g_array_index(failures->repros[side], Repro, i);
            g_autofree char *command = command_for(repro, side);
            json_t *item = json_pack("{s:I, s:o, s:o, s:b}", "context", (json_int_t)repro->context.number,
                                     "deck", json_text(repro->path), "command", json_text(command), "erratic",
                                     repro->is_erratic);
            statics_add_to_json(repro->statics, item);
            json_array_append_new(list, item);
        }
    }
    json_object_set_new(document, "repros", list);
}
