// Shell completion, from the verb tables. The scripts in cli/shells/ pass the line here, and show the answer.
#include "cli/print.h"
#include "cli/verb.h"
#include "dotnet/jits.h"
#include "dotnet/tags.h"

#include <stdio.h>
#include <string.h>

static void offer(const char *prefix, const char *word, const char *meaning)
{
    printf("%s%s\t%s\n", prefix, word, meaning);
}

// Offers the word that follows `typed`, which is "" or a family such as "startup ", in the names of verbs.
static void offer_verbs(const char *typed)
{
    g_autoptr(GHashTable) offered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const Verb *const *verb = all_verbs(); *verb; verb++) {
        if ((*verb)->group == VERBS_HIDDEN || !g_str_has_prefix((*verb)->name, typed)) {
            continue;
        }
        const char *rest = (*verb)->name + strlen(typed);
        size_t length = strcspn(rest, " ");
        char *word = g_strndup(rest, length);
        if (g_hash_table_add(offered, word)) {
            offer("", word, rest[length] ? verb_group_heading((*verb)->group) : (*verb)->summary);
        }
    }
}

static void offer_tags(void)
{
    g_auto(GStrv) tags = tags_names();
    for (char **tag = tags; *tag; tag++) {
        offer("", *tag, "Tag");
    }
}

static void offer_versions(void)
{
    g_autoptr(GPtrArray) jits = jits_list();
    g_autoptr(GHashTable) offered = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < jits->len; i++) {
        const JitFile *jit = jits->pdata[i];
        if (jit->origin != JIT_FROM_TAG && jit->version && g_hash_table_add(offered, jit->version)) {
            offer("", jit->version, ".NET version");
        }
    }
}

// `placeholder` is what --help calls the value. Any that is not known here may be a file.
static void complete_value(const char *placeholder)
{
    static const char *const free_text[] = {"N",    "N=V",        "K/N",     "ID",      "NAME",    "NAME,...",
                                            "TEXT", "NAME=VALUE", "PATTERN", "PERCENT", "SECONDS", NULL};
    if (strcmp(placeholder, "DIR") == 0) {
        puts("folders");
    } else if (strcmp(placeholder, "TAG") == 0) {
        puts("words");
        offer_tags();
    } else if (strcmp(placeholder, "JIT") == 0) {
        puts("files");
        offer_tags();
        offer_versions();
    } else {
        puts(g_strv_contains(free_text, placeholder) ? "words" : "files");
    }
}

// The option that takes a value and is spelt as the first `length` bytes of `word`, or NULL.
static const GOptionEntry *find_option_with_value(const GPtrArray *options, const char *word, size_t length)
{
    g_autofree char *spelling = g_strndup(word, length);
    for (guint i = 0; i < options->len; i++) {
        const GOptionEntry *option = options->pdata[i];
        bool is_short = length == 2 && spelling[0] == '-' && spelling[1] == option->short_name;
        bool is_long = g_str_has_prefix(spelling, "--") && strcmp(spelling + 2, option->long_name) == 0;
        if ((is_short || is_long) && option->arg_description) {
            return option;
        }
    }
    return NULL;
}

// words[first] follows the verb's name, and words[last] is being typed.
static void complete_arguments(const Verb *verb, char **words, size_t first, size_t last)
{
    for (size_t i = first; i < last; i++) {
        if (strcmp(words[i], "--") == 0) {
            printf(verb->takes_command ? "command %zu\n" : "files\n", last - i - 1);
            return;
        }
    }
    const char *current = words[last];
    const char *equals = strchr(current, '=');
    g_autoptr(GPtrArray) options = verb_listed_options(verb);
    const GOptionEntry *option = find_option_with_value(options, words[last - 1], strlen(words[last - 1]));
    if (!option && equals) {
        option = find_option_with_value(options, current, (size_t)(equals - current));
    }
    if (option) {
        complete_value(option->arg_description);
    } else if (current[0] == '-' || verb->max_operands == 0) {
        puts("words");
        for (guint i = 0; i < options->len; i++) {
            option = options->pdata[i];
            offer("--", option->long_name, option->description);
        }
        if (verb->takes_command) {
            offer("--", "", "The command to run follows");
        }
    } else {
        g_autofree char *first_operand = g_strndup(verb->usage, strcspn(verb->usage, " ."));
        complete_value(first_operand);
    }
}

static int run(const Invocation *invocation)
{
    char **words = invocation->command;
    if (!words) {
        return print_usage_error("give the words to complete after '--'");
    }
    if (words[1] && strcmp(words[0], "help") == 0) {
        words++;
    }
    size_t last = g_strv_length(words) - 1;
    g_autofree char *family = g_strconcat(words[0], " ", NULL);
    g_autofree char *two_words = g_strconcat(family, words[1], NULL);
    for (const Verb *const *verb = all_verbs(); *verb; verb++) {
        size_t name_words = strchr((*verb)->name, ' ') ? 2 : 1;
        if (last >= name_words && strcmp((*verb)->name, name_words == 1 ? words[0] : two_words) == 0) {
            complete_arguments(*verb, words, name_words, last);
            return STATUS_CLEAN;
        }
    }
    puts("words");
    if (last == 0 && words[0][0] == '-') {
        offer("--", "help", "List the verbs");
        offer("--", "version", "Show the version");
    } else if (last <= 1) {
        offer_verbs(last == 0 ? "" : family);
    }
    return STATUS_CLEAN;
}

const Verb complete_verb = {
    .name = "complete",
    .group = VERBS_HIDDEN,
    .summary = "Complete a command line",
    .usage = "-- WORD...",
    .description =
        "Takes the words after 'jitdeck', up to the one being typed. The first line printed says what\n"
        "the shell should offer by itself: 'files', 'folders', 'words' for nothing, or 'command N' for\n"
        "another program's command line, N words of which are complete. Each further line is a\n"
        "candidate, a tab and its meaning; the shell picks those that match.",
    .example = "jitdeck complete -- startup run --pro",
    .takes_command = true,
    .run = run,
};
