#include "report/from_diff.h"

#include "diff/jit_metrics.h"
#include "diff/listing/listing_lines.h"
#include "report/listed.h"

typedef struct {
    const DeckDiff *diff;
    Report *report;
    DeckReader *reader;
    GArray *metrics; // ReportMetric
} Builder;

ReportSubject report_subject_of(const Deck *deck, ContextRef context, const ContextHead *head,
                                char id[CONTEXT_ID_TEXT_SIZE])
{
    context_id_format(head->id, id);
    return (ReportSubject){
        .name = head->name,
        .tier = tier_names[head->tier],
        .assembly = head->assembly,
        .source = deck->path,
        .id = id,
        .context = context.number,
        .handle = context.deck,
        .recorded_bytes = head->code_bytes,
    };
}

void report_add_verdicts(Report *report, ReportSubject subject, Verdict base, Verdict diff,
                         const char *detail)
{
    static const ReportOutcome outcomes[VERDICT_COUNT] = {
        [VERDICT_MISSING] = REPORT_MISSING,
        [VERDICT_FAILED] = REPORT_FAILED,
        [VERDICT_CRASHED] = REPORT_CRASHED,
        [VERDICT_TIMED_OUT] = REPORT_TIMED_OUT,
    };
    const char *side = base == diff ? "both" : base > diff ? "base" : "diff";
    report_add_failure(report, &(ReportFailure){subject, outcomes[MAX(base, diff)], side, detail});
}

static void add_failure(Report *report, ReportSubject subject, const OutcomePair *pair)
{
    Verdict base = pair->base ? pair->base->figures.verdict : VERDICT_COMPILED;
    Verdict diff = pair->diff->figures.verdict;
    report_add_verdicts(report, subject, base, diff,
                        (pair->base && base > diff ? pair->base : pair->diff)->detail);
}

static void add_method(Builder *builder, ReportSubject subject, const Outcome *base, const Outcome *diff)
{
    g_array_set_size(builder->metrics, 0);
    ReportMetric metric;
    Cursor in_base = cursor_over(base->parts[PART_METRICS]);
    for (Cursor in_diff = cursor_over(diff->parts[PART_METRICS]);
         jit_metrics_next(&in_diff, &metric.name, &metric.diff);) {
        // Two JITs mostly report the same metrics in the same order.
        const char *name;
        if ((jit_metrics_next(&in_base, &name, &metric.base) && strcmp(name, metric.name) == 0) ||
            jit_metrics_find(base->parts[PART_METRICS], metric.name, &metric.base)) {
            g_array_append_val(builder->metrics, metric);
        }
    }
    ReportMethod method = {
        .subject = subject,
        .parts = outcome_differing_parts(base->figures.digests, diff->figures.digests),
        .base_bytes = base->figures.code_bytes,
        .diff_bytes = diff->figures.code_bytes,
        .metrics = (const ReportMetric *)builder->metrics->data,
        .metric_count = builder->metrics->len,
    };
    report_add_method(builder->report, &method);
    report_count_marks(builder->report, base->figures.borrowed_marks || diff->figures.borrowed_marks, 0);
}

static bool add_pair(const OutcomePair *pair, void *state, Error *error)
{
    Builder *builder = state;
    const DeckDiff *diff = builder->diff;
    const Deck *deck = side_decks(diff->diff)->pdata[pair->context.deck];
    const ContextHead *head = deck_read_head(builder->reader, deck, pair->context.number, error);
    if (!head) {
        return false;
    }
    char id[CONTEXT_ID_TEXT_SIZE];
    ReportSubject subject = report_subject_of(deck, pair->context, head, id);
    if (pair->base && pair->base->figures.verdict == VERDICT_COMPILED &&
        pair->diff->figures.verdict == VERDICT_COMPILED) {
        add_method(builder, subject, pair->base, pair->diff);
    } else {
        add_failure(builder->report, subject, pair);
    }
    report_count_assumed(builder->report,
                         pair->diff->figures.assumed || (pair->base && pair->base->figures.assumed));
    // A JIT that inlines what the other marked asks new questions about it, and so misses.
    bool marks_differ = !pair->base || pair->base->figures.verdict != pair->diff->figures.verdict ||
                        pair->base->figures.digests[PART_MARKS] != pair->diff->figures.digests[PART_MARKS];
    report_count_marks(builder->report, 0, marks_differ);
    return !diff->visit || diff->visit(pair, diff->state, error);
}

static void attach(Report *report, const ReportMethod *method, Listed base, Listed diff)
{
    g_autofree char *plain_base = g_strdup(base.listing);
    g_autofree char *plain_diff = g_strdup(diff.listing);
    listing_make_diffable(plain_base);
    listing_make_diffable(plain_diff);
    // Both sides have the same addresses, so a change in one is real.
    if (strcmp(plain_base, plain_diff) != 0 || strcmp(base.listing, diff.listing) == 0) {
        base.listing = plain_base;
        diff.listing = plain_diff;
    }
    listed_attach(report, method, &base, &diff);
}

static bool attach_listings(const DeckDiff *diff, Report *report, const ReportView *view, Error *error)
{
    g_autoptr(GPtrArray) methods = report_methods_to_list(report, view);
    g_autoptr(GArray) contexts = g_array_new(FALSE, FALSE, sizeof(ContextRef));
    for (guint i = 0; i < methods->len; i++) {
        const ReportMethod *method = methods->pdata[i];
        ContextRef context = {(uint32_t)method->subject.handle, (uint32_t)method->subject.context};
        g_array_append_val(contexts, context);
    }
    g_autoptr(GArray) base = listed_replay(diff->base, diff->crew, contexts, NULL, error);
    g_autoptr(GArray) changed = base ? listed_replay(diff->diff, diff->crew, contexts, NULL, error) : NULL;
    for (guint i = 0; changed && i < methods->len; i++) {
        Listed before = g_array_index(base, Listed, i);
        Listed after = g_array_index(changed, Listed, i);
        if (before.listing && after.listing) {
            attach(report, methods->pdata[i], before, after);
        }
    }
    return changed != NULL;
}

char *report_identity(const GPtrArray *decks, const Selection *selection, uint64_t sides)
{
    uint64_t hash = hash_mix(selection_hash(selection), sides);
    for (guint i = 0; i < decks->len; i++) {
        const Deck *deck = decks->pdata[i];
        hash = hash_mix(hash, deck->index_hash);
    }
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", hash);
}

static void add_notes(const Builder *builder)
{
    const DeckDiff *diff = builder->diff;
    const Side *sides[] = {diff->base, diff->diff};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        for (guint j = 0; j < side_notes(sides[i])->len; j++) {
            report_add_note(builder->report, side_notes(sides[i])->pdata[j], 0);
        }
    }
    if (side_hash(diff->base) == side_hash(diff->diff)) {
        report_add_note(builder->report, "Both sides are the same JIT under the same settings.", 0);
    }
}

Report *report_from_diff(const DeckDiff *diff, const DiffChoice *choice, Error *error)
{
    const Selection *selection = choice->selection;
    g_autofree char *identity =
        report_identity(side_decks(diff->diff), selection,
                        hash_mix(hash_mix(0, side_hash(diff->base)), side_hash(diff->diff)));
    g_autoptr(Report) report = report_new(
        &(ReportRun){REPORT_DIFF, side_label(diff->base), side_label(diff->diff), identity, selection->shard,
                     selection->shard_count, .picked = selection->patterns != NULL});
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autoptr(GArray) metrics = g_array_new(FALSE, FALSE, sizeof(ReportMetric));
    Builder builder = {diff, report, reader, metrics};
    DeckDiff building = *diff;
    building.visit = add_pair;
    building.state = &builder;
    if (!deck_diff_run(&building, error)) {
        return NULL;
    }
    add_notes(&builder);
    ReportView view = choice->view_of(report);
    return attach_listings(diff, report, &view, error) ? g_steal_pointer(&report) : NULL;
}
