#include "cli/jit_options.h"

#include "cli/print.h"
#include "dotnet/collector.h"
#include "dotnet/crossgen_target.h"
#include "dotnet/pmi.h"
#include "iface/versions.h"
#include "os/cores.h"
#include "os/text_file.h"

#include <unistd.h>

enum {
    NOT_GIVEN = G_MININT,
    MAX_JOBS = 1024,
    LEAST_MEGABYTES = 64,
};

typedef struct {
    char *jit;
    char **options;
} Given;

static char **interface_paths;
static int jobs = NOT_GIVEN;
static double timeout = DEFAULT_TIMEOUT_SECONDS;
static int megabytes = DEFAULT_WORKER_MEGABYTES;
static Given base;
static Given diff; // also the only side

const GOptionEntry interface_options[] = {
    {"interface", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &interface_paths,
     "Add a version of the JIT-EE interface", "FILE"},
    {NULL},
};

const GOptionEntry crew_options[] = {
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &jobs, "Use N workers (default: every core)", "N"},
    {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &timeout, "Give up on a context after this long (default 60)",
     "SECONDS"},
    {"max-memory", 0, 0, G_OPTION_ARG_INT, &megabytes, "Give up on a context that takes more (default 2048)",
     "MB"},
    {NULL},
};

const GOptionEntry one_jit_options[] = {
    {"jit", 0, 0, G_OPTION_ARG_FILENAME, &diff.jit,
     "A library, a folder, a .NET version or a tag (default: the recording JIT)", "JIT"},
    {"option", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &diff.options, "A JIT setting; numbers are hexadecimal",
     "NAME=VALUE"},
    {NULL},
};

const GOptionEntry two_jit_options[] = {
    {"base", 0, 0, G_OPTION_ARG_FILENAME, &base.jit,
     "A library, a folder, a .NET version or a tag (default: the recording JIT)", "JIT"},
    {"diff", 0, 0, G_OPTION_ARG_FILENAME, &diff.jit, "The JIT to compare with it (the same default)", "JIT"},
    {"base-option", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &base.options,
     "A setting for the base; numbers are hexadecimal", "NAME=VALUE"},
    {"diff-option", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &diff.options, "A setting for the other side",
     "NAME=VALUE"},
    {NULL},
};

char *const *interface_options_apply(Error *error)
{
    static char **descriptions;
    if (descriptions) {
        return descriptions;
    }
    descriptions = g_new0(char *, settings_count((Settings)interface_paths) + 1);
    for (size_t i = 0; interface_paths && interface_paths[i]; i++) {
        descriptions[i] = text_file_read(interface_paths[i], INTERFACE_MAX_TEXT, error);
        if (!descriptions[i]) {
            return NULL;
        }
        if (!versions_add(descriptions[i], error)) {
            error_prefix(error, "%s", interface_paths[i]);
            return NULL;
        }
    }
    return descriptions;
}

static void show_progress(size_t done, size_t count)
{
    if (count > 0) {
        fprintf(stderr, "\033[K%zu of %zu contexts\r", done, count);
    } else {
        fputs("\033[K", stderr);
    }
}

bool crew_options_are_given(void)
{
    return jobs != NOT_GIVEN || timeout != DEFAULT_TIMEOUT_SECONDS || megabytes != DEFAULT_WORKER_MEGABYTES;
}

bool crew_from_options(Crew *crew, Error *error)
{
    if (jobs != NOT_GIVEN && (jobs < 1 || jobs > MAX_JOBS)) {
        return FAIL(error, "-j takes a number from 1 to %d", MAX_JOBS);
    }
    if (!(timeout > 0)) {
        return FAIL(error, "--timeout takes a number of seconds above 0");
    }
    if (megabytes < LEAST_MEGABYTES) {
        return FAIL(error, "--max-memory takes a number of megabytes from %d", LEAST_MEGABYTES);
    }
    *crew = (Crew){jobs == NOT_GIVEN ? cores_available() : (unsigned)jobs, timeout,
                   isatty(STDERR_FILENO) ? show_progress : NULL, (unsigned)megabytes};
    return interface_options_apply(error) != NULL;
}

bool jit_options_check(char **options, Error *error)
{
    static const char *const prefixes[] = {"DOTNET_", "COMPlus_"};
    for (; options && *options; options++) {
        for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
            if (g_str_has_prefix(*options, prefixes[i])) {
                const char *name = *options + strlen(prefixes[i]);
                memmove(*options, name, strlen(name) + 1);
            }
        }
        if (**options == '=' || !strchr(*options, '=')) {
            return FAIL(error, "a JIT option is NAME=VALUE, not '%s'", *options);
        }
    }
    return true;
}

static Side *side_from(const Given *given, const Chosen *chosen, Error *error)
{
    SideRequest request = {.jit = given->jit, .options = (Settings)given->options};
    // Every shard gets the side of the whole run, with its identity, its notes and its errors.
    Selection whole = chosen->selection;
    whole.shard = whole.shard_count = 0;
    g_autoptr(GArray) contexts = chosen->selection.shard_count ? selection_apply(&whole, chosen->decks, error)
                                                               : g_array_ref(chosen->contexts);
    return contexts && jit_options_check(given->options, error)
               ? side_new(&request, chosen->decks, contexts, error)
               : NULL;
}

Side *one_side_from_options(const Chosen *chosen, Error *error)
{
    Side *side = side_from(&diff, chosen, error);
    if (side) {
        print_notes(side_notes(side));
    }
    return side;
}

bool two_sides_from_options(Sides *sides, const Chosen *chosen, Error *error)
{
    sides->base = side_from(&base, chosen, error);
    sides->diff = sides->base ? side_from(&diff, chosen, error) : NULL;
    return sides->diff != NULL;
}

void sides_free(Sides *sides)
{
    side_free(sides->base);
    side_free(sides->diff);
}

void jit_options_append_side(GString *command, bool of_base)
{
    const Given *side = of_base ? &base : &diff;
    if (side->jit) {
        append_option(command, "--jit", side->jit);
    }
    for (char **option = side->options; option && *option; option++) {
        append_option(command, "--option", *option);
    }
    for (char **path = interface_paths; path && *path; path++) {
        append_option(command, "--interface", *path);
    }
    if (timeout != DEFAULT_TIMEOUT_SECONDS) {
        g_string_append_printf(command, " --timeout %g", timeout);
    }
    if (megabytes != DEFAULT_WORKER_MEGABYTES) {
        g_string_append_printf(command, " --max-memory %d", megabytes);
    }
}

// What the deck was recorded from, as `collect` takes it.
static void append_source(GString *command, const Deck *deck)
{
    const CrossgenTarget *target =
        deck->sessions.count > 0 ? crossgen_target_of_session(&deck->sessions.items[0]) : NULL;
    bool is_tier0;
    if (target) {
        append_option(command, "--target", target->rid);
        g_string_append(command, " --crossgen ASSEMBLY...");
    } else if (pmi_made_deck(deck, &is_tier0)) {
        g_string_append(command, is_tier0 ? " --tier0 --pmi ASSEMBLY..." : " --pmi ASSEMBLY...");
    } else {
        g_string_append(command, " -- COMMAND");
    }
}

static void add_distinct(GPtrArray *strings, char *string)
{
    if (string && !g_ptr_array_find_with_equal_func(strings, string, g_str_equal, NULL)) {
        g_ptr_array_add(strings, string);
    }
}

// Adds the options of `side`, less those that a later one overrides. Returns their count.
static size_t add_effective_options(GPtrArray *options, const Given *side)
{
    size_t count = 0;
    for (char **option = side->options; option && *option; option++) {
        if (!settings_find((Settings)option + 1, *option)) {
            add_distinct(options, *option);
            count++;
        }
    }
    return count;
}

char *jit_options_remedy(const Deck *deck)
{
    g_autoptr(GPtrArray) jits = g_ptr_array_new();
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    add_distinct(jits, base.jit);
    add_distinct(jits, diff.jit);
    size_t base_count = add_effective_options(options, &base);
    size_t diff_count = add_effective_options(options, &diff);
    // A variant has one option or all of them.
    bool has_each_side =
        (base_count <= 1 || base_count == options->len) && (diff_count <= 1 || diff_count == options->len);
    g_ptr_array_add(jits, NULL);
    g_ptr_array_add(options, NULL);
    Orders orders = {.also_jits = (char **)jits->pdata, .also_options = (char **)options->pdata};
    if (!deck || !has_each_side || collector_count_variants(&orders) > SESSION_MAX_VARIANTS) {
        return NULL;
    }
    GString *command = g_string_new("jitdeck collect");
    append_option(command, "-o", deck->path);
    for (char *const *jit = orders.also_jits; *jit; jit++) {
        append_option(command, "--also-jit", *jit);
    }
    for (char *const *option = orders.also_options; *option; option++) {
        append_option(command, "--also-option", *option);
    }
    for (char **path = interface_paths; path && *path; path++) {
        append_option(command, "--interface", *path);
    }
    append_source(command, deck);
    return g_string_free(command, FALSE);
}
