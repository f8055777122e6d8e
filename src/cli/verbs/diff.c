#include "cli/jit_options.h"
#include "cli/print.h"
#include "cli/report_options.h"
#include "cli/repro_option.h"
#include "cli/verb.h"
#include "report/from_diff.h"

static gboolean avoids_cache;

static const GOptionEntry options[] = {
    {"no-cache", 0, 0, G_OPTION_ARG_NONE, &avoids_cache, "Neither read nor keep the base's results", NULL},
    {NULL},
};

typedef struct {
    const Chosen *chosen;
    Failures *failures;
    const Deck *deck_to_record; // the first with a miss that a new recording can answer, or NULL
} Problems;

static bool note_problems(const OutcomePair *pair, void *state, G_GNUC_UNUSED Error *error)
{
    Problems *problems = state;
    if (!problems->deck_to_record &&
        (outcome_is_recordable_miss(pair->diff) || (pair->base && outcome_is_recordable_miss(pair->base)))) {
        problems->deck_to_record = problems->chosen->decks->pdata[pair->context.deck];
    }
    // Where both sides fail, the --repro deck is for the diff side.
    Failures *failures = problems->failures;
    if (!failures_note(failures, SIDE_DIFF, pair->context, pair->diff->figures.verdict, false) &&
        pair->base) {
        failures_note(failures, SIDE_BASE, pair->context, pair->base->figures.verdict, false);
    }
    return true;
}

static int run(const Invocation *invocation)
{
    Error error;
    Crew crew;
    g_auto(Chosen) chosen = {0};
    g_auto(Sides) sides = {0};
    g_auto(Failures) failures = {0};
    if (!crew_from_options(&crew, &error) || !report_options_check(invocation->operands, &error) ||
        !chosen_open(&chosen, invocation->operands, &error) ||
        !two_sides_from_options(&sides, &chosen, &error) || !failures_start(&failures, &chosen, &error)) {
        return print_error(&error);
    }
    Problems problems = {.chosen = &chosen, .failures = &failures};
    DeckDiff diff = {.base = sides.base,
                     .diff = sides.diff,
                     .crew = &crew,
                     .uses_cache = !avoids_cache,
                     .contexts = chosen.contexts,
                     .visit = note_problems,
                     .state = &problems};
    g_autoptr(Report) report =
        report_from_diff(&diff, &(DiffChoice){&chosen.selection, report_options_view}, &error);
    if (!report || !failures_write(&failures, sides.base, sides.diff, &crew, &error)) {
        return print_error(&error);
    }
    g_autofree char *remedy = jit_options_remedy(problems.deck_to_record);
    report_set_remedy(report, remedy);
    int status = report_emit(report, chosen.decks, invocation->json);
    failures_print(&failures, invocation->json ? stderr : stdout, report_options_show_values());
    return status;
}

const Verb diff_verb = {
    .name = "diff",
    .group = VERBS_COMPARE,
    .summary = "Show what another JIT or setting does to the recorded methods",
    .usage = "DECK... [OPTION...]",
    .description =
        "Replays each context on two sides and compares code, data, relocations, and unwind, GC, EH and\n"
        "debug information, exactly. The exit status is 1 if a compile failed, else 2 for differences,\n"
        "else 3 for misses.",
    .example = "jitdeck diff app.deck --diff-option JitObjectStackAllocation=0\n"
               "jitdeck diff app.deck --base 11.0.0 --diff my-jit --html report.html",
    .min_operands = 1,
    .max_operands = VERB_ANY_COUNT,
    .options = {two_jit_options, options, report_options, repro_options, context_options, crew_options,
                interface_options},
    .run = run,
};
