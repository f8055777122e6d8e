#include "report/throughput_summary.h"

#include "os/json_text.h"
#include "report/summary.h"
#include "report/wording.h"

enum {
    MOST_PROBLEMS = 10
};

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static bool has(const json_t *object, const char *key)
{
    return !json_is_null(json_object_get(object, key));
}

// The two counts, their change, and one or two more cells, which this takes over.
static void add_counts(Table *table, const json_t *counts, char *first, char *second)
{
    double base = number_of(counts, "base");
    double diff = number_of(counts, "diff");
    table_add_row(table, (char *[]){wording_number(base), wording_number(diff), wording_change(diff - base),
                                    wording_percent(base, diff), first, second});
}

static char *place_of(const json_t *context)
{
    g_autofree char *deck = g_path_get_basename(json_text_at(context, "deck"));
    return g_strdup_printf("%s #%.0f", deck, number_of(context, "context"));
}

static char *name_of(const json_t *context)
{
    return g_strdup_printf("%s (%s)", json_text_at(context, "name"), json_text_at(context, "tier"));
}

static void add_extremes(Summary *summary, const json_t *list, bool of_methods, bool have_grown)
{
    Table *table = NULL;
    size_t count = json_array_size(list);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, have_grown ? i : count - 1 - i);
        if ((number_of(item, "diff") > number_of(item, "base")) != have_grown) {
            break;
        }
        if (!table) {
            g_autofree char *title = g_strdup_printf(
                "%s with %s work", of_methods ? "Methods" : "JIT functions", have_grown ? "more" : "less");
            table = summary_add_table(summary, title, of_methods ? "nncctt" : "nncct",
                                      of_methods ? "Base|Diff|Change|%|Context|Method"
                                                 : "Base|Diff|Change|%|Function");
            table->of_methods = true;
        }
        add_counts(table, item, of_methods ? place_of(item) : g_strdup(json_text_at(item, "name")),
                   of_methods ? name_of(item) : NULL);
    }
}

static void add_totals(Summary *summary, const json_t *document)
{
    Table *table = summary_add_table(summary, "By tier", "nnccnt", "Base|Diff|Change|%|Contexts|Tier");
    size_t index;
    const json_t *tier;
    json_array_foreach(json_object_get(document, "tiers"), index, tier)
    {
        add_counts(table, tier, wording_number(number_of(tier, "compared")),
                   g_strdup(json_text_at(tier, "tier")));
    }
    table = summary_add_table(summary, "Peak arena memory, in bytes", "nncct", "Base|Diff|Change|%|Of");
    add_counts(table, json_object_get(document, "arena_peak"), g_strdup("the largest compile"), NULL);
    add_counts(table, json_object_get(document, "arena_total"), g_strdup("all compiles, added up"), NULL);
}

static void add_problems(Summary *summary, const json_t *document)
{
    const json_t *problems = json_object_get(document, "problems");
    if (json_array_size(problems) == 0) {
        return;
    }
    Table *table =
        summary_add_table(summary, "Left out of both totals", "tttt", "Outcome|Context|Detail|Method");
    // Failures come before misses.
    for (int are_misses = 0; are_misses <= 1; are_misses++) {
        size_t index;
        const json_t *problem;
        json_array_foreach(problems, index, problem)
        {
            const char *outcome = json_text_at(problem, "outcome");
            if ((strcmp(outcome, "missing") == 0) == are_misses && table->rows->len <= MOST_PROBLEMS) {
                table_add_row(table, (char *[]){g_strdup(outcome), place_of(problem),
                                                g_strdup(json_text_at(problem, "detail")), name_of(problem)});
            }
        }
    }
    table->omitted =
        (size_t)(number_of(document, "contexts") - number_of(document, "compared")) - (table->rows->len - 1);
}

static char *verdict_of(const json_t *document)
{
    g_autofree char *compared = wording_number(number_of(document, "compared"));
    g_autofree char *contexts = wording_count((uint64_t)number_of(document, "contexts"), "context");
    if (number_of(document, "compared") == 0) {
        return g_strdup_printf("Nothing was compared: 0 of %s.", contexts);
    }
    g_autofree char *base = wording_number(number_of(document, "base"));
    g_autofree char *diff = wording_number(number_of(document, "diff"));
    g_autofree char *percent = wording_percent(number_of(document, "base"), number_of(document, "diff"));
    return g_strdup_printf("%s -> %s %s (%s) in %s of %s.", base, diff, json_text_at(document, "unit"),
                           percent, compared, contexts);
}

static void add_facts(GPtrArray *facts, const json_t *document)
{
    if (number_of(document, "compared") < number_of(document, "contexts")) {
        g_ptr_array_add(facts,
                        g_strdup_printf("Left out: %.0f missing, %.0f failed, %.0f crashed, %.0f timed out.",
                                        number_of(document, "missing"), number_of(document, "failed"),
                                        number_of(document, "crashed"), number_of(document, "timed_out")));
    }
    if (has(document, "seed")) {
        g_autofree char *selected = wording_number(number_of(document, "selected"));
        g_ptr_array_add(facts,
                        g_strdup_printf("They are a sample of %s, with seed %.0f; --sample sets its size.",
                                        selected, number_of(document, "seed")));
    }
    if (has(document, "margin") && number_of(document, "margin") > 0) {
        g_ptr_array_add(facts, g_strdup_printf("The sampling error is about %.2g percentage points (95%%).",
                                               number_of(document, "margin")));
    }
    const char *counter = json_text_at(document, "counter");
    bool lacks_symbols = !has(document, "functions") && number_of(document, "compared") > 0;
    g_ptr_array_add(
        facts, g_strdup(strcmp(counter, "hardware") == 0   ? "Counted in hardware."
                        : strcmp(counter, "cpu-time") == 0 ? "This is CPU time, which varies from run to run."
                        : lacks_symbols ? "Counted by Valgrind. Counts by function need JITs with symbols."
                                        : "Counted by Valgrind."));
}

void throughput_summary_write(const json_t *document, const char *remedy, bool as_markdown, FILE *stream)
{
    g_autoptr(Summary) summary =
        summary_start("tpdiff", json_text_at(document, "base_label"), json_text_at(document, "diff_label"));
    summary->verdict = verdict_of(document);
    summary->remedy = number_of(document, "missing") > 0 ? remedy : NULL;
    add_facts(summary->facts, document);
    add_problems(summary, document);
    if (number_of(document, "compared") > 0) {
        add_totals(summary, document);
    }
    for (int of_methods = 1; of_methods >= 0; of_methods--) {
        const json_t *list = json_object_get(document, of_methods ? "methods" : "functions");
        add_extremes(summary, list, of_methods, true);
        add_extremes(summary, list, of_methods, false);
    }
    (as_markdown ? summary_write_markdown : summary_write_text)(summary, stream);
}
