#include "deck/naming_set.h"

static void keep(NamingSet *set, EntryList naming)
{
    const Entry **copies = arena_take(&set->arena, naming.count * sizeof *copies);
    for (size_t i = 0; i < naming.count; i++) {
        const Entry *entry = naming.entries[i];
        copies[i] = memcpy(arena_take(&set->arena, entry->size), entry, entry->size);
        set->size += entry->size + sizeof *copies;
    }
    VECTOR_PUSH(&set->namings, (EntryList){copies, naming.count});
}

static bool add_handle(NamingSet *set, const Context *context, uint64_t handle)
{
    if (!word_map_get(&set->handles, handle)) {
        bool is_own = context_owns_naming(context, handle);
        EntryList naming = is_own ? (EntryList){0} : context_naming(context, handle);
        if (naming.count == 0) {
            return false;
        }
        *word_map_slot(&set->handles, handle) = 1;
        keep(set, naming);
    }
    set->recent[hash_slot(handle, NAMING_SET_RECENT)] = handle;
    return true;
}

static bool add_handles(NamingSet *set, const Context *context, const Entry *entry)
{
    const uint8_t *kinds = entry_kinds(entry);
    bool is_literal = entry->call == context->session->interface->known.constructStringLiteral->id;
    bool is_covered = true;
    for (size_t i = 0; i < entry->word_count; i++) {
        uint64_t handle = word_handle(kinds[i], entry->words[i]);
        // One test that seldom holds is quicker than several that often do.
        if ((int)word_has_naming(kinds[i], is_literal) & (handle != 0) &
            (set->recent[hash_slot(handle, NAMING_SET_RECENT)] != handle)) {
            is_covered &= add_handle(set, context, handle);
        }
    }
    return is_covered;
}

bool naming_set_cover(NamingSet *set, const Context *context, const Entry *entry)
{
    size_t next = set->namings.count;
    bool is_covered = add_handles(set, context, entry);
    for (; next < set->namings.count; next++) {
        EntryList naming = set->namings.items[next];
        for (size_t i = 0; i < naming.count; i++) {
            add_handles(set, context, naming.entries[i]);
        }
    }
    return is_covered;
}

void naming_set_clear(NamingSet *set)
{
    set->namings.count = set->size = 0;
    arena_reset(&set->arena);
    word_map_clear(&set->handles);
    memset(set->recent, 0, sizeof set->recent);
}

void naming_set_free(NamingSet *set)
{
    free(set->namings.items);
    arena_free(&set->arena);
    word_map_free(&set->handles);
}
