#include "cli/replay_tally.h"

#include "cli/jit_options.h"
#include "os/json_text.h"
#include "os/terminal.h"

// Of each kind of problem. `replay --csv` has them all.
enum {
    MOST_KEPT = 10000,
    MOST_PRINTED = 20,
};

Tally tally_start(const Chosen *chosen)
{
    return (Tally){chosen, deck_reader_new(),
                   .misses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .problems = json_array()};
}

void tally_free(Tally *tally)
{
    deck_reader_free(tally->reader);
    g_hash_table_unref(tally->misses);
    json_decref(tally->problems);
}

static bool keep_problem(Tally *tally, size_t index, const char *kind, const char *detail, Error *error)
{
    const Deck *deck = chosen_deck(tally->chosen, index);
    uint32_t number = chosen_context(tally->chosen, index).number;
    const ContextHead *head = deck_read_head(tally->reader, deck, number, error);
    if (head) {
        json_array_append_new(
            tally->problems, json_pack("{s:o, s:I, s:o, s:s, s:s, s:o}", "deck", json_text(deck->path),
                                       "context", (json_int_t)number, "name", json_text(head->name), "tier",
                                       tier_names[head->tier], "outcome", kind, "detail", json_text(detail)));
    }
    return head != NULL;
}

bool tally_add(Tally *tally, size_t index, const Outcome *outcome, Error *error)
{
    const Figures *figures = &outcome->figures;
    uint64_t count = ++tally->verdicts[figures->verdict];
    if (figures->verdict == VERDICT_MISSING) {
        size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(tally->misses, outcome->detail));
        g_hash_table_insert(tally->misses, g_strdup(outcome->detail), GSIZE_TO_POINTER(before + 1));
    }
    if (!tally->deck_to_record && outcome_is_recordable_miss(outcome)) {
        tally->deck_to_record = chosen_deck(tally->chosen, index);
    }
    if (figures->crashed_when_recorded && figures->verdict <= VERDICT_MISSING &&
        ++tally->unreproduced_crashes <= MOST_KEPT &&
        !keep_problem(
            tally, index, "not_reproduced",
            "the JIT crashed, hung or failed an assertion when this was recorded, but not in this replay",
            error)) {
        return false;
    }
    if (figures->verdict != VERDICT_COMPILED) {
        const ContextHead *head = deck_read_head(tally->reader, chosen_deck(tally->chosen, index),
                                                 chosen_context(tally->chosen, index).number, error);
        if (!head) {
            return false;
        }
        tally->uncompared_bytes += head->code_bytes;
        return count > MOST_KEPT ||
               keep_problem(tally, index, verdict_names[figures->verdict], outcome->detail, error);
    }
    tally->assumed += figures->assumed;
    tally->code_bytes += figures->code_bytes;
    tally->nanoseconds += figures->nanoseconds;
    if (!figures->mismatched_parts || ++tally->mismatched > MOST_KEPT) {
        return true;
    }
    g_autofree char *parts = outcome_name_parts(figures->mismatched_parts);
    return keep_problem(tally, index, "mismatched", parts, error);
}

Status tally_status(const Tally *tally)
{
    const uint64_t *verdicts = tally->verdicts;
    return verdicts[VERDICT_FAILED] || verdicts[VERDICT_CRASHED] || verdicts[VERDICT_TIMED_OUT]
               ? STATUS_FAILED
           : tally->mismatched         ? STATUS_DIFFERENCES
           : verdicts[VERDICT_MISSING] ? STATUS_MISSES
                                       : STATUS_CLEAN;
}

static int commonest_first(const void *left, const void *right, void *counts)
{
    size_t one = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, left));
    size_t other = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, right));
    return one != other ? (one < other ? 1 : -1) : strcmp(left, right);
}

static json_t *misses_json(const Tally *tally)
{
    json_t *misses = json_array();
    g_autoptr(GList) calls =
        g_list_sort_with_data(g_hash_table_get_keys(tally->misses), commonest_first, tally->misses);
    for (const GList *call = calls; call; call = call->next) {
        json_int_t count = (json_int_t)GPOINTER_TO_SIZE(g_hash_table_lookup(tally->misses, call->data));
        json_array_append_new(misses,
                              json_pack("{s:o, s:I}", "call", json_text(call->data), "contexts", count));
    }
    return misses;
}

json_t *tally_json(const Tally *tally)
{
    json_t *document = json_pack("{s:I}", "contexts", (json_int_t)tally->chosen->contexts->len);
    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        json_object_set_new(document, verdict_names[verdict],
                            json_integer((json_int_t)tally->verdicts[verdict]));
    }
    json_object_update_new(document,
                           json_pack("{s:I, s:I, s:I, s:f, s:o, s:O}", "mismatched",
                                     (json_int_t)tally->mismatched, "assumed", (json_int_t)tally->assumed,
                                     "code_bytes", (json_int_t)tally->code_bytes, "compile_seconds",
                                     (double)tally->nanoseconds / 1e9, "misses", misses_json(tally),
                                     "problems", tally->problems));
    json_object_set_new(document, "not_reproduced", json_integer((json_int_t)tally->unreproduced_crashes));
    json_object_set_new(document, "uncompared_bytes", json_integer((json_int_t)tally->uncompared_bytes));
    return document;
}

void tally_print_problems(const Tally *tally, FILE *stream)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    size_t index;
    const json_t *problem;
    json_array_foreach(tally->problems, index, problem)
    {
        const char *kind = json_text_at(problem, "outcome");
        size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, kind));
        g_hash_table_insert(counts, (void *)kind, GSIZE_TO_POINTER(before + 1));
        if (before == MOST_PRINTED) {
            fprintf(stream, "%s: more; 'jitdeck replay --csv FILE' lists them all\n", kind);
        } else if (before < MOST_PRINTED) {
            bool names_deck = tally->chosen->decks->len > 1;
            g_autofree char *line =
                g_strdup_printf("%s: %s%s#%" JSON_INTEGER_FORMAT " %s (%s): %s", kind,
                                names_deck ? json_text_at(problem, "deck") : "", names_deck ? " " : "",
                                json_integer_at(problem, "context"), json_text_at(problem, "name"),
                                json_text_at(problem, "tier"), json_text_at(problem, "detail"));
            terminal_put(stream, line);
            fputc('\n', stream);
        }
    }
}

static void print_misses(const Tally *tally)
{
    json_t *misses = misses_json(tally);
    g_autoptr(GString) text = g_string_new("The deck has no answer for");
    size_t index;
    const json_t *miss;
    json_array_foreach(misses, index, miss)
    {
        g_string_append_printf(text, "%s %s (%" JSON_INTEGER_FORMAT ")", index ? "," : "",
                               json_text_at(miss, "call"), json_integer_at(miss, "contexts"));
    }
    json_decref(misses);
    g_autofree char *remedy = jit_options_remedy(tally->deck_to_record);
    g_string_append(text, ".\n");
    if (remedy) {
        g_string_append_printf(text, "To record them: %s\n", remedy);
    }
    terminal_put_lines(stdout, text->str);
}

void tally_print(const Tally *tally, bool verified)
{
    tally_print_problems(tally, stdout);
    if (tally->verdicts[VERDICT_MISSING] > 0) {
        print_misses(tally);
    }
    if (tally->assumed > 0) {
        printf("Contexts compiled with a synthesized address: %" G_GUINT64_FORMAT ".\n", tally->assumed);
    }
    printf("%u context%s:", tally->chosen->contexts->len, tally->chosen->contexts->len == 1 ? "" : "s");
    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        printf("%s %" G_GUINT64_FORMAT " %s", verdict ? "," : "", tally->verdicts[verdict],
               verdict == VERDICT_TIMED_OUT ? "timed out" : verdict_names[verdict]);
    }
    if (verified) {
        printf("; %" G_GUINT64_FORMAT " mismatched", tally->mismatched);
    }
    puts(".");
}
