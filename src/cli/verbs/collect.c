#include "cli/crossgen_options.h"
#include "cli/jit_options.h"
#include "cli/pmi_options.h"
#include "cli/print.h"
#include "cli/verb.h"
#include "dotnet/collector.h"
#include "dotnet/jits.h"
#include "os/command.h"
#include "os/json_text.h"
#include "os/output.h"

static char *deck_path;
static char *jit_name;
static char **only_patterns;
static char **also_jit_names;
static char **also_options;
static char **references;
static Pmi *pmi;
static const Crossgen *crossgen;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &deck_path, "The deck to write", "DECK"},
    {"jit", 0, 0, G_OPTION_ARG_FILENAME, &jit_name, "Run this JIT in place of the runtime's", "JIT"},
    {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &only_patterns, "Keep only methods that match", "PATTERN"},
    {"also-jit", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &also_jit_names, "Record this JIT's questions too",
     "JIT"},
    {"also-option", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &also_options,
     "Record the questions asked under this setting too", "NAME=VALUE"},
    {"reference", 'r', 0, G_OPTION_ARG_FILENAME_ARRAY, &references,
     "A dependency of the assemblies, or a folder of them", "PATH"},
    {NULL},
};

// Replaces a JIT's name with its path, once that is known to be a JIT.
static bool resolve_jit(char **name, Error *error)
{
    char *path = crossgen ? crossgen_resolve_jit(crossgen, *name, error) : jits_resolve(*name, NULL, error);
    g_free(*name);
    *name = path;
    char guid[GUID_TEXT_SIZE];
    return path && jit_probe(path, guid, error);
}

static bool make_orders(Orders *orders, Error *error)
{
    *orders = (Orders){.only = only_patterns, .also_jits = also_jit_names, .also_options = also_options};
    orders->library = crossgen ? crossgen_library(crossgen) : NULL;
    orders->descriptions = interface_options_apply(error);
    if (!orders->descriptions || !jit_options_check(also_options, error) ||
        (jit_name && !resolve_jit(&jit_name, error))) {
        return false;
    }
    orders->jit = jit_name;
    for (char **name = also_jit_names; name && *name; name++) {
        if (!resolve_jit(name, error)) {
            return false;
        }
    }
    return true;
}

static bool is_precompiled_code_off(void)
{
    return pmi || crossgen || g_strcmp0(g_getenv("DOTNET_ReadyToRun"), "0") == 0 ||
           g_strcmp0(g_getenv("COMPlus_ReadyToRun"), "0") == 0;
}

static void explain_nothing(const Collected *collected)
{
    if (collected->problems->len > 0 || ((pmi || crossgen) && !only_patterns)) {
        print_note("nothing was recorded, so no deck was written");
    } else if (collected->processes > 0) {
        print_note("nothing was recorded: no compiled method matches --only%s",
                   is_precompiled_code_off()
                       ? ""
                       : "; precompiled methods are compiled only under DOTNET_ReadyToRun=0");
    } else {
        print_note("nothing was recorded: no process loaded a JIT and compiled with it. The command may not "
                   "be a .NET "
                   "program, may run it with other privileges (as sudo does), may have handed its work to a "
                   "server that "
                   "was running already (as docker does), or may be native AOT, which has no JIT");
    }
}

static int summarise(const Collected *collected, bool json)
{
    Status status = pmi ? pmi_print_notes(pmi) : STATUS_CLEAN;
    json_t *problems = json_array();
    for (guint i = 0; i < collected->problems->len; i++) {
        print_note("%s", (const char *)collected->problems->pdata[i]);
        json_array_append_new(problems, json_text(collected->problems->pdata[i]));
    }
    if (collected->contexts == 0) {
        explain_nothing(collected);
    } else {
        g_autofree char *size = g_format_size(collected->bytes);
        print_note(
            "recorded %u compile%s of %u process%s in %s (%s)%s", collected->contexts,
            collected->contexts == 1 ? "" : "s", collected->processes, collected->processes == 1 ? "" : "es",
            deck_path, size,
            is_precompiled_code_off() ? "" : "; set DOTNET_ReadyToRun=0 to record precompiled code as well");
    }
    if (collected->has_lost) {
        print_note("the recording failed, and %s",
                   collected->contexts ? "the deck is incomplete" : "kept nothing");
    } else if (collected->contexts > 0 && !collected->is_complete) {
        print_note("the deck is incomplete");
    }
    if (collected->lacks_variant) {
        print_note("the recording failed: it has no answers for a variant of --also-jit or --also-option");
    }
    json_t *summary = json_pack(
        "{s:o, s:I, s:I, s:I, s:b, s:o}", "deck", json_text(collected->contexts ? deck_path : NULL),
        "contexts", (json_int_t)collected->contexts, "processes", (json_int_t)collected->processes, "bytes",
        (json_int_t)collected->bytes, "complete", collected->is_complete, "problems", problems);
    if (pmi) {
        pmi_add_json(pmi, summary);
    }
    (json ? print_json : json_decref)(summary);
    return collected->contexts == 0 || collected->has_lost || collected->lacks_variant ? STATUS_BAD_INPUT
                                                                                       : (int)status;
}

static int finish(Collector *collector, bool json)
{
    Error error;
    Collected collected;
    int status = collector_finish(collector, &collected, &error)
                     ? summarise(&collected, json)
                     : print_usage_error("the recording failed: %s", error.message);
    g_ptr_array_unref(collected.problems);
    return status;
}

static int run_pmi(const Invocation *invocation, const Orders *orders)
{
    Error error;
    pmi = pmi_from_options(invocation->operands, references, &error);
    Collector *collector = pmi ? collector_start(deck_path, orders, &error) : NULL;
    int interruption = 0;
    if (collector && pmi_run(pmi, collector, &interruption, &error)) {
        return finish(collector, invocation->json);
    }
    g_clear_pointer(&collector, collector_abandon);
    return interruption ? command_end_likewise((CommandEnd){.signal = interruption}) : print_error(&error);
}

// `collector` is NULL if the command is to run unrecorded.
static bool run_command(Collector *collector, char *const *argv, CommandEnd *end, Error *error)
{
    if (crossgen) {
        g_auto(GStrv) environment = collector_environment(collector, g_get_environ());
        return crossgen_run_operands(environment, end, error);
    }
    return collector ? collector_run_command(collector, argv, end, error)
                     : command_run(argv, NULL, end, error);
}

static int run(const Invocation *invocation)
{
    bool has_assemblies = invocation->operand_count > 0;
    if (!deck_path || has_assemblies != pmi_is_wanted() + crossgen_is_wanted() ||
        has_assemblies == (invocation->command != NULL)) {
        return print_usage_error("collect needs -o DECK, and one of: the command to record after '--', --pmi "
                                 "ASSEMBLY... or --crossgen ASSEMBLY...");
    }
    if (!has_assemblies && (references || crew_options_are_given())) {
        return print_usage_error("-r, -j, --timeout and --max-memory are for assemblies, not for a command");
    }
    for (char **assembly = invocation->operands; *assembly; assembly++) {
        if (output_would_replace(deck_path, *assembly)) {
            return print_usage_error("the deck would replace %s", *assembly);
        }
    }
    Error error;
    Orders orders;
    if (!pmi_options_check(&error) ||
        !crossgen_from_options(&crossgen, invocation->operands, references, &error) ||
        !make_orders(&orders, &error)) {
        return print_error(&error);
    }
    if (pmi_is_wanted()) {
        return run_pmi(invocation, &orders);
    }
    orders.hides_spool = !crossgen;
    Collector *collector = collector_start(deck_path, &orders, &error);
    if (!collector && (error.status != STATUS_FAILED || crossgen)) {
        return print_error(&error);
    }
    if (!collector) {
        print_note("the recording failed: %s; the command runs unrecorded", error.message);
    }
    CommandEnd end;
    if (!run_command(collector, invocation->command, &end, &error)) {
        g_clear_pointer(&collector, collector_abandon);
        return print_error(&error);
    }
    int status = collector ? finish(collector, invocation->json) : STATUS_BAD_INPUT;
    return end.status != 0 ? command_end_likewise(end) : status;
}

const Verb collect_verb = {
    .name = "collect",
    .group = VERBS_RECORD_AND_REPLAY,
    .summary = "Record every compile of a command and its children",
    .usage = "-o DECK [OPTION...] (-- COMMAND... | --pmi ASSEMBLY... | --crossgen ASSEMBLY...)",
    .description =
        "Runs the command as it would run alone, and records what the JIT asks the runtime and what it\n"
        "makes. Precompiled (ReadyToRun) code is recorded only once it is compiled again, unless\n"
        "DOTNET_ReadyToRun=0 is set. A deck holds IL, names, string literals and the values of static\n"
        "readonly fields. The exit status is the command's, or 255 if that is 0 and recording failed.",
    .example = "jitdeck collect -o app.deck -- dotnet app.dll\n"
               "jitdeck collect -o app.deck --also-option JitExtDefaultPolicyMaxIL=200 -- dotnet test\n"
               "jitdeck collect -o lib.deck --pmi bin/Release/net11.0/MyLibrary.dll\n"
               "jitdeck collect -o arm64.deck --crossgen MyLibrary.dll --target linux-arm64",
    .max_operands = VERB_ANY_COUNT,
    .takes_command = true,
    .options = {options, pmi_options, crossgen_options, crew_options, interface_options},
    .run = run,
};
