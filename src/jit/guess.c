#include "jit/guess.h"

#include "iface/codec.h"
#include "iface/profile.h"
#include "iface/visit.h"

void pool_start(Pool *pool)
{
    answers_clear(&pool->answers, 0);
}

bool pool_takes(const Entry *entry)
{
    // An odd scope stands for IL that the runtime has made for one compile, as for an UnsafeAccessor.
    const uint8_t *kinds = entry_kinds(entry);
    for (size_t i = 0; i < entry->word_count; i++) {
        if ((kinds[i] == WORD_SELF && i < entry->key_count) ||
            (kinds[i] == WORD_MODULE && entry->words[i] & 1)) {
            return false;
        }
    }
    return !entry->threw;
}

void pool_add_persistent_argument(WordMap *addresses, const Interface *interface, const Entry *entry)
{
    if (entry->call != interface->known.getArgType->id || !pool_takes(entry)) {
        return;
    }
    // The argument is the last address of the key.
    const uint8_t *kinds = entry_kinds(entry);
    for (size_t i = entry->key_count; i-- > 0;) {
        if (kinds[i] == WORD_ADDRESS && entry->words[i] != 0) {
            *word_map_slot(addresses, entry->words[i]) = 1;
            return;
        }
    }
}

void pool_add(Pool *pool, const Entry *entry)
{
    if (pool_takes(entry)) {
        answers_add(&pool->answers, answers_place(&pool->answers, entry_key(entry)), entry);
    }
}

// The indexes of the first and the last context of a segment for which an answer holds. It is stored as one
// word.
typedef union {
    struct {
        uint32_t first;
        uint32_t end; // 1 more than the last, so 0 for no context
    };
    uint64_t word;
} ContextSpan;

void pool_add_use(Pool *pool, const Entry *entry, uint32_t context_index)
{
    uint64_t *stored = word_map_slot(&pool->spans, (uintptr_t)entry);
    ContextSpan span = {.word = *stored};
    span.first = span.end ? span.first : context_index;
    span.end = context_index + 1;
    *stored = span.word;
}

// The runtime has a function called through a cell until its final code exists, and directly from then on. So
// an indirect address held before its first use too, and a direct one holds after its last.
static void extend_span(Pool *pool, const Interface *recorded, const Entry *entry)
{
    uint64_t *stored = word_map_slot(&pool->spans, (uintptr_t)entry);
    ContextSpan span = {.word = *stored};
    Value access_type = entry_value(recorded, entry, "accessType");
    bool is_indirect = access_type.form == VALUE_WORD ? access_type.word != 0
                                                      : entry_value(recorded, entry, "indirection").word != 0;
    if (is_indirect) {
        span.first = 0;
    } else if (span.end) {
        span.end = UINT32_MAX;
    }
    *stored = span.word;
}

// Whether a result of getRelocTypeHint says that the target is in the range that code can reach directly.
static bool is_in_preferred_range(const Interface *interface, const Entry *hint)
{
    for (size_t i = 0; i < interface->relocation_count; i++) {
        if (hint->word_count > 1 && interface->relocations[i].type == hint->words[1]) {
            return true;
        }
    }
    return false;
}

static const Entry *first_of(const Pool *pool)
{
    return pool && pool->answers.entries.count > 0 ? pool->answers.entries.items[0] : NULL;
}

static int compare_addresses(const void *left, const void *right)
{
    uint64_t first = (*(const Entry *const *)left)->words[0];
    uint64_t second = (*(const Entry *const *)right)->words[0];
    return (first > second) - (first < second);
}

static bool is_hint(const Entry *entry, uint32_t call)
{
    return entry->call == call && entry->key_count == 1 && !entry->threw;
}

void pool_finish(Pool *pool, const Interface *recorded)
{
    for (size_t i = 0; i < pool->answers.entries.count; i++) {
        const Entry *entry = pool->answers.entries.items[i];
        if (is_hint(entry, recorded->known.getRelocTypeHint->id)) {
            VECTOR_PUSH(&pool->hints, entry);
            pool->knows_preferred_range |= is_in_preferred_range(recorded, entry);
        } else if (pool->spans.count > 0) {
            extend_span(pool, recorded, entry);
        }
    }
    if (pool->hints.count > 0) {
        qsort((void *)pool->hints.items, pool->hints.count, sizeof *pool->hints.items, compare_addresses);
    }
}

void pool_free(Pool *pool)
{
    answers_free(&pool->answers);
    free((void *)pool->hints.items);
    word_map_free(&pool->spans);
}

const Entry *guess_from_pool(const Pool *pool, Key key)
{
    const Question *question = pool ? answers_find(&pool->answers, key) : NULL;
    return question && !question->chain ? question->first : NULL;
}

// Near the example, so that it is as far from the code. Real cells and stubs are 8-byte aligned, and this is
// not.
static uint64_t make_up_address(const Evidence *evidence, uint64_t example, uint32_t seed)
{
    uint64_t address = (example & ~(uint64_t)7) + 4 + 8 * (uint64_t)(seed % 0x10000);
    while (word_map_get(evidence->made_up, address)) {
        address += 8;
    }
    *word_map_slot(evidence->made_up, address) = 1;
    return address;
}

static Entry *copy_for(const Evidence *evidence, const Entry *example, const Draft *question)
{
    Entry *entry = arena_copy(evidence->arena, example, example->size);
    memcpy(entry->words, question->words, question->key_count * sizeof *entry->words);
    entry->turn = 0;
    return entry;
}

// An example that gives a handle besides its address would lend that handle a meaning.
static bool gives_only_addresses(const Entry *entry, const Draft *question)
{
    if (!entry || entry->call != question->call || entry->key_count != question->key_count || entry->threw) {
        return false;
    }
    const uint8_t *kinds = entry_kinds(entry);
    for (size_t i = 0; i < entry->word_count; i++) {
        bool is_handle = word_is_handle(kinds[i], entry->words[i]);
        if (i < entry->key_count ? kinds[i] != question->kinds[i] : is_handle && kinds[i] != WORD_ADDRESS) {
            return false;
        }
    }
    return true;
}

// Helpers of one family are numbered side by side, and are all called directly or all through a cell.
static const Entry *find_neighbour(const Pool *pool, const Draft *question)
{
    enum {
        FARTHEST = 4,
        MOST_KEY_WORDS = 4
    };
    uint64_t words[MOST_KEY_WORDS];
    if (question->key_count == 0 || question->key_count > MOST_KEY_WORDS ||
        question->kinds[0] != WORD_NUMBER) {
        return NULL;
    }
    memcpy(words, question->words, question->key_count * sizeof *words);
    for (uint64_t step = 1; step <= 2 * FARTHEST; step++) {
        words[0] = question->words[0] + unzigzag(step);
        const Question *found =
            answers_find(&pool->answers, key_of(question->call, words, question->key_count));
        if (found && gives_only_addresses(found->first, question)) {
            return found->first;
        }
    }
    return NULL;
}

// Of the pool's answers to `recorded_question`, prefers the one that holds for the context at hand.
static SynthesizedAnswer borrow_address(const Evidence *evidence, const Question *recorded_question,
                                        const Draft *question)
{
    const Pool *pool = evidence->pool;
    for (AnswerLink link = answers_first_link(&pool->answers, recorded_question); link.entry;
         link = answers_next_link(&pool->answers, link)) {
        ContextSpan span = {.word = word_map_get(&pool->spans, (uintptr_t)link.entry)};
        if (span.first <= evidence->context_index && evidence->context_index < span.end) {
            return (SynthesizedAnswer){.entry = copy_for(evidence, link.entry, question), .is_exact = true};
        }
    }
    return (SynthesizedAnswer){.entry = copy_for(evidence, recorded_question->first, question)};
}

SynthesizedAnswer guess_address(const Evidence *evidence, const Draft *question)
{
    Key key = draft_key(question);
    const Question *elsewhere = evidence->pool ? answers_find(&evidence->pool->answers, key) : NULL;
    if (elsewhere) {
        return borrow_address(evidence, elsewhere, question);
    }
    // The pool comes first, so that the address does not depend on what this compile has been given so far.
    const Entry *example = evidence->pool ? find_neighbour(evidence->pool, question) : NULL;
    example = example ? example : first_of(evidence->pool);
    for (size_t i = 0; i < evidence->answers->entries.count && !gives_only_addresses(example, question);
         i++) {
        example = evidence->answers->entries.items[i];
    }
    if (!example || !gives_only_addresses(example, question)) {
        return (SynthesizedAnswer){0};
    }
    Entry *entry = copy_for(evidence, example, question);
    size_t echo_count = 0;
    size_t address_count = 0;
    for (size_t i = entry->key_count; i < entry->word_count; i++) {
        if (word_is_handle(entry_kinds(entry)[i], entry->words[i])) {
            // A running program embeds a handle as itself.
            bool is_echo = entry->key_count > 0 && example->words[i] == example->words[0];
            entry->words[i] =
                is_echo ? entry->words[0] : make_up_address(evidence, example->words[i], key.hash);
            echo_count += is_echo;
            address_count++;
        }
    }
    return (SynthesizedAnswer){.entry = entry, .is_exact = echo_count > 0 && echo_count == address_count};
}

static const Entry *nearer(uint64_t address, const Entry *one, const Entry *other)
{
    return !one || zigzag(other->words[0] - address) < zigzag(one->words[0] - address) ? other : one;
}

// The recorded hints that are nearest to `address`.
typedef struct {
    uint64_t address;
    const Entry *below; // each may be NULL
    const Entry *above;
} HintNeighbors;

static void add_neighbor(HintNeighbors *neighbors, const Entry *hint)
{
    if (hint->words[0] <= neighbors->address) {
        neighbors->below = nearer(neighbors->address, neighbors->below, hint);
    }
    if (hint->words[0] >= neighbors->address) {
        neighbors->above = nearer(neighbors->address, neighbors->above, hint);
    }
}

// The preferred range is contiguous. So an address between two that are inside it is inside. One with no
// neighbor inside is outside, provided that the range is known to be elsewhere.
static bool is_hint_exact(const Evidence *evidence, const HintNeighbors *neighbors)
{
    bool is_below_inside = neighbors->below && is_in_preferred_range(evidence->interface, neighbors->below);
    bool is_above_inside = neighbors->above && is_in_preferred_range(evidence->interface, neighbors->above);
    if (is_below_inside || is_above_inside) {
        return is_below_inside && is_above_inside;
    }
    return evidence->pool && evidence->pool->knows_preferred_range;
}

SynthesizedAnswer guess_relocation_hint(const Evidence *evidence, const Draft *question)
{
    HintNeighbors neighbors = {.address = question->words[0]};
    // The latest ones are enough: a JIT that asks about one counter has just asked about its neighbour.
    enum {
        MOST_TRIED = 4096
    };
    EntryList own = answers_list(evidence->answers);
    for (size_t i = own.count > MOST_TRIED ? own.count - MOST_TRIED : 0; i < own.count; i++) {
        if (is_hint(own.entries[i], question->call)) {
            add_neighbor(&neighbors, own.entries[i]);
        }
    }
    size_t low = 0;
    for (size_t high = evidence->pool ? evidence->pool->hints.count : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        const Entry *hint = evidence->pool->hints.items[middle];
        add_neighbor(&neighbors, hint);
        if (hint->words[0] < neighbors.address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const Entry *nearest =
        neighbors.above ? nearer(neighbors.address, neighbors.below, neighbors.above) : neighbors.below;
    if (!nearest || question->key_count != 1) {
        return (SynthesizedAnswer){0};
    }
    return (SynthesizedAnswer){.entry = copy_for(evidence, nearest, question),
                               .is_exact = is_hint_exact(evidence, &neighbors)};
}

const Entry *guess_new_cells(const Evidence *evidence, const Entry *last, uint32_t turn)
{
    const uint8_t *kinds = entry_kinds(last);
    if (!entry_has_cell(last)) {
        return NULL;
    }
    Entry *entry = arena_copy(evidence->arena, last, last->size);
    entry->turn = turn;
    for (size_t i = entry->key_count; i < entry->word_count; i++) {
        if (kinds[i] == WORD_CELL) {
            entry->words[i] = make_up_address(evidence, entry->words[i], 0);
        }
    }
    return entry;
}

static uint64_t counters_address(const Entry *entry, uint32_t call)
{
    // The answer is the status, the number of items, their offsets and the buffer.
    if (!entry || entry->call != call || entry->word_count < entry->key_count + 4U ||
        entry->words[entry->key_count]) {
        return 0;
    }
    return entry->words[entry->word_count - 1] + entry->words[entry->key_count + 2];
}

bool guess_instrumentation(const Evidence *evidence, uint32_t call, Frame frame, uint32_t machine)
{
    // Where the recorded counters were, so that code which only counts in another way differs only in that.
    uint64_t address = 0;
    for (size_t i = 0; i < evidence->answers->entries.count && !address; i++) {
        address = counters_address(evidence->answers->entries.items[i], call);
    }
    if (!address) {
        address = counters_address(first_of(evidence->pool), call);
    }
    bool has_recorded_address = address != 0;
    if (!has_recorded_address) {
        address = machine_pointer_size(machine) == 4 ? 0x5ca1ab00 : 0x5ca1ab1e0000;
    }
    profile_lay_out(frame_pointer(frame[2]), (uint32_t)frame[3], address % 8, machine_pointer_size(machine));
    *(uint64_t *)frame_pointer(frame[4]) = address - address % 8;
    frame[0] = 0;
    return has_recorded_address;
}
