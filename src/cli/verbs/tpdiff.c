#include "cli/jit_options.h"
#include "cli/print.h"
#include "cli/replay_tally.h"
#include "cli/verb.h"
#include "os/output.h"
#include "report/from_throughput.h"
#include "report/throughput_summary.h"

#include <errno.h>

enum {
    NOT_GIVEN = G_MININT,
    VALGRIND_SAMPLE = 500,
};

// The files that can be written. The traces are in the order of the sides.
typedef enum {
    FILE_BASE_TRACE,
    FILE_DIFF_TRACE,
    FILE_CSV,
    FILE_MARKDOWN,
    FILE_COUNT,
} FileKind;

static char *counter_name;
static int sample_size = NOT_GIVEN;
static int seed = 1;
static int top = 10;
static char *trace_folder;
static char *paths[FILE_COUNT];

static const GOptionEntry options[] = {
    {"counter", 0, 0, G_OPTION_ARG_FILENAME, &counter_name,
     "hardware, valgrind or cpu-time (default: hardware, else valgrind)", "NAME"},
    {"sample", 0, 0, G_OPTION_ARG_INT, &sample_size,
     "Measure N contexts, or all for 0 (Valgrind's default: 500)", "N"},
    {"seed", 0, 0, G_OPTION_ARG_INT, &seed, "Draw another sample (default 1)", "N"},
    {"top", 0, 0, G_OPTION_ARG_INT, &top, "Show N methods and functions each way (default 10)", "N"},
    {"traces", 0, 0, G_OPTION_ARG_FILENAME, &trace_folder,
     "Write basetp.txt and difftp.txt there, for jit-tp-analyze", "DIR"},
    {"csv", 0, 0, G_OPTION_ARG_FILENAME, &paths[FILE_CSV], "Write each context's counts", "FILE"},
    {"markdown", 0, 0, G_OPTION_ARG_FILENAME, &paths[FILE_MARKDOWN], "Write the report as Markdown", "FILE"},
    {NULL},
};

static bool choose_counter(Counter *counter, Error *error)
{
    Error no_hardware;
    if (!counter_name) {
        *counter = trace_folder || !counter_check(COUNTER_HARDWARE, &no_hardware) ? COUNTER_VALGRIND
                                                                                  : COUNTER_HARDWARE;
        return *counter == COUNTER_HARDWARE || counter_check(*counter, error) ||
               FAIL(error, "%s, and valgrind is not in PATH",
                    trace_folder ? "--traces needs Valgrind" : no_hardware.message);
    }
    for (*counter = 0; *counter < COUNTER_COUNT; ++*counter) {
        if (strcmp(counter_name, counter_names[*counter]) == 0) {
            return trace_folder && *counter != COUNTER_VALGRIND
                       ? FAIL(error, "--traces needs --counter valgrind")
                       : counter_check(*counter, error);
        }
    }
    return FAIL(error, "--counter takes hardware, valgrind or cpu-time, not '%s'", counter_name);
}

static bool check_options(char *const *inputs, Error *error)
{
    if (top < 0 || seed < 0 || (sample_size < 0 && sample_size != NOT_GIVEN)) {
        return FAIL(error, "%s takes a number from 0", top < 0 ? "--top" : seed < 0 ? "--seed" : "--sample");
    }
    if (trace_folder) {
        if (g_mkdir_with_parents(trace_folder, 0777) != 0) {
            return FAIL(error, "cannot make %s: %s", trace_folder, g_strerror(errno));
        }
        paths[FILE_BASE_TRACE] = g_build_filename(trace_folder, "basetp.txt", NULL);
        paths[FILE_DIFF_TRACE] = g_build_filename(trace_folder, "difftp.txt", NULL);
    }
    return output_check_paths(&output_text_format, inputs, (const char *const *)paths, FILE_COUNT, error);
}

static bool write_file(FileKind kind, const ThroughputView *view, const json_t *document, const char *remedy,
                       Error *error)
{
    Output *output = output_open(paths[kind], 0666, error);
    if (!output) {
        return false;
    }
    FILE *stream = output_stream(output);
    if (kind == FILE_MARKDOWN) {
        throughput_summary_write(document, remedy, true, stream);
    } else if (kind != FILE_CSV) {
        throughput_write_trace(view->throughput, kind - FILE_BASE_TRACE, stream);
    } else if (!throughput_write_csv(view, stream, error)) {
        output_discard(output);
        return false;
    }
    return output_commit(output, error);
}

static int report(const ThroughputView *view, const Tally *tally, bool json)
{
    Error error;
    json_auto_t *document = throughput_json(view, &error);
    if (!document) {
        return print_error(&error);
    }
    static const char *const coverage[] = {"contexts",  "missing", "failed",   "crashed",
                                           "timed_out", "misses",  "problems", "uncompared_bytes"};
    json_auto_t *outcomes = tally_json(tally);
    for (size_t i = 0; i < COUNT_OF(coverage); i++) {
        json_object_set(document, coverage[i], json_object_get(outcomes, coverage[i]));
    }
    g_autofree char *remedy = jit_options_remedy(tally->deck_to_record);
    if (json) {
        print_json(json_incref(document));
    } else {
        throughput_summary_write(document, remedy, false, stdout);
    }
    for (FileKind kind = 0; kind < FILE_COUNT; kind++) {
        if (paths[kind] && !write_file(kind, view, document, remedy, &error)) {
            return print_error(&error);
        }
    }
    return (int)tally_status(tally);
}

static bool visit(size_t index, const Outcome *outcome, void *tally, Error *error)
{
    return tally_add(tally, index, outcome, error);
}

// `chosen` is cut down to the sample.
static int measure(ThroughputRequest request, Chosen *chosen, size_t selected, bool json)
{
    int size = sample_size != NOT_GIVEN              ? sample_size
               : request.counter == COUNTER_VALGRIND ? VALGRIND_SAMPLE
                                                     : 0;
    if (size > 0) {
        throughput_sample(chosen->contexts, (size_t)size, (uint32_t)seed);
    }
    Error error;
    g_auto(Tally) tally = tally_start(chosen);
    g_auto(Throughput) throughput = {0};
    request.state = &tally;
    if (!throughput_measure(&throughput, &request, &error)) {
        return print_error(&error);
    }
    if (!throughput.is_lost) {
        return report(&(ThroughputView){&throughput, &request, selected, (uint32_t)seed, (size_t)top}, &tally,
                      json);
    }
    const char *cause = "the counter did not run all the time: another profiler may hold it, or some cores "
                        "may lack it, which taskset can avoid";
    if (counter_name || !counter_check(COUNTER_VALGRIND, &error)) {
        return print_usage_error("%s", cause);
    }
    print_note("%s; using Valgrind", cause);
    request.counter = COUNTER_VALGRIND;
    return measure(request, chosen, selected, json);
}

static int run(const Invocation *invocation)
{
    Error error;
    Crew crew;
    Counter counter;
    g_auto(Chosen) chosen = {0};
    g_auto(Sides) sides = {0};
    if (!crew_from_options(&crew, &error) || !choose_counter(&counter, &error) ||
        !chosen_open(&chosen, invocation->operands, &error) ||
        !two_sides_from_options(&sides, &chosen, &error) || !check_options(invocation->operands, &error)) {
        return print_error(&error);
    }
    const Side *const both[] = {sides.base, sides.diff};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < side_notes(both[side])->len; i++) {
            print_note("%s: %s", side == SIDE_BASE ? "base" : "diff",
                       (const char *)side_notes(both[side])->pdata[i]);
        }
    }
    ThroughputRequest request = {{sides.base, sides.diff},        &crew,   chosen.contexts,
                                 interface_options_apply(&error), counter, visit};
    return measure(request, &chosen, chosen.contexts->len, invocation->json);
}

const Verb tpdiff_verb = {
    .name = "tpdiff",
    .group = VERBS_COMPARE,
    .summary = "Show how much more or less work another JIT or setting does",
    .usage = "DECK... [OPTION...]",
    .description =
        "Counts the instructions that each side's JIT runs, without the answering of its questions, and\n"
        "its peak arena memory. It uses hardware counters, or else Valgrind on a sample of the contexts.\n"
        "Valgrind also counts by JIT function, given symbols. Contexts that either side cannot compile\n"
        "are left out of both totals. The exit status is 1 if a compile failed, else 3 for misses.",
    .example = "jitdeck tpdiff app.deck --diff-option 'JitOptRepeat=*'\n"
               "jitdeck tpdiff app.deck --base main/libclrjit.so --diff mine/libclrjit.so --traces tp",
    .min_operands = 1,
    .max_operands = VERB_ANY_COUNT,
    .options = {two_jit_options, options, context_options, crew_options, interface_options},
    .run = run,
};
