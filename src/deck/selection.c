#include "deck/selection.h"

#include "deck/method_pattern.h"
#include "deck/reader.h"

bool selection_is_partial(const Selection *selection)
{
    return selection->numbers || selection->ids || selection->patterns || selection->tiers;
}

size_t selection_count_in_segment(const Segment *segment, const ContextRef *contexts, size_t count)
{
    size_t taken = 1;
    while (taken < count && contexts[taken].deck == contexts->deck &&
           contexts[taken].number - segment->first < segment->count) {
        taken++;
    }
    return taken;
}

uint64_t selection_hash(const Selection *selection)
{
    uint64_t hash = hash_mix(selection->inverted, selection->tiers);
    for (uint32_t number = 0; selection->numbers && (number = number_set_next(selection->numbers, number));) {
        hash = hash_mix(hash, number);
    }
    char *const *lists[] = {selection->ids, selection->patterns};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (char *const *text = lists[i]; text && *text; text++) {
            hash = XXH3_64bits_withSeed(*text, strlen(*text), hash + i);
        }
    }
    return hash;
}

static bool has_id(char *const *ids, const ContextHead *head)
{
    char text[CONTEXT_ID_TEXT_SIZE];
    context_id_format(head->id, text);
    for (; *ids; ids++) {
        if (g_ascii_strncasecmp(text, *ids, strlen(*ids)) == 0) {
            return true;
        }
    }
    return false;
}

GPtrArray *method_patterns_new(char *const *texts)
{
    GPtrArray *patterns = g_ptr_array_new_with_free_func((GDestroyNotify)method_pattern_free);
    for (; texts && *texts; texts++) {
        g_ptr_array_add(patterns, method_pattern_new(*texts));
    }
    return patterns;
}

bool method_patterns_match(const GPtrArray *patterns, const char *name, const char *assembly)
{
    for (guint i = 0; i < patterns->len; i++) {
        if (method_pattern_matches(patterns->pdata[i], name, assembly)) {
            return true;
        }
    }
    return false;
}

// Fitted to replays, in units of about 40 ns; bench/shards.py measures the result. The recorded time would
// not do: it includes loading types.
static uint32_t estimate_cost(const ContextHead *head)
{
    bool is_optimised =
        head->tier == TIER_FULL_OPTS || (head->tier >= TIER_1 && head->tier <= TIER_0_FULL_OPTS);
    uint32_t code = MIN(head->code_bytes, 1U << 24);
    uint32_t il = MIN(head->il_bytes, 1U << 24);
    return is_optimised ? 600 + 12 * code + 30 * il : 250 + 5 * code / 2;
}

// A shard is one run of contexts, so that it reads few segments.
static void keep_shard(GArray *chosen, const GArray *costs, const Selection *selection)
{
    double total = 0;
    for (guint i = 0; i < costs->len; i++) {
        total += g_array_index(costs, uint32_t, i);
    }
    guint kept = 0;
    double before = 0;
    for (guint i = 0; i < costs->len; i++) {
        double cost = g_array_index(costs, uint32_t, i);
        bool is_inside =
            (unsigned)((before + cost / 2) / total * selection->shard_count) + 1 == selection->shard;
        if (is_inside != (selection->inverted && !selection_is_partial(selection))) {
            g_array_index(chosen, ContextRef, kept++) = g_array_index(chosen, ContextRef, i);
        }
        before += cost;
    }
    g_array_set_size(chosen, kept);
}

static bool check_numbers(const NumberSet *numbers, const GPtrArray *decks, Error *error)
{
    const Deck *largest = decks->pdata[0];
    for (guint i = 1; i < decks->len; i++) {
        const Deck *deck = decks->pdata[i];
        largest = deck->context_count > largest->context_count ? deck : largest;
    }
    uint32_t beyond = number_set_next(numbers, largest->context_count);
    return beyond == 0 ||
           FAIL(error, "there is no context %u: %s has %u", beyond, largest->path, largest->context_count);
}

GArray *selection_apply(const Selection *selection, const GPtrArray *decks, Error *error)
{
    if (selection->numbers && !check_numbers(selection->numbers, decks, error)) {
        return NULL;
    }
    g_autoptr(GPtrArray) patterns = method_patterns_new(selection->patterns);
    bool needs_heads = selection->ids || selection->patterns || selection->tiers || selection->shard_count;
    bool steps_by_number = selection->numbers && !selection->inverted;
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(ContextRef));
    g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    for (ContextRef ref = {0}; ref.deck < decks->len; ref = (ContextRef){ref.deck + 1, 0}) {
        const Deck *deck = decks->pdata[ref.deck];
        while ((ref.number =
                    steps_by_number ? number_set_next(selection->numbers, ref.number) : ref.number + 1) &&
               ref.number <= deck->context_count) {
            const ContextHead *head = needs_heads ? deck_read_head(reader, deck, ref.number, error) : NULL;
            if (needs_heads && !head) {
                return NULL;
            }
            bool meets =
                (!selection->numbers || number_set_contains(selection->numbers, ref.number)) &&
                (!head ||
                 ((!selection->tiers || selection->tiers >> head->tier & 1) &&
                  (!selection->ids || has_id(selection->ids, head)) &&
                  (patterns->len == 0 || method_patterns_match(patterns, head->name, head->assembly))));
            if (meets == (selection->inverted && selection_is_partial(selection))) {
                continue;
            }
            g_array_append_val(chosen, ref);
            if (head && selection->shard_count) {
                uint32_t cost = estimate_cost(head);
                g_array_append_val(costs, cost);
            }
        }
    }
    if (selection->shard_count) {
        keep_shard(chosen, costs, selection);
    }
    return g_steal_pointer(&chosen);
}
