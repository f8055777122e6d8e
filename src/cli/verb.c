#include "cli/verb.h"

#include "cli/help.h"
#include "cli/print.h"
#include "cli/suggest.h"
#include "os/standard_streams.h"

#include <string.h>

#define VERB(name) extern const Verb name;
#include "verbs.inc"
#undef VERB

const Verb *const *all_verbs(void)
{
    static const Verb *const verbs[] = {
#define VERB(name) &(name),
#include "verbs.inc"
#undef VERB
        NULL,
    };
    return verbs;
}

const char *verb_group_heading(VerbGroup group)
{
    static const char *const headings[VERBS_HIDDEN] = {
        [VERBS_RECORD_AND_REPLAY] = "Record and replay", [VERBS_COMPARE] = "Compare", [VERBS_DECKS] = "Decks",
        [VERBS_STARTUP] = "Start-up profiles",           [VERBS_JITS] = "JITs",
    };
    return headings[group];
}

static gboolean json_wanted;
static gboolean help_wanted;

static const GOptionEntry common_options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &json_wanted, "Print one JSON document on standard output", NULL},
    {"help", 'h', 0, G_OPTION_ARG_NONE, &help_wanted, "Show this help", NULL},
    {NULL},
};

static void add_listed(GPtrArray *options, const GOptionEntry *table)
{
    for (; table->long_name; table++) {
        if (!(table->flags & G_OPTION_FLAG_HIDDEN)) {
            g_ptr_array_add(options, (gpointer)table);
        }
    }
}

GPtrArray *verb_listed_options(const Verb *verb)
{
    GPtrArray *options = g_ptr_array_new();
    for (size_t i = 0; i < VERB_MAX_OPTION_TABLES && verb->options[i]; i++) {
        add_listed(options, verb->options[i]);
    }
    add_listed(options, common_options);
    return options;
}

static int refuse_option(const Verb *verb, const GError *cause, char **words)
{
    g_autoptr(GPtrArray) options = verb_listed_options(verb);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < options->len; i++) {
        const GOptionEntry *option = options->pdata[i];
        g_ptr_array_add(names, g_strconcat("--", option->long_name, NULL));
    }
    for (; cause->code == G_OPTION_ERROR_UNKNOWN_OPTION && *words; words++) {
        g_autofree char *name = g_strndup(*words, strcspn(*words, "="));
        const char *nearest = name[0] == '-' ? suggest_nearest(name, names) : NULL;
        if (nearest && strcmp(nearest, name) != 0 && g_str_has_suffix(cause->message, *words)) {
            return print_usage_error("%s has no option %s; did you mean %s?", verb->name, name, nearest);
        }
    }
    return print_usage_error("%s; see 'jitdeck %s --help'", cause->message, verb->name);
}

static bool takes_value(const Verb *verb, const char *word)
{
    for (size_t i = 0; i < VERB_MAX_OPTION_TABLES && verb->options[i]; i++) {
        for (const GOptionEntry *option = verb->options[i]; option->long_name; option++) {
            if (word[1] == '-' ? strcmp(word + 2, option->long_name) == 0 : word[1] == option->short_name) {
                return option->arg != G_OPTION_ARG_NONE;
            }
        }
    }
    return false;
}

// GLib reads -j4 as two options, so it gets -j 4. *is_value tells that the word belongs to the option before
// it.
static void add_word(GStrvBuilder *builder, const Verb *verb, const char *word, bool *is_value)
{
    bool has_value = !*is_value && word[0] == '-' && word[1] && takes_value(verb, word);
    bool is_joined = has_value && word[1] != '-' && word[2];
    if (is_joined) {
        g_strv_builder_add(builder, (char[]){'-', word[1], 0});
    }
    g_strv_builder_add(builder, is_joined ? word + 2 : word);
    *is_value = has_value && !is_joined;
}

int verb_invoke(const Verb *verb, char **words)
{
    Invocation invocation = {0};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "jitdeck");
    char **rest = words;
    bool is_value = false;
    for (; *rest && strcmp(*rest, "--") != 0; rest++) {
        add_word(builder, verb, *rest, &is_value);
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, common_options, NULL);
    for (size_t i = 0; i < VERB_MAX_OPTION_TABLES && verb->options[i]; i++) {
        g_option_context_add_main_entries(context, verb->options[i], NULL);
    }
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &arguments, &cause)) {
        return refuse_option(verb, cause, words);
    }
    if (help_wanted) {
        help_print_verb(verb);
        return STATUS_CLEAN;
    }

    g_strv_builder_addv(builder, (const char **)arguments + 1);
    if (*rest && verb->takes_command) {
        invocation.command = rest[1] ? rest + 1 : NULL;
    } else if (*rest) {
        g_strv_builder_addv(builder, (const char **)rest + 1);
    }
    g_auto(GStrv) operands = g_strv_builder_end(builder);
    invocation.operands = operands;
    invocation.operand_count = g_strv_length(operands);
    invocation.json = json_wanted;
    if (invocation.operand_count > verb->max_operands) {
        return print_usage_error("unexpected '%s'; usage: jitdeck %s %s", operands[verb->max_operands],
                                 verb->name, verb->usage);
    }
    if (invocation.operand_count < verb->min_operands) {
        return print_usage_error("too few arguments; usage: jitdeck %s %s", verb->name, verb->usage);
    }
    // A command inherits the standard streams and signal dispositions unchanged.
    Error error;
    if (!verb->takes_command && !standard_streams_require_output(&error)) {
        return print_error(&error);
    }
    return verb->run(&invocation);
}
