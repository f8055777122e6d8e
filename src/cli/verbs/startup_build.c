#include "cli/context_options.h"
#include "cli/print.h"
#include "cli/startup_options.h"
#include "startup/from_deck.h"

static char *program;

static const GOptionEntry options[] = {
    {"program", 0, 0, G_OPTION_ARG_FILENAME, &program,
     "Where several programs were recorded, take the one with this assembly name", "NAME"},
    {NULL},
};

static bool build(const Invocation *invocation, Error *error)
{
    g_auto(Chosen) chosen = {0};
    char *const *folders = NULL;
    if (!startup_check_output(error) || !startup_output_spares(invocation->operands, error) ||
        !startup_app_folders(&folders, error) || !chosen_open(&chosen, invocation->operands, error)) {
        return false;
    }
    g_autoptr(GString) missing = g_string_new(NULL);
    Omissions omissions = {.assemblies = missing};
    g_autoptr(StartupBuilder) built =
        build_from_decks(&(DeckSource){chosen.decks, chosen.contexts, folders, program}, &omissions, error);
    if (built && omissions.methods > 0) {
        print_note("warning: left out %zu method%s that no assembly file accounts for%s%s", omissions.methods,
                   omissions.methods == 1 ? "" : "s", missing->len ? "; not found: " : "", missing->str);
    }
    return built && startup_save(built->profile, built->dropped_methods, invocation->json, error);
}

static int run(const Invocation *invocation)
{
    Error error;
    return build(invocation, &error) ? STATUS_CLEAN : print_error(&error);
}

const Verb startup_build_verb = {
    .name = "startup build",
    .group = VERBS_STARTUP,
    .summary = "Make a start-up profile from a deck",
    .usage = "DECK... -o PROFILE [OPTION...]",
    .description =
        "Lists the first compile of each method, generic ones included, in the recorded order. It reads\n"
        "the recorded builds of the assemblies, where they were or in --app. A process that was killed\n"
        "leaves no paths, so it needs --app. Several processes of one program are merged.",
    .example = "jitdeck startup build app.deck -o app.prof",
    .min_operands = 1,
    .max_operands = VERB_ANY_COUNT,
    .options = {startup_output_options, startup_app_options, options, context_options},
    .run = run,
};
