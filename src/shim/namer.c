#include "shim/namer.h"

#include "deck/context.h"
#include "iface/visit.h"
#include "shim/handle_set.h"

// The values of Namer.met.
enum {
    MET_LASTING = 1,
    MET_REUSABLE,
};

static HandleSet named = {PTHREAD_MUTEX_INITIALIZER};

void namer_start(Namer *namer, const Session *session, JitInfo *runtime)
{
    name_queries_start(&namer->queries, session, runtime);
    namer->own.count = namer->shared.count = namer->found.count = namer->open_namings.count = 0;
    namer->has_reusable_handle = false;
    namer->provisional_method = 0;
    word_map_clear(&namer->met);
}

// Adds the entries' methods, classes and fields to namer->found, in order. Which words are such cannot be
// predicted, so no branch depends on it.
static void find_handles(Namer *namer, EntryList entries)
{
    size_t first = namer->found.count;
    for (size_t i = 0; i < entries.count; i++) {
        const Entry *entry = entries.entries[i];
        const uint8_t *kinds = entry_kinds(entry);
        size_t word_count = entry->word_count;
        VECTOR_RESERVE(&namer->found, word_count);
        Found *found = namer->found.items;
        size_t count = namer->found.count;
        for (size_t j = 0; j < word_count; j++) {
            Found next = found[count] = (Found){entry->words[j], kinds[j]};
            count += (next.kind >= WORD_METHOD) & (next.handle > 1);
        }
        namer->found.count = count;
    }
    HandleTable *table = named.table;
    for (size_t i = first; i < namer->found.count; i++) {
        Found *found = &namer->found.items[i];
        found->handle = word_handle(found->kind, found->handle);
        handle_table_prefetch(table, found->handle);
    }
}

// Opens a naming for a handle that has none yet. Otherwise returns whether the handle can be reused.
static bool open_naming(Namer *namer, NameRequest request)
{
    if (handle_set_has(&named, request.handle)) {
        return false;
    }
    uint64_t *met = word_map_slot(&namer->met, request.handle);
    if (*met) {
        return *met == MET_REUSABLE;
    }
    *met = MET_LASTING;
    OpenNaming opened = {.request = request, .first_found = namer->found.count};
    opened.next_found = opened.first_found;
    opened.naming = name_queries_run(&namer->queries, &opened.request);
    find_handles(namer, opened.naming);
    VECTOR_PUSH(&namer->open_namings, opened);
    return false;
}

// Returns whether its handle can be reused.
static bool close_naming(Namer *namer)
{
    OpenNaming closed = namer->open_namings.items[--namer->open_namings.count];
    namer->found.count = closed.first_found;
    bool is_reusable = closed.request.is_reusable;
    if (is_reusable) {
        *word_map_slot(&namer->met, closed.request.handle) = MET_REUSABLE;
    }
    if (closed.naming.count > 0) {
        namer->has_reusable_handle |= is_reusable;
        if (is_reusable || closed.request.is_provisional) {
            VECTOR_PUSH(&namer->own, closed.naming);
        } else {
            VECTOR_PUSH(&namer->shared, closed.naming);
        }
    }
    return is_reusable;
}

// Names a handle and those in its naming. A handle can be reused where its naming holds one that can.
static void name_handle(Namer *namer, NameRequest request)
{
    bool is_child_reusable = open_naming(namer, request);
    while (namer->open_namings.count > 0) {
        OpenNaming *top = &namer->open_namings.items[namer->open_namings.count - 1];
        top->request.is_reusable |= is_child_reusable;
        if (top->next_found < namer->found.count) {
            Found child = namer->found.items[top->next_found++];
            is_child_reusable = open_naming(namer, (NameRequest){.handle = child.handle, .kind = child.kind});
        } else {
            is_child_reusable = close_naming(namer);
        }
    }
}

void namer_add_method(Namer *namer, EntryList request)
{
    uint64_t method = request.entries[0]->words[0];
    name_queries_set_entries(&namer->queries, request);
    name_handle(namer, (NameRequest){.handle = method, .kind = WORD_METHOD});
    bool is_own = namer->own.count > 0 && naming_handle(namer->own.items[namer->own.count - 1]) == method;
    namer->provisional_method = is_own && word_map_get(&namer->met, method) == MET_LASTING ? method : 0;
}

static void name_literals(Namer *namer, EntryList entries)
{
    const Interface *interface = namer->queries.session->interface;
    for (size_t i = 0; i < entries.count; i++) {
        const Entry *entry = entries.entries[i];
        uint64_t literal = entry->call == interface->known.constructStringLiteral->id
                               ? entry_value(interface, entry, "literal").word
                               : 0;
        if (literal) {
            // A literal is freed with the dynamic method or the collectible assembly that uses it.
            name_handle(namer, (NameRequest){.handle = literal,
                                             .kind = WORD_ADDRESS,
                                             .source = entry,
                                             .is_reusable = namer->has_reusable_handle});
        }
    }
}

void namer_add_entries(Namer *namer, EntryList entries)
{
    if (namer->provisional_method) {
        // The compile has loaded the types of its signature since.
        namer->own.count--;
        *word_map_slot(&namer->met, namer->provisional_method) = 0;
        namer->provisional_method = 0;
    }
    name_queries_set_entries(&namer->queries, entries);
    find_handles(namer, entries);
    HandleTable *table = named.table;
    size_t unnamed_count = 0;
    for (size_t i = 0; i < namer->found.count; i++) {
        namer->found.items[unnamed_count] = namer->found.items[i];
        unnamed_count += !handle_table_has(table, namer->found.items[i].handle);
    }
    namer->found.count = unnamed_count;
    // Methods come last: the classes lead to the modules that define the enums in their signatures.
    for (int names_methods = 0; names_methods <= 1; names_methods++) {
        for (size_t i = 0; i < unnamed_count; i++) {
            Found found = namer->found.items[i];
            if ((found.kind == WORD_METHOD) == names_methods) {
                name_handle(namer, (NameRequest){.handle = found.handle, .kind = found.kind});
            }
        }
    }
    namer->found.count = 0;
    name_literals(namer, entries);
}

void namer_commit(const Namer *namer)
{
    for (size_t i = 0; i < namer->shared.count; i++) {
        handle_set_add(&named, naming_handle(namer->shared.items[i]));
    }
}

void namer_free(Namer *namer)
{
    name_queries_free(&namer->queries);
    word_map_free(&namer->met);
    free(namer->found.items);
    free(namer->open_namings.items);
    free(namer->own.items);
    free(namer->shared.items);
}
