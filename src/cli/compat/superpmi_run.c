// superpmi without -streaming: a replay or a diff, told in upstream's words.
#include "cli/compat/superpmi.h"
#include "cli/compat/superpmi_details.h"
#include "cli/compat/superpmi_log.h"
#include "cli/print.h"
#include "deck/check.h"
#include "diff/deck_diff.h"
#include "os/clock.h"
#include "os/output.h"
#include "replay/comparable.h"
#include "replay/repro.h"

enum {
    MAX_COMPILES = 1 << 25
};

typedef struct {
    const SuperpmiJob *job;
    const Deck *deck;
    const GArray *contexts;
    DeckReader *reader;
    Details *details;
    NumberSet *failures; // and misses
    NumberSet *differences;
    GArray *repros[2]; // by JIT
    Side *sides[2];
    uint32_t last_error;
    uint32_t last_number;
    unsigned loaded;
    unsigned jitted;
    unsigned failed;
    unsigned missing;
    unsigned different;
    unsigned errors_of_jit[2];
    bool has_stopped; // as the flags asked
} Run;

static void tell_how_to_debug(const SuperpmiJob *job, const SuperpmiJit *jit, uint32_t number)
{
    g_autoptr(GString) command = g_string_new("gdb --args jitdeck replay");
    append_option(command, NULL, job->input);
    g_string_append_printf(command, " -c %u --in-process", number);
    append_option(command, "--jit", jit->jit);
    const GPtrArray *lists[] = {jit->defaults, jit->forced};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (Settings option = (Settings)lists[i]->pdata; *option; option++) {
            append_option(command, "--option", *option);
        }
    }
    log_line(LOG_WARNING, "Stopped at method %u. To debug it: %s", number, command->str);
}

static void take_outcome(Run *run, size_t jit, uint32_t number, const ContextHead *head,
                         const Outcome *outcome)
{
    const SuperpmiJob *job = run->job;
    SuperpmiResult result = superpmi_result(outcome);
    superpmi_tell(job, jit, number, head, outcome);
    if (result == SUPERPMI_ERROR) {
        if (job->repro_prefix && number != run->last_error) {
            Repro repro = {{0, number},
                           outcome->figures.verdict,
                           g_strdup_printf("%s-%u.mc", job->repro_prefix, number)};
            g_array_append_val(run->repros[jit], repro);
        }
        run->last_error = number;
        if (++run->errors_of_jit[jit] == job->failure_limit) {
            log_line(LOG_ERROR, "More than %u methods failed. Skip compiling remaining methods.",
                     job->failure_limit);
            run->has_stopped = true;
        }
    }
    if (result == SUPERPMI_ERROR ? job->stops_on_error : result == SUPERPMI_MISS && job->stops_on_miss) {
        tell_how_to_debug(job, &job->jits[jit], number);
        run->has_stopped = true;
    }
}

static void count(Run *run, uint32_t number, const ContextHead *head, const Outcome *base,
                  const Outcome *diff, uint32_t parts)
{
    const SuperpmiJob *job = run->job;
    run->loaded += number != run->last_number;
    run->last_number = number;
    run->jitted++;
    run->missing += superpmi_result(base) == SUPERPMI_MISS || superpmi_result(diff) == SUPERPMI_MISS;
    bool has_failed = superpmi_result(base) != SUPERPMI_SUCCESS || superpmi_result(diff) != SUPERPMI_SUCCESS;
    run->failed += has_failed;
    if (parts) {
        g_autofree char *names = outcome_name_parts(parts);
        log_line(LOG_ISSUE, "<ASM_DIFF> main method %u of size %u differs (%s)", number, head->il_bytes,
                 names);
        number_set_add(run->differences, number);
        run->different++;
    }
    if (has_failed || (parts && !job->diff_list && !job->details)) {
        number_set_add(run->failures, number);
    }
}

// `base` is NULL where there is one JIT, or where the recorded result stands for the first of two.
static bool take_pair(Run *run, uint32_t number, const Outcome *base, const Outcome *diff, Error *error)
{
    const SuperpmiJob *job = run->job;
    const Context *context =
        run->details ? deck_read_context(run->reader, run->deck, number, job->diffs && !base, error) : NULL;
    const ContextHead *head = run->details ? (context ? &context->head : NULL)
                                           : deck_read_head(run->reader, run->deck, number, error);
    if (!head) {
        return false;
    }
    bool has_two_jits = job->jits[1].jit != NULL;
    if (has_two_jits && base) {
        take_outcome(run, 0, number, head, base);
    }
    take_outcome(run, has_two_jits, number, head, diff);
    uint32_t parts = base ? outcome_differing_parts(base->figures.digests, diff->figures.digests)
                          : diff->figures.mismatched_parts;
    Outcome recorded = {.figures.code_bytes = head->code_bytes};
    recorded.parts[PART_METRICS] = context && context->has_result ? context->parts[PART_METRICS] : (Bytes){0};
    base = base ? base : job->diffs || has_two_jits ? &recorded : diff;
    bool is_compared =
        job->diffs && superpmi_result(base) == SUPERPMI_SUCCESS && superpmi_result(diff) == SUPERPMI_SUCCESS;
    count(run, number, head, base, diff, is_compared ? parts : 0);
    if (context) {
        details_add(run->details, number, context, base, diff, is_compared && parts);
    }
    return !run->has_stopped;
}

static bool visit_one(size_t index, const Outcome *outcome, void *state, Error *error)
{
    Run *run = state;
    return take_pair(run, g_array_index(run->contexts, ContextRef, index).number, NULL, outcome, error);
}

static bool visit_two(const OutcomePair *pair, void *state, Error *error)
{
    return take_pair(state, pair->context.number, pair->base, pair->diff, error);
}

// Unlike jitdeck's own -c, upstream's lets a range run past the end.
static GArray *choose(const SuperpmiJob *job, const GPtrArray *decks, Error *error)
{
    const Deck *deck = decks->pdata[0];
    g_autoptr(NumberSet) given = job->numbers ? number_set_parse(job->numbers, error) : NULL;
    if (job->numbers && !given) {
        return NULL;
    }
    if (given && number_set_next(given, deck->context_count)) {
        log_line(LOG_WARNING, "%s has only %u contexts", deck->path, deck->context_count);
    }
    g_autoptr(GArray) all =
        selection_apply(&(Selection){.ids = job->hash ? (char *[]){job->hash, NULL} : NULL}, decks, error);
    if (!all) {
        return NULL;
    }
    if (job->hash && all->len == 0) {
        error_set(error, STATUS_BAD_INPUT, "no context of %s has the id %s", deck->path, job->hash);
        return NULL;
    }
    if ((uint64_t)(given ? MIN(number_set_count(given), all->len) : all->len) * job->repeats > MAX_COMPILES) {
        error_set(error, STATUS_BAD_INPUT, "-repeatCount %u makes more than %d compiles", job->repeats,
                  MAX_COMPILES);
        return NULL;
    }
    GArray *contexts = g_array_new(FALSE, FALSE, sizeof(ContextRef));
    for (guint i = 0; i < all->len; i++) {
        ContextRef context = g_array_index(all, ContextRef, i);
        for (unsigned turn = 0; turn < job->repeats && (!given || number_set_contains(given, context.number));
             turn++) {
            g_array_append_val(contexts, context);
        }
    }
    return contexts;
}

static bool check_results(const Run *run, Error *error)
{
    for (guint i = 0; i < run->contexts->len; i++) {
        if (segment_is_thin(deck_segment_of(run->deck, g_array_index(run->contexts, ContextRef, i).number))) {
            return FAIL(error, "%s is thin: it has no results to compare with, so give a second JIT",
                        run->deck->path);
        }
    }
    return true;
}

static bool compile_all(Run *run, const GPtrArray *decks, Error *error)
{
    const SuperpmiJob *job = run->job;
    const GArray *contexts = run->contexts;
    for (size_t jit = 0; jit < COUNT_OF(run->sides) && job->jits[jit].jit; jit++) {
        run->sides[jit] = superpmi_side(job, &job->jits[jit], decks, contexts, error);
        if (!run->sides[jit]) {
            return false;
        }
    }
    if (!job->jits[1].jit) {
        Replay replay = {
            (const ContextRef *)contexts->data, contexts->len, {.verifies = job->diffs}, visit_one, run};
        if (!job->diffs) {
            return replay_run(run->sides[0], &job->crew, &replay, error);
        }
        g_auto(ComparableReplay)
            comparable = {.request = {.side = run->sides[0], .crew = &job->crew}, .run = replay_run};
        return check_results(run, error) && comparable_replay_run(&comparable, &replay, error);
    }
    DeckDiff diff = {.base = run->sides[0],
                     .diff = run->sides[1],
                     .crew = &job->crew,
                     .contexts = contexts,
                     .visit = visit_two,
                     .state = run,
                     .skips_comparison = !job->diffs};
    return deck_diff_run(&diff, error);
}

static bool write_repros(const Run *run, Error *error)
{
    for (size_t jit = 0; jit < COUNT_OF(run->repros); jit++) {
        GArray *repros = run->repros[jit];
        if (!repros_write(repros, run->sides[jit], &run->job->crew, error)) {
            return false;
        }
        for (guint i = 0; i < repros->len; i++) {
            log_line(LOG_INFO, "Wrote out repro to '%s'", g_array_index(repros, Repro, i).path);
        }
    }
    return true;
}

static bool run_and_write(Run *run, const GPtrArray *decks, Error *error)
{
    const SuperpmiJob *job = run->job;
    const char *outputs[] = {job->details, job->failure_list, job->diff_list};
    if (!output_check_paths(&output_text_format, (char *[]){(char *)job->input, NULL}, outputs,
                            COUNT_OF(outputs), error) ||
        (job->details && !(run->details = details_open(job->details, job->diffs, error)))) {
        return false;
    }
    if (!compile_all(run, decks, error) && !run->has_stopped) {
        details_discard(run->details);
        return false;
    }
    return details_commit(run->details, error) &&
           (!job->failure_list || number_set_write_mcl(run->failures, job->failure_list, error)) &&
           (!job->diff_list || number_set_write_mcl(run->differences, job->diff_list, error)) &&
           write_repros(run, error);
}

int superpmi_run(const SuperpmiJob *job, const GPtrArray *decks)
{
    uint64_t start = clock_nanoseconds();
    Error error;
    g_autoptr(GArray) contexts = choose(job, decks, &error);
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autoptr(NumberSet) failures = number_set_new();
    g_autoptr(NumberSet) differences = number_set_new();
    Run run = {job,  decks->pdata[0], contexts,    reader,
               NULL, failures,        differences, {repros_new(), repros_new()}};
    log_line(LOG_VERBOSE, "Using jit(%s) with input (%s)", job->jits[0].jit, job->input);
    bool has_run =
        contexts && deck_verify_selected(decks, contexts, &error) && run_and_write(&run, decks, &error);
    for (size_t jit = 0; jit < COUNT_OF(run.sides); jit++) {
        side_free(run.sides[jit]);
        g_array_unref(run.repros[jit]);
    }
    if (!has_run) {
        return log_error(&error);
    }
    g_autofree char *diffs = g_strdup_printf(" Diffs %u", run.different);
    log_line(LOG_INFO, "Loaded %u  Jitted %u  FailedCompile %u Excluded 0 Missing %u%s", run.loaded,
             run.jitted, run.failed, run.missing, job->diffs ? diffs : "");
    log_line(LOG_VERBOSE, "Total time: %fms", (double)(clock_nanoseconds() - start) / 1e6);
    return run.last_error  ? STATUS_FAILED
           : run.different ? STATUS_DIFFERENCES
           : run.missing   ? STATUS_MISSES
                           : STATUS_CLEAN;
}
