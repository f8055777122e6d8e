#include "diff/compare/pairing.h"

// What a pair must share besides its name, its tier and its generated names that are bound.
typedef enum {
    SAME_IDENTITY = 1,
    SAME_CODE = 2,
    SAME_PARTS = 4,
    SAME_IL_SIZE = 8,
    SAME_GENERATED_NAMES = 16,
    ALL_NAMES_BOUND = 32,
    NO_OTHER_CANDIDATE = 64,
} MatchCriteria;

typedef VECTOR(uint32_t) IndexList;

typedef struct {
    Pairing *pairing;
    IndexList unpaired[2];
    IndexList changed; // the new summaries of pairs whose code differs, and whose references are yet to bind
} Matcher;

static const GeneratedName *get_names(const Pairing *pairing, size_t deck, NameRange range)
{
    return range.count ? pairing->indexes[deck].generated_names.items + range.first : NULL;
}

static bool can_bind(const Pairing *pairing, uint64_t old, uint64_t new)
{
    uint64_t bound = word_map_get(&pairing->bindings[OLD_DECK], old);
    return bound ? bound == new : !word_map_get(&pairing->bindings[NEW_DECK], new);
}

static void bind_name(Pairing *pairing, uint64_t old, uint64_t new)
{
    if (can_bind(pairing, old, new)) {
        *word_map_slot(&pairing->bindings[OLD_DECK], old) = new;
        *word_map_slot(&pairing->bindings[NEW_DECK], new) = old;
    }
}

static void bind_in_order(Pairing *pairing, NameRange old_range, NameRange new_range)
{
    const GeneratedName *old = get_names(pairing, OLD_DECK, old_range);
    const GeneratedName *new = get_names(pairing, NEW_DECK, new_range);
    for (size_t i = 0; i < MIN(old_range.count, new_range.count); i++) {
        bind_name(pairing, old[i].key, new[i].key);
    }
}

static bool names_correspond(const Pairing *pairing, NameRange old_range, NameRange new_range,
                             bool allows_unbound)
{
    const GeneratedName *old = get_names(pairing, OLD_DECK, old_range);
    const GeneratedName *new = get_names(pairing, NEW_DECK, new_range);
    for (size_t i = 0; i < MIN(old_range.count, new_range.count); i++) {
        bool is_bound = word_map_get(&pairing->bindings[OLD_DECK], old[i].key) == new[i].key;
        if (!is_bound && !(allows_unbound && can_bind(pairing, old[i].key, new[i].key))) {
            return false;
        }
    }
    return old_range.count == new_range.count;
}

bool references_correspond(const Pairing *pairing, const ResultDigest *old, const ResultDigest *new)
{
    return names_correspond(pairing, old->references, new->references, false);
}

// Returns 0 for a summary that the criteria leave out.
static uint64_t make_key(const Pairing *pairing, size_t deck, const MethodSummary *summary, unsigned criteria)
{
    const ResultDigest *digest = get_best_digest(&pairing->indexes[deck], summary);
    const uint64_t words[] = {
        summary->name,
        criteria & SAME_IDENTITY ? summary->identity : 0,
        criteria & SAME_CODE ? digest->code : 0,
        criteria & SAME_PARTS ? XXH3_64bits(digest->parts, sizeof digest->parts) : 0,
        criteria & SAME_IL_SIZE ? summary->il_bytes : 0,
    };
    uint64_t key = XXH3_64bits(words, sizeof words);
    const GeneratedName *names = get_names(pairing, deck, summary->own_names);
    for (size_t i = 0; i < summary->own_names.count; i++) {
        uint64_t bound = word_map_get(&pairing->bindings[deck], names[i].key);
        if (bound) {
            key = hash_mix(key, deck == OLD_DECK ? bound : names[i].key);
        } else if (criteria & ALL_NAMES_BOUND) {
            return 0;
        } else {
            key = hash_mix(key, criteria & SAME_GENERATED_NAMES ? ~names[i].key : 1);
        }
    }
    return key | 1;
}

static void make_pair(Matcher *matcher, uint32_t old_index, uint32_t new_index)
{
    Pairing *pairing = matcher->pairing;
    MethodSummary *old = &pairing->indexes[OLD_DECK].summaries.items[old_index];
    MethodSummary *new = &pairing->indexes[NEW_DECK].summaries.items[new_index];
    old->partner = (int32_t)new_index;
    new->partner = (int32_t)old_index;
    bind_in_order(pairing, old->own_names, new->own_names);
    const ResultDigest *old_digest = get_best_digest(&pairing->indexes[OLD_DECK], old);
    const ResultDigest *new_digest = get_best_digest(&pairing->indexes[NEW_DECK], new);
    if (old_digest->code == new_digest->code) {
        bind_in_order(pairing, old_digest->references, new_digest->references);
    } else if (old->recorded.code == new->recorded.code) {
        bind_in_order(pairing, old->recorded.references, new->recorded.references);
    } else {
        VECTOR_PUSH(&matcher->changed, new_index);
    }
}

static void drop_paired(Matcher *matcher)
{
    for (size_t deck = OLD_DECK; deck <= NEW_DECK; deck++) {
        IndexList *list = &matcher->unpaired[deck];
        size_t count = 0;
        for (size_t i = 0; i < list->count; i++) {
            list->items[count] = list->items[i];
            count += matcher->pairing->indexes[deck].summaries.items[list->items[i]].partner == NO_PARTNER;
        }
        list->count = count;
    }
}

// Summaries that meet the criteria pair up in the order of their compiles. Returns whether any did.
static bool pair_alike(Matcher *matcher, unsigned criteria)
{
    const Pairing *pairing = matcher->pairing;
    const IndexList *old_list = &matcher->unpaired[OLD_DECK];
    const IndexList *new_list = &matcher->unpaired[NEW_DECK];
    MethodSummary *old = pairing->indexes[OLD_DECK].summaries.items;
    const MethodSummary *new = pairing->indexes[NEW_DECK].summaries.items;
    WordMap first = {0}; // from a key to 1 + an index of old_list
    WordMap new_counts = {0};
    g_autofree uint32_t *next = g_new(uint32_t, old_list->count);
    g_autofree uint64_t *new_keys = g_new(uint64_t, new_list->count);
    for (size_t i = old_list->count; i-- > 0;) {
        uint64_t key = make_key(pairing, OLD_DECK, &old[old_list->items[i]], criteria);
        if (key) {
            uint64_t *head = word_map_slot(&first, key);
            next[i] = (uint32_t)*head;
            *head = i + 1;
        }
    }
    for (size_t i = 0; i < new_list->count; i++) {
        new_keys[i] = make_key(pairing, NEW_DECK, &new[new_list->items[i]], criteria);
        if (new_keys[i] && (criteria & NO_OTHER_CANDIDATE)) {
            ++*word_map_slot(&new_counts, new_keys[i]);
        }
    }
    size_t unpaired_count = new_list->count;
    for (size_t i = 0; i < new_list->count; i++) {
        uint64_t head = new_keys[i] ? word_map_get(&first, new_keys[i]) : 0;
        if (!head) {
            continue;
        }
        uint32_t following = next[head - 1];
        MethodSummary *candidate = &old[old_list->items[head - 1]];
        bool is_ambiguous = following || word_map_get(&new_counts, new_keys[i]) > 1;
        if (((criteria & NO_OTHER_CANDIDATE) && is_ambiguous) ||
            !names_correspond(pairing, candidate->own_names, new[new_list->items[i]].own_names, true)) {
            continue;
        }
        make_pair(matcher, old_list->items[head - 1], new_list->items[i]);
        *word_map_slot(&first, new_keys[i]) = following;
        if (following && !(criteria & SAME_CODE)) {
            candidate->had_choice = old[old_list->items[following - 1]].had_choice = true;
        }
    }
    word_map_free(&first);
    word_map_free(&new_counts);
    drop_paired(matcher);
    return new_list->count < unpaired_count;
}

// Pairs the methods whose generated names are all bound, which binds the names that they refer to in turn.
static void pair_bound_methods(Matcher *matcher)
{
    static const unsigned rounds[] = {
        SAME_IDENTITY | SAME_CODE | SAME_PARTS,
        SAME_IDENTITY | SAME_CODE,
        SAME_IDENTITY | SAME_IL_SIZE,
        SAME_IDENTITY,
        SAME_CODE,
        0,
    };
    size_t binding_count;
    do {
        binding_count = matcher->pairing->bindings[OLD_DECK].count;
        for (size_t i = 0; i < COUNT_OF(rounds); i++) {
            pair_alike(matcher, rounds[i] | ALL_NAMES_BOUND);
        }
    } while (matcher->pairing->bindings[OLD_DECK].count > binding_count);
}

static int compare_stems(const void *left, const void *right)
{
    uint64_t one = ((const GeneratedName *)left)->stem_hash;
    uint64_t other = ((const GeneratedName *)right)->stem_hash;
    return (one > other) - (one < other);
}

// Returns the distinct unbound names that a summary refers to, by stem and then in order.
static GArray *list_unbound_references(const Pairing *pairing, size_t deck, const MethodSummary *summary)
{
    NameRange range = get_best_digest(&pairing->indexes[deck], summary)->references;
    const GeneratedName *names = get_names(pairing, deck, range);
    GArray *unbound = g_array_new(FALSE, FALSE, sizeof(GeneratedName));
    WordMap seen = {0};
    for (size_t i = 0; i < range.count; i++) {
        if (!word_map_get(&pairing->bindings[deck], names[i].key) &&
            (*word_map_slot(&seen, names[i].key))++ == 0) {
            g_array_append_val(unbound, names[i]);
        }
    }
    word_map_free(&seen);
    g_array_sort(unbound, compare_stems); // stable
    return unbound;
}

static size_t count_same_stem(const GArray *names, size_t first)
{
    size_t end = first;
    while (end < names->len && compare_stems(&g_array_index(names, GeneratedName, first),
                                             &g_array_index(names, GeneratedName, end)) == 0) {
        end++;
    }
    return end - first;
}

// Where both sides of a changed pair refer to equally many unbound names of one stem, binds them in order.
static void bind_through_changed_pair(Pairing *pairing, const MethodSummary *summary)
{
    g_autoptr(GArray) old = list_unbound_references(
        pairing, OLD_DECK, &pairing->indexes[OLD_DECK].summaries.items[summary->partner]);
    g_autoptr(GArray) new = list_unbound_references(pairing, NEW_DECK, summary);
    for (size_t i = 0, j = 0; i < old->len && j < new->len;) {
        const GeneratedName *old_names = &g_array_index(old, GeneratedName, i);
        const GeneratedName *new_names = &g_array_index(new, GeneratedName, j);
        int order = compare_stems(old_names, new_names);
        size_t old_count = order <= 0 ? count_same_stem(old, i) : 0;
        size_t new_count = order >= 0 ? count_same_stem(new, j) : 0;
        for (size_t k = 0; old_count == new_count && k < old_count; k++) {
            bind_name(pairing, old_names[k].key, new_names[k].key);
        }
        i += old_count;
        j += new_count;
    }
}

static void pair_through_references(Matcher *matcher)
{
    Pairing *pairing = matcher->pairing;
    pair_bound_methods(matcher);
    while (matcher->changed.count > 0) {
        for (size_t i = 0; i < matcher->changed.count; i++) {
            bind_through_changed_pair(pairing,
                                      &pairing->indexes[NEW_DECK].summaries.items[matcher->changed.items[i]]);
        }
        matcher->changed.count = 0;
        pair_bound_methods(matcher);
    }
}

void pair_methods(Pairing *pairing)
{
    // For generated names that no paired code refers to, from the strongest evidence to none.
    static const unsigned rounds[] = {
        SAME_IDENTITY | SAME_CODE | NO_OTHER_CANDIDATE,
        SAME_IDENTITY | NO_OTHER_CANDIDATE,
        SAME_IDENTITY | SAME_CODE | SAME_GENERATED_NAMES,
        SAME_IDENTITY | SAME_CODE,
        SAME_IDENTITY | SAME_GENERATED_NAMES,
        SAME_IDENTITY,
        0,
    };
    Matcher matcher = {.pairing = pairing};
    for (size_t deck = OLD_DECK; deck <= NEW_DECK; deck++) {
        for (uint32_t i = 0; i < pairing->indexes[deck].summaries.count; i++) {
            VECTOR_PUSH(&matcher.unpaired[deck], i);
        }
    }
    pair_through_references(&matcher);
    for (size_t i = 0; i < COUNT_OF(rounds); i++) {
        while (pair_alike(&matcher, rounds[i])) {
            pair_through_references(&matcher);
        }
    }
    free(matcher.unpaired[OLD_DECK].items);
    free(matcher.unpaired[NEW_DECK].items);
    free(matcher.changed.items);
}

void pairing_free(Pairing *pairing)
{
    word_map_free(&pairing->bindings[OLD_DECK]);
    word_map_free(&pairing->bindings[NEW_DECK]);
}
