#include "cli/jit_options.h"
#include "cli/print.h"
#include "cli/replay_tally.h"
#include "cli/repro_option.h"
#include "cli/verb.h"
#include "os/output.h"
#include "replay/comparable.h"
#include "report/csv.h"

static gboolean verifies;
static gboolean in_process;
static char *csv_path;

static const GOptionEntry options[] = {
    {"verify", 0, 0, G_OPTION_ARG_NONE, &verifies, "Compare each result with the recorded one", NULL},
    {"csv", 0, 0, G_OPTION_ARG_FILENAME, &csv_path, "Write each context's outcome, size and compile time",
     "FILE"},
    {"in-process", 0, 0, G_OPTION_ARG_NONE, &in_process,
     "Run the JIT in this process, unconfined, as for gdb", NULL},
    {NULL},
};

typedef struct {
    Tally *tally;
    Failures *failures;
    FILE *printed; // where the JIT's own output goes
    FILE *csv;
} Run;

static void write_row(FILE *csv, const Deck *deck, uint32_t number, const ContextHead *head,
                      const Outcome *outcome)
{
    char id[CONTEXT_ID_TEXT_SIZE];
    context_id_format(head->id, id);
    const Figures *figures = &outcome->figures;
    g_autofree char *parts =
        outcome_name_parts(figures->verdict == VERDICT_COMPILED ? figures->mismatched_parts : 0);
    const char *texts[] = {
        deck->path,      id,   head->name, tier_names[head->tier], verdict_names[figures->verdict],
        outcome->detail, parts};
    fprintf(csv, "%u", number);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        fputc(',', csv);
        csv_put_text(csv, texts[i]);
    }
    fprintf(csv, ",%u,%u,%.1f,%" G_GUINT64_FORMAT "\n", head->il_bytes, figures->code_bytes,
            (double)figures->nanoseconds / 1000, figures->arena_bytes);
}

static bool visit(size_t index, const Outcome *outcome, void *state, Error *error)
{
    const Run *run = state;
    const Chosen *chosen = run->tally->chosen;
    print_jit_output(run->printed, outcome->printed);
    failures_note(run->failures, SIDE_DIFF, chosen_context(chosen, index), outcome->figures.verdict,
                  outcome->figures.mismatched_parts != 0);
    if (!tally_add(run->tally, index, outcome, error)) {
        return false;
    }
    if (!run->csv) {
        return true;
    }
    uint32_t number = chosen_context(chosen, index).number;
    const ContextHead *head = deck_read_head(run->tally->reader, chosen_deck(chosen, index), number, error);
    if (head) {
        write_row(run->csv, chosen_deck(chosen, index), number, head, outcome);
    }
    return head != NULL;
}

static bool check_results(const Chosen *chosen, Error *error)
{
    for (guint i = 0; verifies && i < chosen->contexts->len; i++) {
        const Deck *deck = chosen_deck(chosen, i);
        uint32_t number = chosen_context(chosen, i).number;
        if (segment_is_thin(deck_segment_of(deck, number))) {
            return FAIL(error, "%s is thin: context %u has no recorded result to verify", deck->path, number);
        }
    }
    return true;
}

static bool run_in_process(const Side *side, G_GNUC_UNUSED const Crew *crew, const Replay *replay,
                           Error *error)
{
    return replay_in_process(side, replay, error);
}

static bool replay_all(const Side *side, const Crew *crew, Run *run, Error *error)
{
    Output *csv = csv_path ? output_open(csv_path, 0666, error) : NULL;
    if (csv_path && !csv) {
        return false;
    }
    if (csv) {
        run->csv = output_stream(csv);
        fputs("context,deck,id,name,tier,outcome,detail,mismatched,il_bytes,code_bytes,microseconds,arena_"
              "bytes\n",
              run->csv);
    }
    const GArray *contexts = run->tally->chosen->contexts;
    Replay replay = {(const ContextRef *)contexts->data, contexts->len, {.verifies = verifies}, visit, run};
    g_auto(ComparableReplay) comparable = {
        .request = {.side = side, .crew = in_process ? NULL : crew},
        .run = in_process ? run_in_process : replay_run,
    };
    if (!(verifies ? comparable_replay_run(&comparable, &replay, error)
                   : comparable.run(side, crew, &replay, error))) {
        output_discard(csv);
        return false;
    }
    return !csv || output_commit(csv, error);
}

static int run(const Invocation *invocation)
{
    Error error;
    Crew crew;
    g_auto(Chosen) chosen = {0};
    if (!crew_from_options(&crew, &error) || !chosen_open(&chosen, invocation->operands, &error) ||
        !check_results(&chosen, &error) ||
        !output_check_paths(&output_text_format, invocation->operands, (const char *[]){csv_path}, 1,
                            &error)) {
        return print_error(&error);
    }
    g_auto(Failures) failures = {0};
    if (!failures_start(&failures, &chosen, &error)) {
        return print_error(&error);
    }
    if (in_process && failures_are_wanted(&failures)) {
        return print_usage_error("--repro needs workers, so it cannot go with --in-process");
    }
    g_autoptr(Side) side = one_side_from_options(&chosen, &error);
    g_auto(Tally) tally = tally_start(&chosen);
    if (!side ||
        !replay_all(side, &crew, &(Run){&tally, &failures, invocation->json ? stderr : stdout}, &error) ||
        !failures_write(&failures, NULL, side, &crew, &error)) {
        return print_error(&error);
    }
    if (invocation->json) {
        json_t *document = tally_json(&tally);
        failures_add_to_json(&failures, document);
        print_json(document);
    } else {
        tally_print(&tally, verifies);
        failures_print(&failures, stdout, true);
    }
    return (int)tally_status(&tally);
}

const Verb replay_verb = {
    .name = "replay",
    .group = VERBS_RECORD_AND_REPLAY,
    .summary = "Compile the recorded methods again, with no runtime",
    .usage = "DECK... [OPTION...]",
    .description =
        "Gives each context to a JIT, under the recorded settings and CPU features, and reports asserts,\n"
        "errors, crashes and questions that the deck cannot answer. The exit status is 1 if a compile\n"
        "failed, else 2 if --verify found a difference, else 3 for misses.",
    .example = "jitdeck replay app.deck --verify\n"
               "jitdeck replay app.deck --jit ~/runtime/artifacts/bin/coreclr/linux.x64.Checked",
    .min_operands = 1,
    .max_operands = VERB_ANY_COUNT,
    .options = {one_jit_options, options, repro_options, context_options, crew_options, interface_options},
    .run = run,
};
