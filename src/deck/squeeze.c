#include "deck/squeeze.h"

// Then come the turn if there is one, a byte for each word with its kind and its length, the words, and the
// strings.
typedef struct {
    uint64_t word_count : 24;
    uint64_t key_count : 24;
    uint64_t call : 14;
    uint64_t threw : 1;
    uint64_t has_turn : 1;
} Heading;

uint8_t *entry_squeeze(const Entry *entry, uint8_t *output)
{
    Heading heading = {entry->word_count, entry->key_count, entry->call & (ENTRY_MAX_CALLS - 1U),
                       entry->threw, entry->turn > 0};
    memcpy(output, &heading, sizeof heading);
    memcpy(output + sizeof heading, &entry->turn, sizeof entry->turn);
    size_t count = entry->word_count;
    const uint8_t *kinds = entry_kinds(entry);
    Bytes strings = entry_strings(entry);
    uint8_t *codes = output + sizeof heading + (heading.has_turn ? sizeof entry->turn : 0);
    uint8_t *next = codes + count;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = entry->words[i];
        // Counting from the other end takes some processors much longer.
        unsigned length = 8 - (unsigned)__builtin_ctzll(__builtin_bswap64(word | 0x80)) / 8 - (word == 0);
        codes[i] = (uint8_t)(length << 4 | kinds[i]);
        memcpy(next, &word, sizeof word);
        next += length;
    }
    return strings.size ? mempcpy(next, strings.data, strings.size) : next;
}

// Gives the whole entry, which may have moved.
static Entry *add_strings(Entry *entry, Cursor *cursor, Arena *arena)
{
    const uint8_t *kinds = entry_kinds(entry);
    const uint8_t *strings = cursor->next;
    for (size_t i = 0; i < entry->word_count; i++) {
        uint64_t word = kinds[i] == WORD_BYTES ? entry->words[i] : 0;
        cursor->failed |= word > ENTRY_MAX_SIZE || (kinds[i] == WORD_BYTES && i < entry->key_count);
        const uint8_t *string = cursor_take(cursor, entry_string_room(word)).data;
        if (cursor->failed || (word && string[word - 1] != 0)) {
            return NULL;
        }
    }
    size_t size = (size_t)(cursor->next - strings);
    Entry *whole = memmove(arena_peek(arena, entry->size + size), entry, entry->size);
    memcpy((uint8_t *)whole + whole->size, strings, size);
    whole->size += (uint32_t)size;
    return whole;
}

const Entry *entry_unsqueeze(Cursor *cursor, Arena *arena)
{
    Heading heading;
    uint32_t turn;
    if (cursor_left(cursor) < sizeof heading) {
        return NULL;
    }
    memcpy(&heading, cursor->next, sizeof heading);
    memcpy(&turn, cursor->next + sizeof heading, sizeof turn);
    size_t count = heading.word_count;
    size_t before_codes = sizeof heading + (heading.has_turn ? sizeof turn : 0);
    if (cursor_left(cursor) < before_codes + count || heading.key_count > count) {
        return NULL;
    }
    Entry *entry = arena_peek(arena, entry_size_before_strings(count));
    entry_start(entry, count, heading.key_count, heading.call, heading.threw);
    entry->turn = heading.has_turn ? turn : 0;

    static const uint64_t masks[16] = {
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, UINT64_MAX};
    const uint8_t *codes = cursor->next + before_codes;
    const uint8_t *words = codes + count;
    size_t room = (size_t)(cursor->end - words);
    uint8_t *kinds = (uint8_t *)(entry->words + count);
    size_t used = 0;
    unsigned kinds_met = 0;
    for (size_t i = 0; i < count && used <= room; i++) {
        uint64_t word;
        memcpy(&word, words + used, sizeof word);
        entry->words[i] = word & masks[codes[i] >> 4];
        kinds_met |= 1U << (kinds[i] = codes[i] & 15);
        used += codes[i] >> 4;
    }
    if (used > room || kinds_met >> WORD_KIND_COUNT) {
        return NULL;
    }
    cursor->next = words + used;
    entry = kinds_met >> WORD_BYTES & 1 ? add_strings(entry, cursor, arena) : entry;
    return entry ? arena_take(arena, entry->size) : NULL;
}
