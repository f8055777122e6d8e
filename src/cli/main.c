#include "cli/compat/commands.h"
#include "cli/help.h"
#include "cli/print.h"
#include "cli/suggest.h"
#include "cli/verb.h"
#include "dotnet/packages.h"
#include "os/standard_streams.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void announce_fetch(const char *package, const char *version)
{
    if (isatty(STDERR_FILENO)) {
        print_note("fetching %s %s", package, version);
    }
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int run_verb(char **words)
{
    g_autofree char *family = g_strconcat(words[0], " ", NULL);
    g_autofree char *two_words = g_strconcat(family, words[1], NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup("--help"));
    g_ptr_array_add(names, g_strdup("--version"));
    bool is_family = false;
    for (const Verb *const *verb = all_verbs(); *verb; verb++) {
        const char *name = (*verb)->name;
        if (strcmp(name, words[0]) == 0) {
            return verb_invoke(*verb, words + 1);
        }
        if (strcmp(name, two_words) == 0) {
            return verb_invoke(*verb, words + 2);
        }
        is_family |= g_str_has_prefix(name, family);
        if ((*verb)->group != VERBS_HIDDEN) {
            g_ptr_array_add(names, g_strndup(name, strcspn(name, " ")));
            g_ptr_array_add(names, g_strdup(name));
        }
    }
    if (is_family && (!words[1] || asks_for_help(words[1]))) {
        help_print_overview(family);
        return words[1] ? STATUS_CLEAN : STATUS_BAD_INPUT;
    }
    const char *typed = is_family ? two_words : words[0];
    const char *nearest = suggest_nearest(typed, names);
    const char *kind = typed[0] == '-' ? "option" : "verb";
    return nearest ? print_usage_error("unknown %s '%s'; did you mean '%s'?", kind, typed, nearest)
                   : print_usage_error("unknown %s '%s'; see 'jitdeck --help'", kind, typed);
}

static int run_jitdeck(int argc, char **argv)
{
    if (argc < 2 || (argc == 2 && asks_for_help(argv[1]))) {
        help_print_overview("");
        return argc < 2 ? STATUS_BAD_INPUT : STATUS_CLEAN;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("jitdeck %s\n", JITDECK_VERSION);
        return STATUS_CLEAN;
    }
    if (asks_for_help(argv[1])) {
        // "help VERB" becomes "VERB --help".
        memmove(argv + 1, argv + 2, (size_t)(argc - 2) * sizeof *argv);
        argv[argc - 1] = "--help";
    }
    return run_verb(argv + 1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(int argc, char **argv);
    } commands[] = {
        {"jitdeck", run_jitdeck},
#define COMPAT(command, function) {command, function},
#include "compat.inc"
#undef COMPAT
    };
    g_autofree char *called_as = g_path_get_basename(argv[0]);
    size_t chosen = G_N_ELEMENTS(commands) - 1;
    while (chosen > 0 && strcmp(commands[chosen].name, called_as) != 0) {
        chosen--;
    }
    g_set_prgname(commands[chosen].name);
    standard_streams_reserve_closed();
    Error error;
    // verb_invoke does this for jitdeck's own verbs.
    if (commands[chosen].run != run_jitdeck && !standard_streams_require_output(&error)) {
        return print_error(&error);
    }
    packages_on_fetch(announce_fetch);
    int status = commands[chosen].run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        // EPIPE means that SIGPIPE is ignored, as under many CI runners. A shell sees the same status anyway.
        return errno == EPIPE ? 128 + SIGPIPE
                              : print_usage_error("cannot write to standard output: %s", g_strerror(errno));
    }
    return status;
}
