#include "cli/compat/commands.h"
#include "cli/compat/mcs.h"
#include "cli/compat/superpmi_flags.h"
#include "cli/compat/superpmi_log.h"
#include "cli/verb.h"
#include "deck/deck_file.h"
#include "dotnet/jits.h"
#include "replay/side.h"

extern const Verb dump_verb;

enum {
    FLAG_HELP,
    VERB_LISTINGS,
    VERB_CONCAT,
    VERB_COPY,
    VERB_DUMP,
    VERB_FRACTURE,
    VERB_DUMP_MAP,
    VERB_DUMP_INDEX,
    VERB_JIT_FLAGS,
    VERB_DUMP_IL,
    VERB_MERGE,
    VERB_VERSION,
    FLAG_RECURSIVE,
    FLAG_DEDUP,
    VERB_INDEX,
    FLAG_INPUT,
    VERB_CHECK,
    FLAG_SET,
    VERB_REMOVE_DUPLICATES,
    VERB_STATISTICS,
    VERB_STRIP,
    FLAG_THIN,
    FLAG_LEGACY,
    FLAG_SIMPLE,
    FLAG_VERBOSITY,
    FLAG_LOG_FILE,
    FLAG_COUNT,
};

static const Flag flags[FLAG_COUNT + 1] = {
    [FLAG_HELP] = {"help", NULL, "Show this help"},
    [VERB_LISTINGS] = {"ASMDump", "[SET] IN PREFIX", "Write the recording JIT's listings as PREFIX-N.asm"},
    [VERB_CONCAT] = {"concat", "FILE MORE", "Add MORE to the end of FILE"},
    [VERB_COPY] = {"copy", "SET IN OUT", "Keep those contexts"},
    [VERB_DUMP] = {"dump", "[SET] IN", "Print questions and answers"},
    [VERB_FRACTURE] = {"fracture", "N IN PREFIX", "Write PREFIX-00000.mch and so on, of N contexts each"},
    [VERB_DUMP_MAP] = {"dumpMap", "IN", "Print each context's method and flags, as CSV"},
    [VERB_DUMP_INDEX] = {"dumpToc", "IN.mct", "Print an index"},
    [VERB_JIT_FLAGS] = {"jitflags", "IN", "Count contexts by JIT flag"},
    [VERB_DUMP_IL] = {"ildump", "[SET] IN", "Print IL"},
    [VERB_MERGE] = {"merge", "OUT PATTERN...", "Join the files that match, or those in a folder"},
    [VERB_VERSION] = {"printJITEEVersion", NULL, "Print the interface GUID of the newest installed runtime"},
    [FLAG_RECURSIVE] = {"recursive", NULL, "With -merge: look in subfolders too"},
    [FLAG_DEDUP] = {"dedup", NULL, "With -merge: drop duplicates"},
    [VERB_INDEX] = {"toc", "IN", "Write the index IN.mct"},
    [FLAG_INPUT] = {"input", "FILE", "A file, whatever its name", true},
    [VERB_CHECK] = {"integ", "IN", "Check for damage"},
    [FLAG_SET] = {"mcl", "SET", "The verb's SET", true},
    [VERB_REMOVE_DUPLICATES] = {"removeDup", "IN OUT", "Drop duplicates"},
    [VERB_STATISTICS] = {"stat", "[SET] IN CSV", "Count each context's questions by call"},
    [VERB_STRIP] = {"strip", "SET IN OUT", "Drop those contexts"},
    [FLAG_THIN] = {"thin", NULL, "Drop the recorded results"},
    [FLAG_LEGACY] = {"legacy", NULL, "No effect"},
    [FLAG_SIMPLE] = {"simple", NULL, "No effect"},
    [FLAG_VERBOSITY] = {"verbosity", "LETTERS",
                        "Show e(rrors), w(arnings), n(otes), v(erbose), a(ll) or q(uiet)", true},
    [FLAG_LOG_FILE] = {"writeLogFile", "FILE", "Write the messages to this file too", true},
};

// `jitdeck dump` prints its own errors.
static bool dump_with(const McsJob *job, const char *option, Error *error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, option, NULL);
    if (job->set_text) {
        g_strv_builder_add_many(builder, "-c", job->set_text, NULL);
    }
    g_strv_builder_add_many(builder, "--", job->files[0], NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    *error = (Error){(Status)verb_invoke(&dump_verb, words)};
    return error->status == STATUS_CLEAN;
}

static bool dump(const McsJob *job, Error *error)
{
    return dump_with(job, NULL, error);
}

static bool dump_il(const McsJob *job, Error *error)
{
    return dump_with(job, "--il", error);
}

static bool print_version(G_GNUC_UNUSED const McsJob *job, Error *error)
{
    g_autoptr(GPtrArray) jits = jits_list();
    char guid[GUID_TEXT_SIZE];
    return (jits->len > 0 || FAIL(error, "no .NET runtime is installed")) &&
           jit_probe(((const JitFile *)jits->pdata[0])->path, guid, error) && puts(guid);
}

typedef enum {
    SET_NEVER,
    SET_OPTIONAL,
    SET_NEEDED,
} SetUse;

static const struct {
    McsVerb *run;
    unsigned file_count;
    SetUse set_use;
    unsigned collection_output; // which file the verb writes contexts to, from 1; 0 for none
} verbs[FLAG_COUNT] = {
    [VERB_LISTINGS] = {mcs_listings, 2, SET_OPTIONAL},
    [VERB_CONCAT] = {mcs_concat, 2, .collection_output = 1},
    [VERB_COPY] = {mcs_copy, 2, SET_NEEDED, .collection_output = 2},
    [VERB_DUMP] = {dump, 1, SET_OPTIONAL},
    [VERB_FRACTURE] = {mcs_fracture, 3},
    [VERB_DUMP_MAP] = {mcs_dump_map, 1},
    [VERB_DUMP_INDEX] = {mcs_dump_index, 1},
    [VERB_JIT_FLAGS] = {mcs_jit_flags, 1},
    [VERB_DUMP_IL] = {dump_il, 1, SET_OPTIONAL},
    [VERB_MERGE] = {mcs_merge, 2, .collection_output = 1},
    [VERB_VERSION] = {print_version, 0},
    [VERB_INDEX] = {mcs_index, 1},
    [VERB_CHECK] = {mcs_check, 1},
    [VERB_REMOVE_DUPLICATES] = {mcs_remove_duplicates, 2, .collection_output = 2},
    [VERB_STATISTICS] = {mcs_statistics, 2, SET_OPTIONAL},
    [VERB_STRIP] = {mcs_strip, 2, SET_NEEDED, .collection_output = 2},
};

// *verb stays FLAG_COUNT where there is none.
static bool parse(char **words, size_t *verb, McsJob *job, GPtrArray *operands, Error *error)
{
    char *const *arguments = words;
    while (*words && *verb != FLAG_HELP) {
        size_t flag = FLAG_INPUT;
        char *value = **words == '-' ? NULL : *words++;
        if ((!value && !flags_read(flags, &words, &flag, &value, error)) ||
            (flag == FLAG_VERBOSITY && !log_set_verbosity(value, error)) ||
            (flag == FLAG_LOG_FILE && !log_set_file(value, arguments, error))) {
            return false;
        }
        if (verbs[flag].run && *verb != FLAG_COUNT) {
            return FAIL(error, "give one verb, not -%s and -%s", flags[*verb].name, flags[flag].name);
        }
        if (flag == FLAG_INPUT) {
            g_ptr_array_add(operands, value);
        }
        *verb = verbs[flag].run || flag == FLAG_HELP ? flag : *verb;
        job->set_text = flag == FLAG_SET ? value : job->set_text;
        job->recurses |= flag == FLAG_RECURSIVE;
        job->drops_duplicates |= flag == FLAG_DEDUP;
        job->thin |= flag == FLAG_THIN;
    }
    return true;
}

static bool run_verb(size_t verb, McsJob *job, GPtrArray *operands, Error *error)
{
    unsigned file_count = verbs[verb].file_count;
    SetUse set_use = verbs[verb].set_use;
    if (set_use != SET_NEVER && !job->set_text && operands->len == file_count + 1) {
        job->set_text = g_ptr_array_steal_index(operands, 0);
    }
    if (operands->len < file_count || (operands->len > file_count && verb != VERB_MERGE) ||
        set_use == (job->set_text ? SET_NEVER : SET_NEEDED)) {
        return FAIL(error, "usage: mcs -%s %s", flags[verb].name, file_count ? flags[verb].arguments : "");
    }
    // Before the verb logs anything, since the output may be standard output.
    unsigned output = verbs[verb].collection_output;
    if (output && !output_check_format(&deck_output_format, operands->pdata[output - 1], error)) {
        return false;
    }
    g_autoptr(NumberSet) set = job->set_text ? number_set_parse(job->set_text, error) : NULL;
    g_ptr_array_add(operands, NULL);
    job->files = (char **)operands->pdata;
    job->set = set;
    return (set || !job->set_text) && verbs[verb].run(job, error);
}

int mcs_main(int argc, char **argv)
{
    (void)argc;
    Error error;
    McsJob job = {0};
    size_t verb = FLAG_COUNT;
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    if (!parse(argv + 1, &verb, &job, operands, &error)) {
        return log_error(&error);
    }
    if (verb == FLAG_HELP || verb == FLAG_COUNT) {
        flags_print_help(
            "Usage: mcs VERB ARGUMENT... [FLAG...]\n\n"
            "Works on decks under the command line of upstream's mcs, and on upstream's own collections\n"
            "as far as their framing goes. A SET is 5,10-99 or an .mcl file.",
            flags);
        return verb == FLAG_HELP ? STATUS_CLEAN : STATUS_BAD_INPUT;
    }
    if (run_verb(verb, &job, operands, &error)) {
        return STATUS_CLEAN;
    }
    return *error.message ? log_error(&error) : (int)error.status;
}
