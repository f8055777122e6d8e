#include "iface/entry.h"

bool entry_is_valid(Bytes bytes)
{
    const Entry *entry = (const Entry *)bytes.data;
    if (bytes.size < sizeof *entry || entry->size > bytes.size || entry->size > ENTRY_MAX_SIZE ||
        entry->call >= ENTRY_MAX_CALLS || entry->key_count > entry->word_count) {
        return false;
    }
    size_t used = entry_size_before_strings(entry->word_count);
    if (used > entry->size) {
        return false;
    }
    const uint8_t *kinds = entry_kinds(entry);
    for (size_t i = 0; i < entry->word_count; i++) {
        uint64_t word = entry->words[i];
        if (kinds[i] >= WORD_KIND_COUNT || (kinds[i] == WORD_CLASS_CONTEXT && word == 1)) {
            return false;
        }
        if (kinds[i] == WORD_BYTES && word > 0) {
            if (i < entry->key_count || word > entry->size - used || bytes.data[used + word - 1] != 0) {
                return false;
            }
            used += entry_string_room(word);
            if (used > entry->size) {
                return false;
            }
        }
    }
    return used == entry->size;
}

Bytes entry_next_string(EntryCursor *cursor)
{
    if (cursor->next >= cursor->entry->word_count || entry_kinds(cursor->entry)[cursor->next] != WORD_BYTES) {
        cursor->failed = true;
        return (Bytes){0};
    }
    uint64_t word = entry_next_word(cursor);
    Bytes string = {word ? cursor->strings : NULL, word ? word - 1 : 0};
    cursor->strings += entry_string_room(word);
    return string;
}

void draft_grow(Draft *draft, size_t count)
{
    draft->capacity = count * 2 + 256;
    draft->words = memory_resize(draft->words, draft->capacity, sizeof *draft->words);
    draft->kinds = memory_resize(draft->kinds, draft->capacity, sizeof *draft->kinds);
}

uint64_t draft_add_string(Draft *draft, const void *data, size_t size)
{
    if (!data) {
        return 0;
    }
    size_t room = entry_string_room(size + 1);
    uint8_t *copy = buffer_reserve(&draft->strings, room);
    memset(copy + room - 8, 0, 8);
    memcpy(copy, data, size);
    draft->strings.size += room;
    return size + 1;
}

bool draft_has_answer_of(const Draft *draft, const Entry *entry)
{
    if (draft->count != entry->word_count || draft->threw != entry->threw) {
        return false;
    }
    uint64_t difference = 0;
    for (size_t i = draft->key_count; i < draft->count; i++) {
        difference |= draft->words[i] ^ entry->words[i];
    }
    Bytes strings = entry_strings(entry);
    return difference == 0 && draft->strings.size == strings.size &&
           (strings.size == 0 || memcmp(draft->strings.data, strings.data, strings.size) == 0);
}

Entry *draft_to_entry(const Draft *draft, uint32_t turn, Arena *arena)
{
    size_t start = entry_size_before_strings(draft->count);
    Entry *entry = arena_take(arena, start + draft->strings.size);
    __builtin_prefetch((uint8_t *)entry + start + 256, 1);
    entry_start(entry, draft->count & ENTRY_MAX_WORDS, draft->key_count & ENTRY_MAX_WORDS,
                draft->call & (ENTRY_MAX_CALLS - 1), draft->threw);
    entry->turn = turn;
    if (draft->count > 0) {
        memcpy(entry->words, draft->words, draft->count * sizeof *entry->words);
        memcpy(entry->words + draft->count, draft->kinds, draft->count);
    }
    if (draft->strings.size > 0) {
        entry->size += (uint32_t)draft->strings.size;
        memcpy((uint8_t *)entry + start, draft->strings.data, draft->strings.size);
    }
    return entry;
}

void draft_free(Draft *draft)
{
    free(draft->words);
    free(draft->kinds);
    buffer_free(&draft->strings);
    *draft = (Draft){0};
}
