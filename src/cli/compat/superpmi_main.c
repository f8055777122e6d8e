#include "cli/compat/commands.h"
#include "cli/compat/superpmi.h"
#include "cli/compat/superpmi_flags.h"
#include "cli/compat/superpmi_log.h"
#include "cli/jit_options.h"
#include "os/cores.h"

#include <unistd.h>

enum {
    FLAG_HELP,
    FLAG_LOAD,
    FLAG_JIT,
    FLAG_REPRO_NAME,
    FLAG_FAILURE_LIST,
    FLAG_DIFF_LIST,
    FLAG_DETAILS,
    FLAG_TARGET,
    FLAG_BREAK_ON_ERROR,
    FLAG_BREAK_ON_ASSERT,
    FLAG_BREAK_ON_EXCEPTION,
    FLAG_IGNORE_STORED,
    FLAG_VERBOSITY,
    FLAG_LOG_FILE,
    FLAG_APPLY_DIFF,
    FLAG_COMPILE,
    FLAG_COREDISTOOLS,
    FLAG_HASH,
    FLAG_PARALLEL,
    FLAG_FAILURE_LIMIT,
    FLAG_REPEAT_COUNT,
    FLAG_STREAMING,
    FLAG_SKIP_CLEANUP,
    FLAG_JIT_OPTION,
    FLAG_JIT2_OPTION,
    FLAG_COUNT,
};

static const Flag flags[FLAG_COUNT + 1] = {
    [FLAG_HELP] = {"help", NULL, "Show this help"},
    [FLAG_LOAD] = {"load", "FILE", "The deck, whatever its name", true},
    [FLAG_JIT] = {"jit", "JIT", "A JIT: a library, a folder, a .NET version or a tag", true},
    [FLAG_REPRO_NAME] = {"reproName", "PREFIX", "Save each context that fails as PREFIX-N.mc", true},
    [FLAG_FAILURE_LIST] = {"failingMCList", "MCL", "List the contexts that fail or miss", true},
    [FLAG_DIFF_LIST] = {"diffMCList", "MCL", "List the contexts that differ", true},
    [FLAG_DETAILS] = {"details", "CSV", "Write a row for each compile", true},
    [FLAG_TARGET] = {"target", "NAME", "No effect: the deck tells its target", true},
    [FLAG_BREAK_ON_ERROR] = {"boe", NULL, "Stop at the first failure, and show how to debug it"},
    [FLAG_BREAK_ON_ASSERT] = {"boa", NULL, "The same"},
    [FLAG_BREAK_ON_EXCEPTION] = {"box", NULL, "The same, for a miss too"},
    [FLAG_IGNORE_STORED] = {"ignoreStoredConfig", NULL, "Leave out the recorded JIT settings"},
    [FLAG_VERBOSITY] = {"verbosity", "LETTERS",
                        "Show e(rrors), w(arnings), m(isses), i(ssues), n(otes), v(erbose), a(ll) or q(uiet)",
                        true},
    [FLAG_LOG_FILE] = {"writeLogFile", "FILE", "Write the messages to this file too", true},
    [FLAG_APPLY_DIFF] = {"applyDiff", NULL, "Compare two JITs, or one with the recorded results"},
    [FLAG_COMPILE] = {"compile", "SET", "Only these contexts: 5,10-99 or an .mcl file", true},
    [FLAG_COREDISTOOLS] = {"coredistools", NULL, "No effect: the comparison needs no disassembler"},
    [FLAG_HASH] = {"matchHash", "ID", "Only the context with this id", true},
    [FLAG_PARALLEL] = {"parallel", "[N]", "Use N workers, or every core"},
    [FLAG_FAILURE_LIMIT] = {"failureLimit", "N", "Stop once a JIT has failed N times", true},
    [FLAG_REPEAT_COUNT] = {"repeatCount", "N", "Compile each context N times", true},
    [FLAG_STREAMING] = {"streaming", "FILE|stdin", "Take requests, a line each: NUMBER!NAME=VALUE!...", true},
    [FLAG_SKIP_CLEANUP] = {"skipCleanup", NULL, "No effect: there are no temporary files"},
    [FLAG_JIT_OPTION] = {"jitoption", "[force] NAME=VALUE",
                         "A setting; with force it replaces a recorded one", true},
    [FLAG_JIT2_OPTION] = {"jit2option", "[force] NAME=VALUE", "The same for the second JIT", true},
};

enum {
    MAX_WORKERS = 1024,
    MAX_REPEATS = 1 << 20,
};

static bool add_jit(SuperpmiJob *job, const char *name, Error *error)
{
    if (job->jits[1].jit) {
        return FAIL(error, "%s would be a third JIT", name);
    }
    job->jits[job->jits[0].jit != NULL].jit = name;
    return true;
}

static bool add_input(SuperpmiJob *job, char *path, Error *error)
{
    if (job->input) {
        return FAIL(error, "give one deck, not %s and %s; a JIT is known by its .so, or by -jit", job->input,
                    path);
    }
    // An index stands for its collection.
    if (g_str_has_suffix(path, ".mct")) {
        *strrchr(path, '.') = 0;
    }
    job->input = path;
    return true;
}

static bool add_option(SuperpmiJit *jit, char *value, char ***words, Error *error)
{
    bool forces = g_ascii_strcasecmp(value, "force") == 0 && **words;
    char *option[] = {forces ? *(*words)++ : value, NULL};
    g_ptr_array_add(forces ? jit->forced : jit->defaults, option[0]);
    return jit_options_check(option, error);
}

static bool set_workers(Crew *crew, char ***words, Error *error)
{
    const char *next = **words;
    crew->jobs = cores_available();
    return !next || !*next || next[strspn(next, G_CSET_DIGITS)] ||
           flags_to_count("parallel", *(*words)++, MAX_WORKERS, &crew->jobs, error);
}

static bool apply_flag(SuperpmiJob *job, size_t flag, char *value, char ***words, Error *error)
{
    const char **texts[FLAG_COUNT] = {
        [FLAG_REPRO_NAME] = &job->repro_prefix, [FLAG_FAILURE_LIST] = &job->failure_list,
        [FLAG_DIFF_LIST] = &job->diff_list,     [FLAG_DETAILS] = &job->details,
        [FLAG_COMPILE] = &job->numbers,         [FLAG_STREAMING] = &job->stream,
    };
    if (texts[flag]) {
        *texts[flag] = value;
    }
    job->hash = flag == FLAG_HASH ? value : job->hash;
    job->diffs |= flag == FLAG_APPLY_DIFF;
    job->ignores_stored_settings |= flag == FLAG_IGNORE_STORED;
    job->stops_on_miss |= flag == FLAG_BREAK_ON_EXCEPTION;
    job->stops_on_error |= flag == FLAG_BREAK_ON_ERROR || flag == FLAG_BREAK_ON_ASSERT || job->stops_on_miss;
    switch (flag) {
    case FLAG_LOAD:
        return add_input(job, value, error);
    case FLAG_JIT:
        return add_jit(job, value, error);
    case FLAG_VERBOSITY:
        return log_set_verbosity(value, error);
    case FLAG_PARALLEL:
        return set_workers(&job->crew, words, error);
    case FLAG_FAILURE_LIMIT:
        return flags_to_count(flags[flag].name, value, G_MAXINT, &job->failure_limit, error);
    case FLAG_REPEAT_COUNT:
        return flags_to_count(flags[flag].name, value, MAX_REPEATS, &job->repeats, error);
    case FLAG_JIT_OPTION:
    case FLAG_JIT2_OPTION:
        return add_option(&job->jits[flag == FLAG_JIT2_OPTION], value, words, error);
    default:
        return true;
    }
}

static bool check_job(const SuperpmiJob *job, Error *error)
{
    if (!job->jits[0].jit || !job->input) {
        return FAIL(error, "usage: superpmi [FLAG...] JIT [JIT2] FILE; see 'superpmi -?'");
    }
    if (job->numbers && job->hash) {
        return FAIL(error, "give -compile or -matchHash, not both");
    }
    if (job->diff_list && !job->diffs) {
        return FAIL(error, "-diffMCList needs -applyDiff");
    }
    return !job->stream ||
           !(job->jits[1].jit || job->diffs || job->numbers || job->hash || job->details ||
             job->failure_list || job->repro_prefix) ||
           FAIL(error,
                "-streaming takes one JIT, and no flag that picks contexts, compares them or lists them");
}

static bool parse(SuperpmiJob *job, char **words, bool *wants_help, Error *error)
{
    char *const *arguments = words;
    while (*words) {
        size_t flag = g_str_has_suffix(*words, ".so") ? FLAG_JIT : FLAG_LOAD;
        char *value = **words == '-' ? NULL : *words++;
        if ((!value && !flags_read(flags, &words, &flag, &value, error)) ||
            (flag == FLAG_LOG_FILE && !log_set_file(value, arguments, error)) ||
            !apply_flag(job, flag, value, &words, error)) {
            return false;
        }
        *wants_help |= flag == FLAG_HELP;
    }
    return *wants_help || check_job(job, error);
}

// Upstream's JIT host reads the environment last. Only names that are surely the JIT's are taken from it.
static GPtrArray *settings_in_environment(void)
{
    GPtrArray *settings = g_ptr_array_new();
    for (char **variable = environ; *variable; variable++) {
        if (g_regex_match_simple("^(DOTNET|COMPlus)_(Alt)?Jit(?!Name=|Path=)\\w*=", *variable, 0, 0)) {
            g_ptr_array_add(settings, strchr(*variable, '_') + 1);
        }
    }
    return settings;
}

static int run(SuperpmiJob *job, char **words)
{
    Error error;
    bool wants_help = !*words;
    if (!parse(job, words, &wants_help, &error)) {
        return log_error(&error);
    }
    if (wants_help) {
        flags_print_help(
            "Usage: superpmi [FLAG...] JIT [JIT2] FILE\n\n"
            "Replays a deck under the command line of upstream's superpmi. The exit status is 1 if a\n"
            "compile failed, else 2 for differences, else 3 for misses.",
            flags);
        return *words ? STATUS_CLEAN : STATUS_BAD_INPUT;
    }
    for (size_t i = 0; i < COUNT_OF(job->jits); i++) {
        g_ptr_array_add(job->jits[i].forced, NULL);
        g_ptr_array_add(job->jits[i].defaults, NULL);
    }
    g_autoptr(GPtrArray) decks = deck_open_all((char *[]){(char *)job->input, NULL}, &error);
    if (!decks) {
        return log_error(&error);
    }
    if (!deck_is_complete(decks->pdata[0])) {
        log_line(LOG_WARNING, "%s is " DECK_INCOMPLETE, job->input);
    }
    return job->stream ? superpmi_stream(job, decks) : superpmi_run(job, decks);
}

int superpmi_main(int argc, char **argv)
{
    (void)argc;
    SuperpmiJob job = {.repeats = 1, .crew = {1, DEFAULT_TIMEOUT_SECONDS}};
    for (size_t i = 0; i < COUNT_OF(job.jits); i++) {
        job.jits[i] = (SuperpmiJit){NULL, g_ptr_array_new(), settings_in_environment()};
    }
    int status = run(&job, argv + 1);
    for (size_t i = 0; i < COUNT_OF(job.jits); i++) {
        g_ptr_array_unref(job.jits[i].forced);
        g_ptr_array_unref(job.jits[i].defaults);
    }
    return status;
}
