#include "diff/compare/deck_compare.h"

#include "diff/compare/input_difference.h"

typedef struct {
    DeckComparison *comparison;
    bool shares_addresses; // the same address in both decks may stand for different things
    bool lacks_jit;
    DeckReader *readers[2];
    Symbols *symbols[2];
} Comparer;

const Session *deck_comparison_session(const DeckComparison *comparison, size_t deck,
                                       const MethodSummary *summary)
{
    const Deck *file = comparison->indexes[deck].decks->pdata[deck];
    return &file->sessions.items[deck_segment_of(file, summary->number)->session];
}

static const MethodSummary *get_partner(const DeckComparison *comparison, const MethodSummary *summary)
{
    return &comparison->indexes[OLD_DECK].summaries.items[summary->partner];
}

bool deck_comparison_is_upgrade(const DeckComparison *comparison, const MethodSummary *summary)
{
    return strcmp(deck_comparison_session(comparison, OLD_DECK, get_partner(comparison, summary))
                      ->interface->guid,
                  deck_comparison_session(comparison, NEW_DECK, summary)->interface->guid) != 0;
}

static size_t count_interfaces_without_identities(const Deck *deck)
{
    size_t count = 0;
    for (size_t i = 0; i < deck->interfaces.count; i++) {
        count += !deck->interfaces.items[i]->optional.methodSignature;
    }
    return count;
}

bool deck_lacks_identities(const Deck *deck)
{
    return count_interfaces_without_identities(deck) > 0;
}

static bool mixes_formats(const Deck *old, const Deck *new)
{
    size_t count = count_interfaces_without_identities(old) + count_interfaces_without_identities(new);
    return count > 0 && count < old->interfaces.count + new->interfaces.count;
}

// Without address space randomization, an address that the JIT has computed with may be the same number in
// both decks, though it came from different handles.
static bool have_common_region(const MethodIndex *old, const MethodIndex *new)
{
    const WordMap *regions = &old->handle_regions;
    for (size_t i = 0; new->handle_regions.count > 0 && i < regions->capacity; i++) {
        uint64_t region = regions->pairs[i].key;
        if (region && word_map_place(&new->handle_regions, region)->key == region) {
            return true;
        }
    }
    return false;
}

// Equal for two summaries whose recorded results prove their code equal, given equal generated names.
static uint64_t hash_recorded_result(const Comparer *comparer, const MethodSummary *summary)
{
    const uint64_t words[] = {summary->name, summary->identity, summary->recorded.code, summary->index_hash,
                              comparer->shares_addresses ? summary->id : 0};
    return XXH3_64bits(words, sizeof words) | 1;
}

// Selects all summaries of a name where the recorded results of the two decks do not match up.
static bool normalize_differing_methods(Comparer *comparer, Error *error)
{
    MethodIndex *indexes = comparer->comparison->indexes;
    WordMap balances = {0};
    WordMap deck_masks = {0}; // by name: a bit for each deck that has it, and IS_UNBALANCED
    enum {
        IN_BOTH_DECKS = 3,
        IS_UNBALANCED = 4,
    };
    for (size_t deck = OLD_DECK; deck <= NEW_DECK; deck++) {
        for (size_t i = 0; i < indexes[deck].summaries.count; i++) {
            *word_map_slot(&balances, hash_recorded_result(comparer, &indexes[deck].summaries.items[i])) +=
                deck == OLD_DECK ? 1 : UINT64_MAX;
        }
    }
    for (size_t deck = OLD_DECK; deck <= NEW_DECK; deck++) {
        for (size_t i = 0; i < indexes[deck].summaries.count; i++) {
            const MethodSummary *summary = &indexes[deck].summaries.items[i];
            bool is_unbalanced = word_map_get(&balances, hash_recorded_result(comparer, summary)) != 0;
            *word_map_slot(&deck_masks, summary->name) |= 1U << deck | (is_unbalanced ? IS_UNBALANCED : 0);
        }
    }
    bool ok = true;
    for (size_t deck = OLD_DECK; ok && deck <= NEW_DECK; deck++) {
        g_autoptr(GArray) selected = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        for (uint32_t i = 0; i < indexes[deck].summaries.count; i++) {
            const MethodSummary *summary = &indexes[deck].summaries.items[i];
            // Ahead of time, nothing depends on the process.
            if (word_map_get(&deck_masks, summary->name) == (IN_BOTH_DECKS | IS_UNBALANCED) &&
                summary->verdict == VERDICT_COMPILED && !summary->is_unfinished &&
                !deck_comparison_session(comparer->comparison, deck, summary)->ahead_of_time) {
                g_array_append_val(selected, i);
            }
        }
        ok = method_index_normalize(&indexes[deck], selected, error);
    }
    word_map_free(&balances);
    word_map_free(&deck_masks);
    if (!ok && error->status == STATUS_NO_JIT) {
        comparer->lacks_jit = true;
        for (size_t i = 0; i < indexes[OLD_DECK].summaries.count; i++) {
            indexes[OLD_DECK].summaries.items[i].normalized = 0;
        }
    }
    return ok || comparer->lacks_jit;
}

static uint32_t compare_digests(const DeckComparison *comparison, const MethodSummary *summary,
                                const ResultDigest *old, const ResultDigest *new)
{
    uint32_t parts = get_differing_parts(old, new);
    if (parts && deck_comparison_is_upgrade(comparison, summary)) {
        parts &= PORTABLE_PARTS;
    }
    if (!(parts & PORTABLE_PARTS) && !references_correspond(&comparison->pairing, old, new)) {
        parts |= 1U << PART_CODE;
    }
    return parts;
}

static bool load_pair(Comparer *comparer, const MethodSummary *old, const MethodSummary *new, Error *error)
{
    const MethodSummary *summaries[] = {old, new};
    for (size_t deck = OLD_DECK; deck <= NEW_DECK; deck++) {
        const Context *context =
            deck_read_context(comparer->readers[deck], comparer->comparison->indexes[deck].decks->pdata[deck],
                              summaries[deck]->number, false, error);
        if (!context) {
            return false;
        }
        symbols_load(comparer->symbols[deck], context, ADDRESSES_RECORDED);
    }
    return true;
}

// An edit of a static constructor explains another value in its class's fields.
static bool has_changed_static_constructor(DeckComparison *comparison, const GArray *classes)
{
    const MethodIndex *index = &comparison->indexes[NEW_DECK];
    for (guint i = 0; i < classes->len; i++) {
        uint64_t position = word_map_get(&index->static_constructors, g_array_index(classes, uint64_t, i));
        comparison->lacks_static_constructor |= !position;
        const PairResult *result = position ? &comparison->results[position - 1] : NULL;
        if (result && result->parts && !result->undecided_cause) {
            return true;
        }
    }
    return false;
}

// For a pair whose results differ. `is_exact` says that nondeterminism cannot be why.
static bool find_undecided_cause(Comparer *comparer, const MethodSummary *new, bool is_exact,
                                 PairResult *result, Error *error)
{
    DeckComparison *comparison = comparer->comparison;
    // Between versions every answer may differ, so none can be blamed.
    bool is_upgrade = deck_comparison_is_upgrade(comparison, new);
    g_auto(InputDifference) difference = {0};
    if (!is_upgrade && !deck_comparison_session(comparison, NEW_DECK, new)->ahead_of_time) {
        if (!load_pair(comparer, get_partner(comparison, new), new, error)) {
            return false;
        }
        difference = find_input_difference(comparer->symbols[OLD_DECK], comparer->symbols[NEW_DECK]);
        if (difference.in_program || has_changed_static_constructor(comparison, difference.value_owners)) {
            return true;
        }
    }
    if (difference.state) {
        g_autofree char *cause = g_strconcat("process state differs: ", difference.state, NULL);
        result->undecided_cause = g_string_chunk_insert_const(comparison->causes, cause);
    } else if (!is_exact) {
        result->undecided_cause =
            comparer->lacks_jit
                ? "it may differ only in addresses or hash seeds, and a deck's JIT is not installed"
                : "it may differ only in addresses or hash seeds, and did not replay with equal ones";
    }
    return true;
}

// Compares a pair's digests. Sets *is_exact unless nondeterminism may be why they differ.
static PairResult compare_pair(const Comparer *comparer, const MethodSummary *new, bool *is_exact)
{
    const DeckComparison *comparison = comparer->comparison;
    const MethodSummary *old = get_partner(comparison, new);
    const Session *old_session = deck_comparison_session(comparison, OLD_DECK, old);
    const Session *new_session = deck_comparison_session(comparison, NEW_DECK, new);
    const ResultDigest *digests[] = {&old->recorded, &new->recorded};
    PairResult result = {.parts = compare_digests(comparison, new, digests[OLD_DECK], digests[NEW_DECK])};
    bool has_equal_indexes = old->index_hash == new->index_hash;
    bool is_proven_equal =
        !result.parts && has_equal_indexes && (!comparer->shares_addresses || old->id == new->id);
    *is_exact = true;
    if (!is_proven_equal && old->normalized && new->normalized) {
        digests[OLD_DECK] = get_best_digest(&comparison->indexes[OLD_DECK], old);
        digests[NEW_DECK] = get_best_digest(&comparison->indexes[NEW_DECK], new);
        bool had_differing_parts = result.parts != 0;
        result.parts = compare_digests(comparison, new, digests[OLD_DECK], digests[NEW_DECK]);
        result.is_equal_normalized = had_differing_parts && !result.parts;
    } else if (!new_session->ahead_of_time) {
        // An address changes bytes. Only the answers that shape the code change its size.
        bool has_equal_shape = old->shape_hash == new->shape_hash &&has_equal_indexes;
        *is_exact = (result.parts && old->recorded.code == new->recorded.code &&has_equal_indexes) ||
                    (has_equal_shape && old->code_bytes != new->code_bytes);
        result.parts |= has_equal_indexes ? 0 : 1U << PART_CODE;
    }
    bool is_one_compile = old_session->process == new_session->process && old->id == new->id;
    if (!result.parts && !is_one_compile &&
        (digests[OLD_DECK]->has_unknown || digests[NEW_DECK]->has_unknown)) {
        result.undecided_cause = "it refers to an address that the deck does not identify";
    }
    return result;
}

static bool decide_pair(Comparer *comparer, size_t position, Error *error)
{
    DeckComparison *comparison = comparer->comparison;
    const MethodSummary *new = &comparison->indexes[NEW_DECK].summaries.items[position];
    if (new->partner == NO_PARTNER || new->verdict != VERDICT_COMPILED ||
        get_partner(comparison, new)->verdict != VERDICT_COMPILED) {
        return true;
    }
    if (new->is_unfinished || get_partner(comparison, new)->is_unfinished) {
        comparison->results[position].undecided_cause = "a compile of it did not finish when it was recorded";
        return true;
    }
    bool is_exact;
    PairResult result = compare_pair(comparer, new, &is_exact);
    if (result.parts && !find_undecided_cause(comparer, new, is_exact, &result, error)) {
        return false;
    }
    comparison->results[position] = result;
    return true;
}

// Static constructors come first, since their results count for the methods that read their fields.
static bool decide_pairs(Comparer *comparer, Error *error)
{
    const MethodIndex *index = &comparer->comparison->indexes[NEW_DECK];
    g_autofree bool *is_constructor = g_new0(bool, index->summaries.count + 1);
    for (size_t i = 0; i < index->static_constructors.capacity; i++) {
        is_constructor[index->static_constructors.pairs[i].value] = true;
    }
    for (int decides_constructors = 1; decides_constructors >= 0; decides_constructors--) {
        for (size_t i = 0; i < index->summaries.count; i++) {
            if (is_constructor[i + 1] == decides_constructors && !decide_pair(comparer, i, error)) {
                return false;
            }
        }
    }
    return true;
}

bool deck_compare(DeckComparison *comparison, const GPtrArray *decks, const GArray *contexts,
                  const Crew *crew, Error *error)
{
    bool is_format_1_subset = mixes_formats(decks->pdata[OLD_DECK], decks->pdata[NEW_DECK]);
    for (uint32_t deck = OLD_DECK; deck <= NEW_DECK; deck++) {
        comparison->indexes[deck] = (MethodIndex){
            .decks = decks, .deck = deck, .is_format_1_subset = is_format_1_subset, .crew = crew};
        if (!method_index_build(&comparison->indexes[deck], contexts, error)) {
            return false;
        }
    }
    g_autoptr(DeckReader) old_reader = deck_reader_new();
    g_autoptr(DeckReader) new_reader = deck_reader_new();
    g_autoptr(Symbols) old_symbols = symbols_new(is_format_1_subset);
    g_autoptr(Symbols) new_symbols = symbols_new(is_format_1_subset);
    Comparer comparer = {.comparison = comparison,
                         .shares_addresses = have_common_region(&comparison->indexes[OLD_DECK],
                                                                &comparison->indexes[NEW_DECK]),
                         .readers = {old_reader, new_reader},
                         .symbols = {old_symbols, new_symbols}};
    if (!normalize_differing_methods(&comparer, error)) {
        return false;
    }
    comparison->pairing.indexes = comparison->indexes;
    pair_methods(&comparison->pairing);
    comparison->results = g_new0(PairResult, comparison->indexes[NEW_DECK].summaries.count);
    comparison->causes = g_string_chunk_new(1 << 12);
    return decide_pairs(&comparer, error);
}

void deck_comparison_free(DeckComparison *comparison)
{
    method_index_free(&comparison->indexes[OLD_DECK]);
    method_index_free(&comparison->indexes[NEW_DECK]);
    pairing_free(&comparison->pairing);
    g_free(comparison->results);
    g_clear_pointer(&comparison->causes, g_string_chunk_free);
    *comparison = (DeckComparison){0};
}
