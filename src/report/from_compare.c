#include "report/from_compare.h"

#include "deck/generated_names.h"
#include "report/listed.h"

typedef struct {
    const CompareRequest *request;
    DeckComparison comparison;
    Report *report;
    DeckReader *reader;
    GArray *metrics;        // ReportMetric
    const GArray *picked;   // the ContextRef of the new deck that -c and --id name, or NULL
    const GArray *selected; // the ContextRef of both decks that are reported; the comparison may have more
    uint64_t paired_count;
} Builder;

// By the outermost type, which every JIT spells alike. So a pair, and a method's lambdas, stay in one shard.
static bool is_in_shard(const ContextHead *head, const Selection *selection, GString *stem)
{
    g_autofree char *type = g_strndup(head->name, strcspn(head->name, "+:["));
    append_name_stem(g_string_truncate(stem, 0), type);
    return XXH3_64bits(stem->str, stem->len) % selection->shard_count + 1 == selection->shard;
}

// Drops the contexts of other shards, and the excluded ones.
static bool filter_contexts(GArray *contexts, const CompareRequest *request, Error *error)
{
    const Selection *selection = request->choice.selection;
    g_autoptr(GPtrArray) excluded = method_patterns_new(request->excluded_patterns);
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autoptr(GString) stem = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < contexts->len; i++) {
        ContextRef context = g_array_index(contexts, ContextRef, i);
        const ContextHead *head =
            deck_read_head(reader, request->decks->pdata[context.deck], context.number, error);
        if (!head) {
            return false;
        }
        if ((!selection->shard_count || is_in_shard(head, selection, stem)) &&
            !method_patterns_match(excluded, head->name, head->assembly)) {
            g_array_index(contexts, ContextRef, count++) = context;
        }
    }
    g_array_set_size(contexts, count);
    return true;
}

static GArray *select_contexts(const CompareRequest *request, Error *error)
{
    const Selection *selection = request->choice.selection;
    Selection by_name = {.patterns = selection->patterns, .tiers = selection->tiers};
    g_autoptr(GArray) contexts = selection_apply(&by_name, request->decks, error);
    bool needs_filter = selection->shard_count || request->excluded_patterns;
    return contexts && (!needs_filter || filter_contexts(contexts, request, error))
               ? g_steal_pointer(&contexts)
               : NULL;
}

static int compare_context_refs(const void *left, const void *right)
{
    const ContextRef *one = left;
    const ContextRef *other = right;
    if (one->deck != other->deck) {
        return one->deck < other->deck ? -1 : 1;
    }
    return (one->number > other->number) - (one->number < other->number);
}

// `contexts` is sorted.
static bool contains_context(const GArray *contexts, ContextRef context)
{
    return contexts->len > 0 &&
           bsearch(&context, contexts->data, contexts->len, sizeof context, compare_context_refs);
}

// Compares again with the static constructors that the selection left out, where they tell whether an edit
// changed a static readonly value.
static bool add_static_constructors(Builder *builder, Error *error)
{
    const CompareRequest *request = builder->request;
    Selection constructors = {.patterns = (char *[]){"*:.cctor", NULL}};
    g_autoptr(GArray) contexts = selection_apply(&constructors, request->decks, error);
    if (!contexts) {
        return false;
    }
    guint count = 0;
    for (guint i = 0; i < contexts->len; i++) {
        ContextRef context = g_array_index(contexts, ContextRef, count) =
            g_array_index(contexts, ContextRef, i);
        count += !contains_context(builder->selected, context);
    }
    if (count == 0) {
        return true;
    }
    g_array_append_vals(g_array_set_size(contexts, count), builder->selected->data, builder->selected->len);
    g_array_sort(contexts, compare_context_refs);
    deck_comparison_free(&builder->comparison);
    return deck_compare(&builder->comparison, request->decks, contexts, request->crew, error);
}

static GArray *pick_in_new_deck(const CompareRequest *request, Error *error)
{
    const Selection *selection = request->choice.selection;
    g_autoptr(GPtrArray) only = g_ptr_array_new();
    g_ptr_array_add(only, request->decks->pdata[NEW_DECK]);
    GArray *picked = selection_apply(&(Selection){selection->numbers, selection->ids}, only, error);
    if (picked && picked->len == 0) {
        error_set(error, STATUS_BAD_INPUT, "no context of %s matches; -c and --id choose in the new deck",
                  ((const Deck *)only->pdata[0])->path);
        g_clear_pointer(&picked, g_array_unref);
    }
    return picked;
}

static void gather_metrics(Builder *builder, const MethodSummary *old, const MethodSummary *new,
                           bool keeps_old_values)
{
    const MethodIndex *indexes = builder->comparison.indexes;
    g_array_set_size(builder->metrics, 0);
    Cursor in_old = method_index_get_metrics(&indexes[OLD_DECK], old);
    ReportMetric metric;
    for (Cursor in_new = method_index_get_metrics(&indexes[NEW_DECK], new);
         old->metrics && method_index_next_metric(&in_new, &metric.name, &metric.diff);) {
        // The names are interned, and mostly come in the same order.
        const char *name = NULL;
        if (!method_index_next_metric(&in_old, &name, &metric.base) || name != metric.name) {
            in_old = method_index_get_metrics(&indexes[OLD_DECK], old);
            while (method_index_next_metric(&in_old, &name, &metric.base) && name != metric.name) {
            }
        }
        if (name == metric.name) {
            metric.diff = keeps_old_values ? metric.base : metric.diff;
            g_array_append_val(builder->metrics, metric);
        }
    }
}

static void note_if(const Builder *builder, bool applies, const char *text)
{
    if (applies) {
        report_add_note(builder->report, text, 1);
    }
}

static bool is_tiered(Tier tier)
{
    return tier >= TIER_0 && tier <= TIER_1_OSR_INSTRUMENTED;
}

static void add_caveats(const Builder *builder, const MethodSummary *old, const MethodSummary *new, Tier tier,
                        const PairResult *result)
{
    const Session *before = deck_comparison_session(&builder->comparison, OLD_DECK, old);
    const Session *after = deck_comparison_session(&builder->comparison, NEW_DECK, new);
    bool is_upgrade = deck_comparison_is_upgrade(&builder->comparison, new);
    bool has_changed = result->parts && !result->undecided_cause;
    note_if(
        builder, is_upgrade,
        "Between .NET versions, unwind, GC and debug information are not compared: their formats differ.");
    note_if(builder, !is_upgrade && before->jit_hash != after->jit_hash,
            "The sides were compiled by different builds of the JIT.");
    note_if(builder,
            before->jit_hash == after->jit_hash &&
                configuration_of_recording(before) != configuration_of_recording(after),
            "The sides were recorded under different JIT settings.");
    note_if(
        builder, result->is_equal_normalized,
        "Code that differs only by chance, such as a hash seed, the distance to an address or the slot of a "
        "generic lookup, counts as unchanged, at its old size.");
    note_if(
        builder, has_changed && old->had_choice,
        "Where several changed methods have one name and tier, they are paired in the order of compiling.");
    note_if(builder, result->parts && is_tiered(tier),
            "Tiered code follows the timing and the profile of its run. "
            "Record with DOTNET_TieredCompilation=0 for code that repeats.");
}

static void add_failure(const Builder *builder, ReportSubject subject, const MethodSummary *old,
                        const MethodSummary *new)
{
    Verdict base = old ? old->verdict : VERDICT_COMPILED;
    Verdict diff = new ? new->verdict : VERDICT_COMPILED;
    const MethodSummary *worse = base > diff ? old : new;
    GHashTable *details = builder->comparison.indexes[base > diff ? OLD_DECK : NEW_DECK].details;
    report_add_verdicts(builder->report, subject, base, diff,
                        worse ? g_hash_table_lookup(details, GUINT_TO_POINTER(worse->number)) : NULL);
}

// `method` has its subject and its sizes.
static void add_pair(Builder *builder, ReportMethod *method, const MethodSummary *old,
                     const MethodSummary *new, Tier tier)
{
    const PairResult *result =
        &builder->comparison.results[new - builder->comparison.indexes[NEW_DECK].summaries.items];
    add_caveats(builder, old, new, tier, result);
    builder->paired_count++;
    if (result->undecided_cause) {
        report_add_undecided(builder->report, &(ReportUndecided){.subject = method->subject,
                                                                 .base_bytes = method->base_bytes,
                                                                 .diff_bytes = method->diff_bytes,
                                                                 .cause = result->undecided_cause});
        return;
    }
    gather_metrics(builder, old, new, result->is_equal_normalized);
    method->metrics = (const ReportMetric *)builder->metrics->data;
    method->metric_count = builder->metrics->len;
    method->parts = result->parts;
    method->diff_bytes = result->parts ? method->diff_bytes : method->base_bytes;
    report_add_method(builder->report, method);
}

// Either summary may be NULL. The subject's handle is the context of the old one, or 0.
static bool add_method(Builder *builder, const MethodSummary *old, const MethodSummary *new, Error *error)
{
    ContextRef context = new ? (ContextRef){NEW_DECK, new->number} : (ContextRef){OLD_DECK, old->number};
    if (!contains_context(builder->selected, context) ||
        (builder->picked &&
         (!new || !contains_context(builder->picked, (ContextRef){.number = new->number})))) {
        return true;
    }
    const Deck *deck = builder->request->decks->pdata[context.deck];
    const ContextHead *head = deck_read_head(builder->reader, deck, context.number, error);
    if (!head) {
        return false;
    }
    char id[CONTEXT_ID_TEXT_SIZE];
    ReportMethod method = {
        .subject = report_subject_of(deck, context, head, id),
        .base_bytes = old ? old->code_bytes : 0,
        .diff_bytes = new ? new->code_bytes : 0,
    };
    method.subject.handle = old ? old->number : 0;
    if ((old && old->verdict != VERDICT_COMPILED) || (new &&new->verdict != VERDICT_COMPILED)) {
        add_failure(builder, method.subject, old, new);
    } else if (old && new) {
        add_pair(builder, &method, old, new, head->tier);
    } else {
        method.presence = new ? REPORT_ADDED : REPORT_REMOVED;
        report_add_method(builder->report, &method);
    }
    return true;
}

static bool add_methods(Builder *builder, Error *error)
{
    const MethodIndex *old = &builder->comparison.indexes[OLD_DECK];
    const MethodIndex *new = &builder->comparison.indexes[NEW_DECK];
    for (size_t i = 0; i < old->summaries.count; i++) {
        const MethodSummary *summary = &old->summaries.items[i];
        if (summary->partner == NO_PARTNER && !add_method(builder, summary, NULL, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < new->summaries.count; i++) {
        const MethodSummary *summary = &new->summaries.items[i];
        const MethodSummary *partner =
            summary->partner == NO_PARTNER ? NULL : &old->summaries.items[summary->partner];
        if (!add_method(builder, partner, summary, error)) {
            return false;
        }
    }
    return true;
}

// The context of the method in that deck, or 0.
static uint32_t number_in(size_t deck, const ReportMethod *method)
{
    if (deck == OLD_DECK) {
        return (uint32_t)method->subject.handle;
    }
    return method->presence == REPORT_REMOVED ? 0 : (uint32_t)method->subject.context;
}

// The comparison stands without the JIT, so that only costs the listings, and leaves `listed` NULL.
static bool list_side(const Builder *builder, uint32_t deck, const GPtrArray *methods, GArray **listed,
                      Error *error)
{
    const CompareRequest *request = builder->request;
    g_autoptr(GArray) contexts = g_array_new(FALSE, FALSE, sizeof(ContextRef));
    for (guint i = 0; i < methods->len; i++) {
        ContextRef context = {deck, number_in(deck, methods->pdata[i])};
        g_array_append_vals(contexts, &context, context.number != 0);
    }
    if (contexts->len == 0) {
        return true;
    }
    g_autoptr(Side) side = side_new(&(SideRequest){0}, request->decks, contexts, error);
    for (guint i = 0; side && i < side_notes(side)->len; i++) {
        report_add_note(builder->report, side_notes(side)->pdata[i], 0);
    }
    const Deck *new = request->decks->pdata[NEW_DECK];
    const Deck *spelling_deck = new->interfaces.count > 0 ? new : request->decks->pdata[OLD_DECK];
    SymbolicStyle style = {.spelling = spelling_deck->interfaces.items[0],
                           .is_format_1_subset = builder->comparison.indexes[deck].is_format_1_subset};
    *listed = side ? listed_replay(side, request->crew, contexts, &style, error) : NULL;
    if (!*listed && error->status == STATUS_NO_JIT) {
        g_autofree char *note =
            g_strdup_printf("There are no listings of %s: its JIT is not installed, or does not start. "
                            "'jitdeck jits install' adds a JIT.",
                            ((const Deck *)request->decks->pdata[deck])->path);
        report_add_note(builder->report, note, 0);
    }
    return *listed || error->status == STATUS_NO_JIT;
}

static bool attach_listings(const Builder *builder, Error *error)
{
    ReportView view = builder->request->choice.view_of(builder->report);
    g_autoptr(GPtrArray) methods = report_methods_to_list(builder->report, &view);
    g_autoptr(GArray) old = NULL;
    g_autoptr(GArray) new = NULL;
    if (!list_side(builder, OLD_DECK, methods, &old, error) ||
        !list_side(builder, NEW_DECK, methods, &new, error)) {
        return false;
    }
    for (guint i = 0, in_old = 0, in_new = 0; i < methods->len; i++) {
        const ReportMethod *method = methods->pdata[i];
        listed_attach(builder->report, method,
                      old && number_in(OLD_DECK, method) ? &g_array_index(old, Listed, in_old++) : NULL,
                      new &&number_in(NEW_DECK, method) ? &g_array_index(new, Listed, in_new++) : NULL);
    }
    return true;
}

// "app.deck (.NET 8)"
static char *label_of(const Deck *deck)
{
    GString *label = g_string_new(deck->path);
    for (size_t i = 0; i < deck->interfaces.count; i++) {
        g_string_append_printf(label, "%s%s", i ? ", " : " (.NET ", deck->interfaces.items[i]->name);
    }
    return g_string_free(g_string_append(label, deck->interfaces.count ? ")" : ""), FALSE);
}

static Report *start_report(const CompareRequest *request)
{
    const Selection *selection = request->choice.selection;
    g_autofree char *old = label_of(request->decks->pdata[OLD_DECK]);
    g_autofree char *new = label_of(request->decks->pdata[NEW_DECK]);
    uint64_t exclusions =
        request->excluded_patterns ? selection_hash(&(Selection){.patterns = request->excluded_patterns}) : 0;
    g_autofree char *identity = report_identity(request->decks, selection, exclusions);
    return report_new(&(ReportRun){
        REPORT_COMPARE, old, new, identity, selection->shard, selection->shard_count,
        selection->patterns || selection->numbers || selection->ids, request->gated, request->max_growth});
}

static void add_notes(const Builder *builder)
{
    const MethodIndex *indexes = builder->comparison.indexes;
    const Deck *decks[] = {builder->request->decks->pdata[OLD_DECK],
                           builder->request->decks->pdata[NEW_DECK]};
    for (size_t deck = OLD_DECK; deck <= NEW_DECK; deck++) {
        for (guint i = 0; i < indexes[deck].notes->len; i++) {
            report_add_note(builder->report, indexes[deck].notes->pdata[i], 0);
        }
        if (deck_lacks_identities(decks[deck])) {
            g_autofree char *note =
                g_strdup_printf("%s was recorded in deck format 1, which cannot tell some overloads, pointer "
                                "types, generic lookups "
                                "and P/Invoke targets apart. Record it again to compare those.",
                                decks[deck]->path);
            report_add_note(builder->report, note, 0);
        }
    }
    // Versions number the instruction sets differently.
    if (indexes[OLD_DECK].features && indexes[NEW_DECK].features &&
        indexes[OLD_DECK].features != indexes[NEW_DECK].features && decks[OLD_DECK]->interfaces.count == 1 &&
        decks[NEW_DECK]->interfaces.count == 1 &&
        strcmp(decks[OLD_DECK]->interfaces.items[0]->guid, decks[NEW_DECK]->interfaces.items[0]->guid) == 0) {
        report_add_note(
            builder->report,
            "The sides were compiled for different instruction sets, which changes code by itself. "
            "Record both on one machine.",
            0);
    }
}

static bool build(Builder *builder, Error *error)
{
    const CompareRequest *request = builder->request;
    const Selection *selection = request->choice.selection;
    bool picks = selection->numbers || selection->ids;
    g_autoptr(GArray) picked = picks ? pick_in_new_deck(request, error) : NULL;
    g_autoptr(GArray) contexts = picks && !picked ? NULL : select_contexts(request, error);
    builder->picked = picked;
    builder->selected = contexts;
    if (!contexts || !deck_compare(&builder->comparison, request->decks, contexts, request->crew, error) ||
        (builder->comparison.lacks_static_constructor && !add_static_constructors(builder, error)) ||
        !add_methods(builder, error)) {
        return false;
    }
    if (request->gated && builder->paired_count == 0 && selection->shard_count <= 1) {
        return FAIL(error, "the decks have no method and tier in common, so there is no growth to check");
    }
    add_notes(builder);
    return attach_listings(builder, error);
}

Report *report_from_compare(const CompareRequest *request, Error *error)
{
    g_autoptr(Report) report = start_report(request);
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autoptr(GArray) metrics = g_array_new(FALSE, FALSE, sizeof(ReportMetric));
    Builder builder = {request, .report = report, .reader = reader, .metrics = metrics};
    bool is_built = build(&builder, error);
    deck_comparison_free(&builder.comparison);
    return is_built ? g_steal_pointer(&report) : NULL;
}
