#include "report/summary.h"

#include "report/ranking.h"
#include "report/wording.h"

#include <math.h>
#include <string.h>

enum {
    FEWEST_GROUP_ROWS = 12, // every tier, whatever --top says
};

static void table_free(void *pointer)
{
    Table *table = pointer;
    g_free(table->title);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

Table *summary_add_table(Summary *summary, const char *title, const char *kinds, const char *headings)
{
    Table *table = g_new0(Table, 1);
    table->title = g_strdup(title);
    table->kinds = kinds;
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_ptr_array_add(table->rows, g_strsplit(headings, "|", -1));
    g_ptr_array_add(summary->tables, table);
    return table;
}

void table_add_row(Table *table, char *const *cells)
{
    size_t count = strlen(table->kinds);
    char **row = g_new0(char *, count + 1);
    g_ptr_array_add(table->rows, memcpy(row, cells, count * sizeof *row));
}

static const char *unit_of(const Report *report)
{
    return report->run.kind == REPORT_DIFF ? "context" : "method";
}

static char *coverage_of(uint64_t covered, uint64_t all)
{
    g_autofree char *covered_text = wording_number((double)covered);
    g_autofree char *all_text = wording_number((double)all);
    return g_strdup_printf("%s of %s", covered_text, all_text);
}

static char *bytes_change(uint64_t base_bytes, uint64_t diff_bytes)
{
    g_autofree char *base = wording_number((double)base_bytes);
    g_autofree char *diff = wording_number((double)diff_bytes);
    g_autofree char *change = wording_change((double)diff_bytes - (double)base_bytes);
    g_autofree char *percent = wording_percent((double)base_bytes, (double)diff_bytes);
    return g_strdup_printf("%s -> %s bytes (%s%s%s)", base, diff, change, *percent ? ", " : "", percent);
}

static char *verdict_of(const Report *report)
{
    const Totals *totals = &report->totals;
    g_autofree char *compared = wording_number((double)totals->compared);
    g_autofree char *contexts = wording_count(totals->contexts, unit_of(report));
    if (totals->compared == 0) {
        return g_strdup_printf("Nothing was compared: 0 of %s.", contexts);
    }
    if (totals_changed(totals) == 0) {
        g_autofree char *bytes = wording_count(totals->base_bytes, "byte");
        return g_strdup_printf("No change in the %s of %s compared (%s)%s.", compared, contexts, bytes,
                               report->entries->len ? ", but some methods are on one side only" : "");
    }
    g_autofree char *change = bytes_change(totals->base_bytes, totals->diff_bytes);
    g_autofree char *changed = wording_number((double)totals_changed(totals));
    return g_strdup_printf("%s in the %s of %s compared; %s changed.", change, compared, contexts, changed);
}

// "LEAD: 1 a, 2 b."
static void add_counts(Summary *summary, const char *lead, const uint64_t *counts, const char *const *words)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; words[i]; i++) {
        if (counts[i] > 0) {
            g_autofree char *number = wording_number((double)counts[i]);
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", number, words[i]);
        }
    }
    if (text->len) {
        g_ptr_array_add(summary->facts, g_strdup_printf("%s: %s.", lead, text->str));
    }
}

static void add_one_sided(Summary *summary, const char *lead, const OneSided *side)
{
    if (side->methods > 0) {
        g_autofree char *methods = wording_count(side->methods, "method");
        g_autofree char *bytes = wording_count(side->bytes, "byte");
        g_ptr_array_add(summary->facts, g_strdup_printf("%s: %s, %s.", lead, methods, bytes));
    }
}

static void add_gate(Summary *summary, const Report *report)
{
    GatedSize size = report_get_gated_size(report);
    g_autofree char *change = bytes_change(size.base_bytes, size.diff_bytes);
    g_ptr_array_add(
        summary->facts,
        g_strdup_printf("Growth is %s the bound of %g%%: %s%s.",
                        report_is_past_bound(report) ? "past" : "within", report->run.max_growth, change,
                        report->undecided->len ? ", counting each undecided method that grew" : ""));
}

static void add_facts(Summary *summary, const Report *report)
{
    const Totals *totals = &report->totals;
    if (report->run.shard_count > 1) {
        g_ptr_array_add(summary->facts, g_strdup_printf("This is shard %u of %u.", report->run.shard,
                                                        report->run.shard_count));
    }
    add_counts(summary, "Changed", (uint64_t[]){totals->improved, totals->regressed, totals->same_size},
               (const char *[]){"improved", "regressed", "at equal size", NULL});
    add_one_sided(summary, "Only in the diff", &report->added);
    add_one_sided(summary, "Only in the base", &report->removed);
    if (report->added.methods + report->removed.methods > 0) {
        g_autofree char *change = bytes_change(totals->base_bytes + report->removed.bytes,
                                               totals->diff_bytes + report->added.bytes);
        g_ptr_array_add(summary->facts, g_strdup_printf("With those: %s.", change));
    }
    uint64_t uncompared[REPORT_OUTCOME_COUNT + 1] = {[REPORT_OUTCOME_COUNT] = report->undecided->len};
    memcpy(uncompared, report->outcomes, sizeof report->outcomes);
    add_counts(summary, "Not compared", uncompared,
               (const char *[]){"missing", "failed", "crashed", "timed out", "undecided", NULL});
    if (report->uncompared_bytes > 0) {
        g_autofree char *bytes = wording_count(report->uncompared_bytes, "byte");
        g_ptr_array_add(summary->facts, g_strdup_printf("Recorded code that was not compared: %s.", bytes));
    }
    if (report->outcomes[REPORT_MISSING] > 0) {
        g_ptr_array_add(summary->facts,
                        g_strdup("The totals may be biased: a context tends to miss where the "
                                 "JIT does something new."));
        summary->remedy = report->remedy;
    }
    if (report->assumed > 0) {
        g_autofree char *assumed = wording_count(report->assumed, unit_of(report));
        g_ptr_array_add(summary->facts, g_strdup_printf("%s used synthesized addresses.", assumed));
    }
    if (report->run.gated) {
        add_gate(summary, report);
    }
    for (GTreeNode *node = g_tree_node_first(report->notes); node; node = g_tree_node_next(node)) {
        uint64_t contexts = *(uint64_t *)g_tree_node_value(node);
        g_autofree char *count = wording_count(contexts, unit_of(report));
        const char *text = g_tree_node_key(node);
        g_ptr_array_add(summary->notes, contexts ? g_strdup_printf("%s (%s)", text, count) : g_strdup(text));
    }
}

static double group_weight(const void *value)
{
    const Totals *totals = value;
    return fabs((double)totals->diff_bytes - (double)totals->base_bytes) +
           (double)(totals_changed(totals) + totals->contexts - totals->compared) / 1e9;
}

static double miss_weight(const void *value)
{
    return (double)*(const uint64_t *)value;
}

typedef struct {
    const char *name;
    const void *value;
    double weight;
} Weighed;

static int heaviest_first(const void *left, const void *right)
{
    double left_weight = ((const Weighed *)left)->weight;
    double right_weight = ((const Weighed *)right)->weight;
    return (left_weight < right_weight) - (left_weight > right_weight);
}

// The values that the table has room for.
static GArray *heaviest(GTree *tree, double (*weigh)(const void *), const ReportView *view, Table *table)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(Weighed));
    for (GTreeNode *node = g_tree_node_first(tree); node; node = g_tree_node_next(node)) {
        Weighed next = {g_tree_node_key(node), g_tree_node_value(node), weigh(g_tree_node_value(node))};
        g_array_append_val(values, next);
    }
    g_array_sort(values, heaviest_first);
    guint room = (guint)MIN(values->len, MAX(view->top, FEWEST_GROUP_ROWS));
    table->omitted = values->len - room;
    return g_array_set_size(values, room);
}

static void add_groups(Summary *summary, const Report *report, const ReportView *view, Grouping grouping)
{
    // One group would repeat the verdict.
    if (g_tree_nnodes(report->groups[grouping]) < 2 ||
        (totals_changed(&report->totals) == 0 && report->totals.compared == report->totals.contexts)) {
        return;
    }
    const char *nouns[GROUPING_COUNT] = {"Tier", "Assembly",
                                         report->run.kind == REPORT_ANALYZE ? "File" : "Deck"};
    g_autofree char *title =
        g_strdup_printf("Bytes by %c%s", g_ascii_tolower(*nouns[grouping]), nouns[grouping] + 1);
    g_autofree char *headings =
        g_strconcat("Change|%|Base|Diff|Improved|Regressed|Equal size|Compared|", nouns[grouping], NULL);
    Table *table = summary_add_table(summary, title, "ccnnnnnnt", headings);
    g_autoptr(GArray) groups = heaviest(report->groups[grouping], group_weight, view, table);
    for (guint i = 0; i < groups->len; i++) {
        const Weighed *group = &g_array_index(groups, Weighed, i);
        const Totals *totals = group->value;
        double base = (double)totals->base_bytes;
        double diff = (double)totals->diff_bytes;
        table_add_row(table, (char *[]){wording_change(diff - base), wording_percent(base, diff),
                                        wording_number(base), wording_number(diff),
                                        wording_number((double)totals->improved),
                                        wording_number((double)totals->regressed),
                                        wording_number((double)totals->same_size),
                                        coverage_of(totals->compared, totals->contexts),
                                        g_strdup(*group->name ? group->name : "(unknown)")});
    }
}

static void add_metrics(Summary *summary, const Report *report, const ReportView *view)
{
    Table *table = NULL;
    for (GTreeNode *node = g_tree_node_first(report->metrics); node; node = g_tree_node_next(node)) {
        const MetricTotals *totals = g_tree_node_value(node);
        bool asked_for =
            view->metrics && g_strv_contains((const char *const *)view->metrics, g_tree_node_key(node));
        if (totals->base == totals->diff && !asked_for) {
            continue;
        }
        table = table ? table
                      : summary_add_table(summary, "Metrics", "ccnnnt", "Change|%|Base|Diff|Measured|Metric");
        table_add_row(table, (char *[]){wording_change((totals->diff - totals->base) / METRIC_SCALE),
                                        wording_percent(totals->base, totals->diff),
                                        wording_number(totals->base / METRIC_SCALE),
                                        wording_number(totals->diff / METRIC_SCALE),
                                        coverage_of(totals->methods, report->totals.contexts),
                                        g_strdup(g_tree_node_key(node))});
    }
}

static void add_misses(Summary *summary, const Report *report, const ReportView *view)
{
    if (g_tree_nnodes(report->misses) == 0) {
        return;
    }
    Table *table = summary_add_table(summary, "Misses by call", "nt", "Contexts|Call");
    g_autoptr(GArray) calls = heaviest(report->misses, miss_weight, view, table);
    for (guint i = 0; i < calls->len; i++) {
        const Weighed *call = &g_array_index(calls, Weighed, i);
        table_add_row(table, (char *[]){wording_number(call->weight), g_strdup(call->name)});
    }
}

static void add_failures(Summary *summary, const Report *report, const ReportView *view)
{
    if (report->failures->len == 0) {
        return;
    }
    Table *table = summary_add_table(summary, "Failures", "ttttt", "Outcome|Side|Where|Detail|Method");
    size_t room = MIN(report->failures->len, MAX(view->top, FEWEST_GROUP_ROWS));
    table->omitted = report->failures->len - room;
    for (size_t i = 0; i < room; i++) {
        const ReportFailure *failure = report->failures->pdata[i];
        table_add_row(
            table,
            (char *[]){g_strdelimit(g_strdup(report_outcome_names[failure->outcome]), "_", ' '),
                       g_strdup(failure->side ? failure->side : ""), wording_place(&failure->subject),
                       g_strdup(failure->detail ? failure->detail : ""), wording_name(&failure->subject)});
    }
}

static void add_undecided(Summary *summary, const Report *report, const ReportView *view)
{
    if (report->undecided->len == 0) {
        return;
    }
    Table *table = summary_add_table(summary, "Undecided", "nnttt", "Base|Diff|Where|Cause|Method");
    size_t row_count = MIN(report->undecided->len, MAX(view->top, FEWEST_GROUP_ROWS));
    table->omitted = report->undecided->len - row_count;
    for (size_t i = 0; i < row_count; i++) {
        const ReportUndecided *undecided = report->undecided->pdata[i];
        table_add_row(table, (char *[]){wording_number((double)undecided->base_bytes),
                                        wording_number((double)undecided->diff_bytes),
                                        wording_place(&undecided->subject),
                                        g_strdup(undecided->cause ? undecided->cause : ""),
                                        wording_name(&undecided->subject)});
    }
}

static void add_method_row(Table *table, const ReportEntry *entry, Ranking ranking, const char *metric_name)
{
    const ReportMetric *metric = metric_name ? report_entry_metric(entry, metric_name) : NULL;
    double base = metric ? metric->base : (double)entry->method.base_bytes;
    double diff = metric ? metric->diff : (double)entry->method.diff_bytes;
    char *place = wording_place(&entry->method.subject);
    char *name = wording_name(&entry->method.subject);
    if (ranking == RANK_ADDED || ranking == RANK_REMOVED) {
        table_add_row(table, (char *[]){wording_number(base + diff), place, name});
    } else if (ranking == RANK_SAME_SIZE) {
        table_add_row(table, (char *[]){wording_number(base), wording_instructions(entry),
                                        wording_parts(entry->method.parts), place, name});
    } else {
        table_add_row(table, (char *[]){wording_change(diff - base), wording_percent(base, diff),
                                        wording_number(base), wording_number(diff),
                                        wording_instructions(entry), place, name});
    }
}

static void add_methods(Summary *summary, const Report *report, const ReportView *view, Ranking ranking,
                        const char *metric)
{
    static const struct {
        const char *title;
        const char *kinds;
        const char *headings;
    } layouts[] = {
        [RANK_REGRESSED] = {"Top regressions", "ccnnntt", "Change|%|Base|Diff|Instructions|Where|Method"},
        [RANK_IMPROVED] = {"Top improvements", "ccnnntt", "Change|%|Base|Diff|Instructions|Where|Method"},
        [RANK_SAME_SIZE] = {"Changed at equal size", "nnttt", "Bytes|Instructions|Parts|Where|Method"},
        [RANK_ADDED] = {"Added methods", "ntt", "Bytes|Where|Method"},
        [RANK_REMOVED] = {"Removed methods", "ntt", "Bytes|Where|Method"},
    };
    size_t total;
    g_autoptr(GPtrArray) top = ranking_top(report, ranking, metric, view->top, &total);
    if (top->len == 0) {
        return;
    }
    g_autofree char *title = g_strconcat(layouts[ranking].title, ranking <= RANK_IMPROVED ? " in " : NULL,
                                         metric ? metric : "bytes", NULL);
    Table *table = summary_add_table(summary, title, layouts[ranking].kinds, layouts[ranking].headings);
    table->omitted = total - top->len;
    table->of_methods = !metric;
    for (guint i = 0; i < top->len; i++) {
        add_method_row(table, top->pdata[i], ranking, metric);
    }
}

Summary *summary_start(const char *verb, const char *base_label, const char *diff_label)
{
    Summary *summary = g_memdup2(&(Summary){verb, base_label, diff_label}, sizeof *summary);
    summary->facts = g_ptr_array_new_with_free_func(g_free);
    summary->notes = g_ptr_array_new_with_free_func(g_free);
    summary->tables = g_ptr_array_new_with_free_func(table_free);
    return summary;
}

Summary *summary_new(const Report *report, const ReportView *view)
{
    Summary *summary =
        summary_start(report_kind_names[report->run.kind], report->run.base_label, report->run.diff_label);
    summary->verdict = verdict_of(report);
    add_facts(summary, report);
    add_failures(summary, report, view);
    add_undecided(summary, report, view);
    add_misses(summary, report, view);
    for (Grouping grouping = BY_TIER; grouping < GROUPING_COUNT; grouping++) {
        add_groups(summary, report, view, grouping);
    }
    add_metrics(summary, report, view);
    for (Ranking ranking = RANK_REGRESSED; ranking < RANK_ANY; ranking++) {
        add_methods(summary, report, view, ranking, NULL);
    }
    for (char **metric = view->metrics; metric && *metric; metric++) {
        add_methods(summary, report, view, RANK_REGRESSED, *metric);
        add_methods(summary, report, view, RANK_IMPROVED, *metric);
    }
    return summary;
}

void summary_free(Summary *summary)
{
    g_free(summary->verdict);
    g_ptr_array_unref(summary->facts);
    g_ptr_array_unref(summary->notes);
    g_ptr_array_unref(summary->tables);
    g_free(summary);
}

static void add_listed(GPtrArray *listed, const Report *report, Ranking ranking, size_t limit)
{
    g_autoptr(GPtrArray) top = ranking_top(report, ranking, NULL, limit, NULL);
    for (guint i = 0; i < top->len; i++) {
        if (((const ReportEntry *)top->pdata[i])->listings) {
            g_ptr_array_add(listed, top->pdata[i]);
        }
    }
}

GPtrArray *summary_listed_entries(const Report *report, size_t each_way)
{
    GPtrArray *listed = g_ptr_array_new();
    if (report->run.picked) {
        add_listed(listed, report, RANK_ANY, MOST_PICKED_LISTINGS);
        return listed;
    }
    for (Ranking ranking = RANK_REGRESSED; ranking <= RANK_SAME_SIZE; ranking++) {
        add_listed(listed, report, ranking, each_way);
    }
    return listed;
}
