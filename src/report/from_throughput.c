#include "report/from_throughput.h"

#include "diff/throughput/callgrind_profile.h"
#include "os/json_text.h"
#include "report/csv.h"

#include <math.h>

enum {
    FEWEST_FOR_MARGIN = 30 // contexts
};

static const double deviations_for_95_percent = 1.96;

// A count on each side.
typedef struct {
    const void *subject;
    uint64_t counts[SIDE_COUNT];
} Pair;

static const Measurement *measurement_at(const ThroughputView *view, guint index)
{
    return &g_array_index(view->throughput->measurements, Measurement, index);
}

static const Deck *deck_of(const ThroughputView *view, const Measurement *measurement)
{
    return side_decks(view->request->sides[SIDE_BASE])->pdata[measurement->context.deck];
}

static const ContextHead *head_of(const ThroughputView *view, DeckReader *reader,
                                  const Measurement *measurement, Error *error)
{
    return deck_read_head(reader, deck_of(view, measurement), measurement->context.number, error);
}

// Takes `about` over, and adds the counts to it.
static json_t *with_counts(json_t *about, const uint64_t counts[SIDE_COUNT])
{
    double base = (double)counts[SIDE_BASE];
    json_t *percent = base > 0 ? json_real(((double)counts[SIDE_DIFF] - base) / base * 100) : json_null();
    json_object_update_new(about, json_pack("{s:I, s:I, s:o}", "base", (json_int_t)counts[SIDE_BASE], "diff",
                                            (json_int_t)counts[SIDE_DIFF], "percent", percent));
    return about;
}

static int64_t growth_of(const Pair *pair)
{
    return (int64_t)(pair->counts[SIDE_DIFF] - pair->counts[SIDE_BASE]);
}

static int most_grown_first(const void *left, const void *right)
{
    return (growth_of(left) < growth_of(right)) - (growth_of(left) > growth_of(right));
}

// Leaves the `top` that grew most, then the `top` that shrank most. Equals keep their order.
static void keep_extremes(GArray *pairs, size_t top)
{
    g_array_sort(pairs, most_grown_first);
    guint kept = 0;
    for (guint i = 0; i < pairs->len; i++) {
        Pair pair = g_array_index(pairs, Pair, i);
        if (growth_of(&pair) > 0 ? i < top : growth_of(&pair) < 0 && pairs->len - i <= top) {
            g_array_index(pairs, Pair, kept++) = pair;
        }
    }
    g_array_set_size(pairs, kept);
}

static bool add_tiers(json_t *tiers, const ThroughputView *view, DeckReader *reader, Error *error)
{
    uint64_t work[TIER_COUNT][SIDE_COUNT] = {0};
    json_int_t counts[TIER_COUNT] = {0};
    for (guint i = 0; i < view->throughput->measurements->len; i++) {
        const Measurement *measurement = measurement_at(view, i);
        const ContextHead *head = head_of(view, reader, measurement, error);
        if (!head) {
            return false;
        }
        counts[head->tier]++;
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            work[head->tier][side] += measurement->work[side];
        }
    }
    for (size_t tier = 0; tier < TIER_COUNT; tier++) {
        if (counts[tier] > 0) {
            json_t *about = json_pack("{s:s, s:I}", "tier", tier_names[tier], "compared", counts[tier]);
            json_array_append_new(tiers, with_counts(about, work[tier]));
        }
    }
    return true;
}

static bool add_methods(json_t *methods, const ThroughputView *view, DeckReader *reader, Error *error)
{
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint i = 0; i < view->throughput->measurements->len; i++) {
        const Measurement *measurement = measurement_at(view, i);
        Pair pair = {measurement, {measurement->work[SIDE_BASE], measurement->work[SIDE_DIFF]}};
        g_array_append_val(pairs, pair);
    }
    keep_extremes(pairs, view->top);
    for (guint i = 0; i < pairs->len; i++) {
        const Measurement *measurement = g_array_index(pairs, Pair, i).subject;
        const ContextHead *head = head_of(view, reader, measurement, error);
        if (!head) {
            return false;
        }
        json_t *about = json_pack("{s:o, s:s, s:o, s:I}", "name", json_text(head->name), "tier",
                                  tier_names[head->tier], "deck", json_text(deck_of(view, measurement)->path),
                                  "context", (json_int_t)measurement->context.number);
        json_array_append_new(methods, with_counts(about, measurement->work));
    }
    return true;
}

static uint64_t count_of(GHashTable *functions, const char *name)
{
    const uint64_t *count = g_hash_table_lookup(functions, name);
    return count ? *count : 0;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const Pair *)left)->subject, ((const Pair *)right)->subject);
}

// In order of name. `base` may be NULL.
static GArray *pair_functions(GHashTable *base, GHashTable *diff)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    GHashTable *const tables[SIDE_COUNT] = {base, diff};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        g_autoptr(GList) names = tables[side] ? g_hash_table_get_keys(tables[side]) : NULL;
        for (const GList *name = names; name; name = name->next) {
            Pair pair = {name->data, {base ? count_of(base, name->data) : 0, count_of(diff, name->data)}};
            if (side == SIDE_BASE || !base || !g_hash_table_contains(base, name->data)) {
                g_array_append_val(pairs, pair);
            }
        }
    }
    g_array_sort(pairs, by_name);
    return pairs;
}

// Null unless most of each side's work is in functions with symbols.
static json_t *functions_json(const ThroughputView *view, const uint64_t work[SIDE_COUNT])
{
    GHashTable *const *functions = view->throughput->functions;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        if (g_hash_table_size(functions[side]) == 0 ||
            count_of(functions[side], UNNAMED_FUNCTION) > work[side] / 2) {
            return json_null();
        }
    }
    g_autoptr(GArray) pairs = pair_functions(functions[SIDE_BASE], functions[SIDE_DIFF]);
    keep_extremes(pairs, view->top);
    json_t *list = json_array();
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        json_array_append_new(
            list, with_counts(json_pack("{s:o}", "name", json_text(pair->subject)), pair->counts));
    }
    return list;
}

// The sampling error of the percentage, as for any ratio of two sums over a simple random sample.
static json_t *margin_json(const ThroughputView *view, const uint64_t work[SIDE_COUNT])
{
    double count = view->throughput->measurements->len;
    double unsampled = 1 - view->request->contexts->len / (double)view->selected;
    if (unsampled <= 0 || count < FEWEST_FOR_MARGIN || work[SIDE_BASE] == 0) {
        return json_null();
    }
    double ratio = (double)work[SIDE_DIFF] / (double)work[SIDE_BASE];
    double squares = 0;
    for (guint i = 0; i < view->throughput->measurements->len; i++) {
        const uint64_t *one = measurement_at(view, i)->work;
        squares += pow((double)one[SIDE_DIFF] - ratio * (double)one[SIDE_BASE], 2);
    }
    double deviation = sqrt(unsampled * squares * count / (count - 1)) / (double)work[SIDE_BASE];
    return json_real(deviations_for_95_percent * deviation * 100);
}

json_t *throughput_json(const ThroughputView *view, Error *error)
{
    const ThroughputRequest *request = view->request;
    const GArray *measurements = view->throughput->measurements;
    uint64_t work[SIDE_COUNT] = {0};
    uint64_t arena_total[SIDE_COUNT] = {0};
    uint64_t arena_peak[SIDE_COUNT] = {0};
    for (guint i = 0; i < measurements->len; i++) {
        const Measurement *measurement = measurement_at(view, i);
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            work[side] += measurement->work[side];
            arena_total[side] += measurement->arena_bytes[side];
            arena_peak[side] = MAX(arena_peak[side], measurement->arena_bytes[side]);
        }
    }
    json_auto_t *tiers = json_array();
    json_auto_t *methods = json_array();
    g_autoptr(DeckReader) reader = deck_reader_new();
    if (!add_tiers(tiers, view, reader, error) || !add_methods(methods, view, reader, error)) {
        return NULL;
    }
    json_t *document = with_counts(json_object(), work);
    bool is_sample = request->contexts->len < view->selected;
    json_object_update_new(document,
                           json_pack("{s:s, s:s, s:o, s:o, s:I, s:o, s:o, s:I}", "unit",
                                     request->counter == COUNTER_CPU_TIME ? "nanoseconds" : "instructions",
                                     "counter", counter_names[request->counter], "base_label",
                                     json_text(side_label(request->sides[SIDE_BASE])), "diff_label",
                                     json_text(side_label(request->sides[SIDE_DIFF])), "selected",
                                     (json_int_t)view->selected, "seed",
                                     is_sample ? json_integer(view->seed) : json_null(), "margin",
                                     margin_json(view, work), "compared", (json_int_t)measurements->len));
    json_object_update_new(document, json_pack("{s:o, s:o, s:O, s:O, s:o}", "arena_peak",
                                               with_counts(json_object(), arena_peak), "arena_total",
                                               with_counts(json_object(), arena_total), "tiers", tiers,
                                               "methods", methods, "functions", functions_json(view, work)));
    return document;
}

bool throughput_write_csv(const ThroughputView *view, FILE *stream, Error *error)
{
    g_autoptr(DeckReader) reader = deck_reader_new();
    fputs("context,deck,name,tier,base,diff,base_arena_bytes,diff_arena_bytes\n", stream);
    for (guint i = 0; i < view->throughput->measurements->len; i++) {
        const Measurement *measurement = measurement_at(view, i);
        const ContextHead *head = head_of(view, reader, measurement, error);
        if (!head) {
            return false;
        }
        fprintf(stream, "%u", measurement->context.number);
        const char *texts[] = {deck_of(view, measurement)->path, head->name, tier_names[head->tier]};
        for (size_t j = 0; j < COUNT_OF(texts); j++) {
            fputc(',', stream);
            csv_put_text(stream, texts[j]);
        }
        const uint64_t numbers[] = {measurement->work[SIDE_BASE], measurement->work[SIDE_DIFF],
                                    measurement->arena_bytes[SIDE_BASE], measurement->arena_bytes[SIDE_DIFF]};
        for (size_t j = 0; j < COUNT_OF(numbers); j++) {
            fprintf(stream, ",%" G_GUINT64_FORMAT, numbers[j]);
        }
        fputc('\n', stream);
    }
    return true;
}

void throughput_write_trace(const Throughput *throughput, size_t side, FILE *stream)
{
    g_autoptr(GArray) pairs = pair_functions(NULL, throughput->functions[side]);
    g_array_sort(pairs, most_grown_first);
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        fprintf(stream, "%" G_GUINT64_FORMAT " : %s\n", pair->counts[SIDE_DIFF], (const char *)pair->subject);
    }
}
