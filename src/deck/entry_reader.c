#include "deck/entry_reader.h"

#include "deck/entry_order.h"
#include "deck/word_reader.h"

enum {
    MOST_READ_AHEAD = 256
};

// A reference to an entry that has not been made yet.
typedef struct {
    uint32_t index; // in the history
    uint32_t number;
    uint32_t template; // `number` itself where an earlier reference in the list makes it
    uint16_t call;
    uint8_t reference;
} Unmade;

typedef struct {
    const EntryList *lists; // asked, the variants', then the own namings
    size_t own_naming_count;
} ContextLists;

struct EntryReader {
    ColumnReader columns;
    const Session *session;
    const ContextHead *heads;
    size_t context_count;
    size_t given_count; // of contexts, from any segment, up to MOST_READ_AHEAD
    Arena arena;
    bool failed;

    EntryOrder order;
    VECTOR(const Entry *) entries; // by number
    VECTOR(uint16_t) calls;        // the same
    uint32_t latest[ENTRY_MAX_CALLS];
    WordReader words;
    VECTOR(ContextLists) contexts; // then one more, whose own namings are the shared ones
    WordMap shared_namings;
    WordMap own_namings;
    Pool *pools[ENTRY_MAX_CALLS]; // NULL until one is asked for

    // The context at hand.
    VECTOR(Unmade) unmade;
    VECTOR(const Entry *) history;
    VECTOR(EntryList) lists;
};

EntryReader *entry_reader_new(void)
{
    return memory_zeroed(1, sizeof(EntryReader));
}

static void free_pools(EntryReader *reader)
{
    for (size_t call = 0; call < ENTRY_MAX_CALLS; call++) {
        if (reader->pools[call]) {
            pool_free(reader->pools[call]);
            free(reader->pools[call]);
            reader->pools[call] = NULL;
        }
    }
}

void entry_reader_free(EntryReader *reader)
{
    column_reader_free(&reader->columns);
    arena_free(&reader->arena);
    order_free(&reader->order);
    word_reader_free(&reader->words);
    free((void *)reader->entries.items);
    free(reader->calls.items);
    free(reader->unmade.items);
    free(reader->contexts.items);
    free((void *)reader->history.items);
    free(reader->lists.items);
    word_map_free(&reader->shared_namings);
    word_map_free(&reader->own_namings);
    free_pools(reader);
    free(reader);
}

bool entry_reader_open(EntryReader *reader, const Payload *payload, const Session *session,
                       const ContextHead *heads, size_t context_count, Error *error)
{
    reader->session = session;
    reader->heads = heads;
    reader->context_count = context_count;
    arena_reset(&reader->arena);
    reader->contexts.count = reader->entries.count = reader->calls.count = 0;
    memset(reader->latest, 0, sizeof reader->latest);
    word_map_clear(&reader->shared_namings);
    free_pools(reader);
    order_start_segment(&reader->order);
    reader->failed = !column_reader_open(&reader->columns, payload, error);
    size_t call_count = session->interface->call_count;
    column_reader_widen(&reader->columns, first_column_of(call_count));
    const Entry *empty =
        word_reader_start(&reader->words, reader->columns.columns.items, call_count, &reader->arena);
    VECTOR_PUSH(&reader->entries, empty);
    VECTOR_PUSH(&reader->calls, 0);
    return !reader->failed;
}

// Finds the numbers of a list's entries, and which are yet to be made. It touches no entry, so that
// afterwards they can all be fetched at once.
static bool read_references(EntryReader *reader, const uint8_t *references, size_t count, uint32_t marks)
{
    Cursor *columns = reader->columns.columns.items;
    EntryOrder order = reader->order;
    uint16_t *calls = reader->calls.items;
    Unmade *unmade = reader->unmade.items;
    size_t call_count = reader->session->interface->call_count;
    size_t first_new = order.links.count;
    for (size_t i = 0; i < count; i++) {
        unsigned form = references[i] & REFERENCE_FORM_MASK;
        uint32_t predicted = order_predict(&order);
        uint64_t named = predicted;
        uint64_t call = 0;
        if (form == REFERENCE_LIKE_LATEST) {
            call = cursor_number_up_to(&columns[COLUMN_CALLS], call_count - 1);
            named = reader->latest[call];
        } else {
            if (form != REFERENCE_PREDICTED && form != REFERENCE_LIKE_PREDICTED) {
                named = column_number(&columns[COLUMN_NUMBERS]);
                named = pick(form == REFERENCE_NEAR, order.previous + unzigzag(named), named);
            }
            if (named - 1 >= order.links.count - 1 || form > REFERENCE_LIKE_FAR) {
                return false;
            }
            call = calls[named];
        }
        if (references[i] >= REFERENCE_LIMIT) {
            return false;
        }
        uint32_t number;
        if (form >= REFERENCE_LIKE_PREDICTED) {
            if (!word_reader_take_room(&reader->words, STORED_ENTRY_OVERHEAD)) {
                return false;
            }
            number = reader->latest[call] = order_note(&order, predicted, (uint32_t)named, true, marks);
            calls[number] = (uint16_t)call;
        } else {
            number = order_note(&order, predicted, (uint32_t)named, false, marks);
        }
        __builtin_prefetch(&reader->entries.items[named]);
        *unmade = (Unmade){(uint32_t)(order.used.count - 1), number, (uint32_t)named, (uint16_t)call,
                           references[i]};
        unmade += number >= first_new;
    }
    reader->order = order;
    reader->unmade.count = (size_t)(unmade - reader->unmade.items);
    return !columns[COLUMN_CALLS].failed && !columns[COLUMN_NUMBERS].failed;
}

static bool make_entries(EntryReader *reader)
{
    const Entry **entries = reader->entries.items;
    const Entry **history = reader->history.items;
    const Unmade *end = reader->unmade.items + reader->unmade.count;
    for (size_t number = reader->entries.count; number < reader->order.links.count; number++) {
        entries[number] = entries[0];
    }
    reader->entries.count = reader->calls.count = reader->order.links.count;
    for (size_t i = reader->history.count; i < reader->order.used.count; i++) {
        history[i] = entries[reader->order.used.items[i]];
        __builtin_prefetch(history[i]);
    }
    reader->history.count = reader->order.used.count;
    for (const Unmade *next = reader->unmade.items; next < end; next++) {
        __builtin_prefetch(entries[next->template]);
        __builtin_prefetch((const uint8_t *)entries[next->template] + CACHE_LINE_SIZE);
    }
    for (const Unmade *next = reader->unmade.items; next < end; next++) {
        if (next->template == next->number) {
            history[next->index] = entries[next->number];
        } else if (word_reader_next(&reader->words, history, next->index, next->call, entries[next->template],
                                    next->reference)) {
            entries[next->number] = history[next->index];
        } else {
            return false;
        }
    }
    return true;
}

static EntryList read_list(EntryReader *reader, bool is_lendable)
{
    Cursor *columns = reader->columns.columns.items;
    Bytes references = cursor_take(&columns[COLUMN_REFERENCES], cursor_number(&columns[COLUMN_COUNTS]));
    size_t count = references.size;
    reader->failed |=
        columns[COLUMN_COUNTS].failed || columns[COLUMN_REFERENCES].failed ||
        (count > 0 && !word_reader_take_room(&reader->words, sizeof(EntryList) + count * sizeof(Entry *)));
    if (count == 0 || reader->failed) {
        return (EntryList){0};
    }
    order_reserve(&reader->order, count);
    reader->unmade.count = 0;
    VECTOR_RESERVE(&reader->unmade, count);
    VECTOR_RESERVE(&reader->entries, count);
    VECTOR_RESERVE(&reader->calls, count);
    VECTOR_RESERVE(&reader->history, count);
    if (!read_references(reader, references.data, count, is_lendable ? ORDER_LENDABLE : 0) ||
        !make_entries(reader)) {
        reader->failed = true;
        return (EntryList){0};
    }
    const Entry **entries = arena_take(&reader->arena, count * sizeof *entries);
    memcpy((void *)entries, (const void *)(reader->history.items + reader->history.count - count),
           count * sizeof *entries);
    return (EntryList){entries, count};
}

static void read_context(EntryReader *reader)
{
    bool is_shared_namings = reader->contexts.count == reader->context_count;
    size_t answer_lists = is_shared_namings ? 0 : 1 + reader->session->variant_count;
    order_start_context(&reader->order);
    reader->history.count = reader->lists.count = 0;
    for (size_t i = 0; i < answer_lists; i++) {
        EntryList list =
            read_list(reader, !(reader->heads[reader->contexts.count].flags & CONTEXT_TRANSIENT));
        VECTOR_PUSH(&reader->lists, list);
    }
    for (EntryList naming; (naming = read_list(reader, is_shared_namings)).count > 0;) {
        reader->failed |= naming.entries[0]->word_count == 0 || naming_handle(naming) == 0;
        VECTOR_PUSH(&reader->lists, naming);
    }
    ContextLists lists = {
        arena_copy(&reader->arena, reader->lists.items, reader->lists.count * sizeof(EntryList)),
        reader->lists.count - answer_lists};
    VECTOR_PUSH(&reader->contexts, lists);
    reader->failed |= is_shared_namings && !column_reader_is_spent(&reader->columns);
    for (size_t i = 0; is_shared_namings && !reader->failed && i < lists.own_naming_count; i++) {
        *word_map_slot(&reader->shared_namings, naming_handle(lists.lists[i])) = (uintptr_t)&lists.lists[i];
    }
}

static bool read_through(EntryReader *reader, size_t count, Error *error)
{
    while (reader->contexts.count < count && !reader->failed) {
        read_context(reader);
    }
    if (reader->words.decoded_size > DECK_MAX_SEGMENT_SIZE) {
        return FAIL(error, "a segment's answers are past the limit of %d bytes", DECK_MAX_SEGMENT_SIZE);
    }
    return !reader->failed || FAIL(error, "damaged: a segment's answers are malformed");
}

bool entry_reader_get(EntryReader *reader, size_t index, bool with_names, Context *context, Error *error)
{
    // The JIT empties the processor's caches, so reading many contexts together is quicker than one at a
    // time. It never reads further ahead than the caller has come.
    size_t ahead = index < reader->contexts.count ? 0 : index + 1 + reader->given_count;
    reader->given_count += reader->given_count < MOST_READ_AHEAD;
    if (!read_through(reader,
                      with_names                      ? reader->context_count + 1
                      : ahead < reader->context_count ? ahead
                                                      : reader->context_count,
                      error)) {
        return false;
    }
    const ContextLists *stored = &reader->contexts.items[index];
    size_t variant_count = reader->session->variant_count;
    context->asked = stored->lists[0];
    memcpy(context->variants, stored->lists + 1, variant_count * sizeof(EntryList));
    context_set_own_namings(context, stored->lists + 1 + variant_count, stored->own_naming_count,
                            &reader->own_namings);
    context->shared_naming_index = &reader->shared_namings;
    return true;
}

static void add_uses(const EntryReader *reader, uint32_t call, Pool *pool)
{
    for (uint32_t index = 0; index < reader->context_count; index++) {
        for (size_t list = 0; list <= reader->session->variant_count; list++) {
            EntryList entries = reader->contexts.items[index].lists[list];
            for (size_t i = 0; i < entries.count; i++) {
                if (entries.entries[i]->call == call) {
                    pool_add_use(pool, entries.entries[i], index);
                }
            }
        }
    }
}

const Pool *entry_reader_pool(EntryReader *reader, uint32_t call, Error *error)
{
    if (!read_through(reader, reader->context_count + 1, error)) {
        return NULL;
    }
    if (reader->pools[call]) {
        return reader->pools[call];
    }
    const Interface *interface = reader->session->interface;
    bool lends = interface->calls[call].unchanging || interface->calls[call].hook != HOOK_NONE;
    Pool *pool = reader->pools[call] = memory_zeroed(1, sizeof *pool);
    pool_start(pool);
    bool needs_persistent_argument = call == interface->known.getArgNext->id;
    WordMap arguments = {0};
    for (size_t number = 1; needs_persistent_argument && number < reader->entries.count; number++) {
        if (reader->order.links.items[number] & ORDER_LENDABLE) {
            pool_add_persistent_argument(&arguments, interface, reader->entries.items[number]);
        }
    }
    for (size_t number = 1; lends && number < reader->entries.count; number++) {
        if (reader->calls.items[number] != call || !(reader->order.links.items[number] & ORDER_LENDABLE)) {
            continue;
        }
        const Entry *entry = reader->entries.items[number];
        if (!needs_persistent_argument ||
            (entry->key_count > 0 && word_map_get(&arguments, entry->words[0]))) {
            pool_add(pool, entry);
        }
    }
    word_map_free(&arguments);
    if (interface->calls[call].hook == HOOK_ADDRESS) {
        add_uses(reader, call, pool);
    }
    pool_finish(pool, interface);
    return pool;
}
