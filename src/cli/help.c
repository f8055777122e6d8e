#include "cli/help.h"

#include <stdio.h>

void help_print_overview(const char *prefix)
{
    printf("Record, replay and diff for the .NET JIT.\n\nUsage: jitdeck VERB [OPTION...]\n");
    for (VerbGroup group = 0; group < VERBS_HIDDEN; group++) {
        bool headed = false;
        for (const Verb *const *verb = all_verbs(); *verb; verb++) {
            if ((*verb)->group != group || !g_str_has_prefix((*verb)->name, prefix)) {
                continue;
            }
            if (!headed) {
                printf("\n%s:\n", verb_group_heading(group));
                headed = true;
            }
            printf("  %-15s %s\n", (*verb)->name, (*verb)->summary);
        }
    }
    printf(
        "\n'jitdeck VERB --help' gives a verb's options and an example; 'jitdeck --version' the version.\n");
}

static void print_option(const GOptionEntry *option)
{
    g_autofree char *spelling =
        g_strdup_printf("--%s %s", option->long_name, option->arg_description ? option->arg_description : "");
    if (option->short_name) {
        printf("  -%c, ", option->short_name);
    } else {
        printf("      ");
    }
    printf("%-24s  %s\n", spelling, option->description);
}

void help_print_verb(const Verb *verb)
{
    printf("Usage: jitdeck %s %s\n\n%s\n\nOptions:\n", verb->name, verb->usage, verb->description);
    g_autoptr(GPtrArray) options = verb_listed_options(verb);
    for (guint i = 0; i < options->len; i++) {
        print_option(options->pdata[i]);
    }
    printf("\nExample:\n");
    g_auto(GStrv) lines = g_strsplit(verb->example, "\n", -1);
    for (char **line = lines; *line; line++) {
        printf("  %s\n", *line);
    }
}
