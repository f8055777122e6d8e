// An entry is one question and its answer, as 64-bit words: the key's words, then the answer's. Each word has
// a kind, so code that stores, renumbers or selects entries needs no description of the interface.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/inline.h"

// Decks store these numbers.
typedef enum {
    WORD_NUMBER,
    WORD_BYTES, // 0 for a null pointer, else 1 + the size of the entry's next byte string
    WORD_SELF,  // "the method being compiled", which ties the entry to its compile
    // The rest differ from process to process.
    WORD_ADDRESS,
    WORD_CELL, // an address that the runtime allocates anew each time it is asked
    WORD_MODULE,
    WORD_OBJECT,
    WORD_METHOD,
    WORD_CLASS,
    WORD_FIELD,
    WORD_CLASS_CONTEXT, // a class handle plus 1
    WORD_KIND_COUNT,
} WordKind;

static inline bool word_is_handle(uint8_t kind, uint64_t word)
{
    return (kind >= WORD_ADDRESS) & (word > (kind == WORD_CLASS_CONTEXT));
}

static inline uint64_t word_handle(uint8_t kind, uint64_t word)
{
    return word - (kind == WORD_CLASS_CONTEXT);
}

enum {
    ENTRY_MAX_WORDS = (1 << 24) - 1,
    ENTRY_MAX_SIZE = 1 << 28,
    ENTRY_MAX_CALLS = 1 << 10,
};

// After `words` come one kind byte for each, then the byte strings. The kinds and each string are padded to 8
// bytes with zeros, a string with at least one. Equal entries are equal byte for byte.
typedef struct {
    uint32_t size;
    uint32_t turn; // how often the compile had asked this question before it got this answer
    uint64_t word_count : 24;
    uint64_t key_count : 24;
    uint64_t call : 15; // Call.id in the recording's interface
    uint64_t threw : 1; // the runtime threw an exception instead of answering
    uint64_t words[];
} Entry;

// A key's hash is made from the sum of its words, which starts as the call's id.
ALWAYS_INLINE uint64_t key_sum_step(uint64_t sum, uint64_t word)
{
    return (sum << 23 | sum >> 41) + word;
}

typedef struct {
    const Entry *const *entries;
    size_t count;
} EntryList;

static inline const uint8_t *entry_kinds(const Entry *entry)
{
    return (const uint8_t *)(entry->words + entry->word_count);
}

static inline size_t entry_size_before_strings(size_t word_count)
{
    return sizeof(Entry) + word_count * sizeof(uint64_t) + align_up(word_count, 8);
}

// Compilers take bit-fields one by one, and read them in order to write them. These two take them together.
// Bit-fields start at the lowest bit.

// Makes the head and the padding of an entry with no turn and no strings.
ALWAYS_INLINE void entry_start(Entry *entry, size_t word_count, size_t key_count, uint32_t call, bool threw)
{
    uint64_t fields = word_count | (uint64_t)key_count << 24 | (uint64_t)call << 48 | (uint64_t)threw << 63;
    size_t size = entry_size_before_strings(word_count);
    memset((uint8_t *)entry + size - 8, 0, 8);
    entry->size = (uint32_t)size;
    entry->turn = 0;
    memcpy((uint8_t *)entry + sizeof *entry - sizeof fields, &fields, sizeof fields);
}

// 0 where the entry has that call and that many words of key.
ALWAYS_INLINE uint64_t entry_difference_from(const Entry *entry, uint32_t call, size_t key_count)
{
    uint64_t fields;
    memcpy(&fields, (const uint8_t *)entry + sizeof *entry - sizeof fields, sizeof fields);
    return (fields << 1 >> 25) ^ ((uint64_t)call << 24 | key_count);
}

// The room that the string of a WORD_BYTES word takes.
static inline size_t entry_string_room(uint64_t word)
{
    return align_up(word, 8);
}

static inline Bytes entry_strings(const Entry *entry)
{
    size_t start = entry_size_before_strings(entry->word_count);
    return (Bytes){(const uint8_t *)entry + start, entry->size - start};
}

static inline bool entry_has_cell(const Entry *entry)
{
    return memchr(entry_kinds(entry), WORD_CELL, entry->word_count) != NULL;
}

// Whether `bytes`, which are 8-byte aligned, start with a well-formed entry.
bool entry_is_valid(Bytes bytes);

// Reads an entry's words in order. Past the end it gives zeros and sets `failed`.
typedef struct {
    const Entry *entry;
    size_t next;
    const uint8_t *strings;
    bool failed;
} EntryCursor;

static inline EntryCursor entry_cursor(const Entry *entry, size_t first_word)
{
    return (EntryCursor){entry, first_word, entry_strings(entry).data, false};
}

static inline uint64_t entry_next_word(EntryCursor *cursor)
{
    if (cursor->next >= cursor->entry->word_count) {
        cursor->failed = true;
        return 0;
    }
    return cursor->entry->words[cursor->next++];
}

// The data is followed by a 0, or is NULL for a null pointer.
Bytes entry_next_string(EntryCursor *cursor);

// An entry in the making.
typedef struct {
    uint64_t *words;
    uint8_t *kinds;
    size_t count;
    size_t capacity;
    size_t key_count;
    uint32_t call;
    bool threw;
    Buffer strings;
} Draft;

// Makes room for more than that many words.
SELDOM void draft_grow(Draft *draft, size_t count);

static inline void draft_reserve(Draft *draft, size_t more)
{
    if (draft->capacity - draft->count <= more) {
        draft_grow(draft, draft->count + more);
    }
}

static inline void draft_put(Draft *draft, WordKind kind, uint64_t word)
{
    draft_reserve(draft, 1);
    draft->kinds[draft->count] = (uint8_t)kind;
    draft->words[draft->count++] = word;
}

// Adds only the string, and gives the word that stands for it.
uint64_t draft_add_string(Draft *draft, const void *data, size_t size);

static inline void draft_put_string(Draft *draft, const void *data, size_t size)
{
    draft_put(draft, WORD_BYTES, draft_add_string(draft, data, size));
}

bool draft_has_answer_of(const Draft *draft, const Entry *entry);
Entry *draft_to_entry(const Draft *draft, uint32_t turn, Arena *arena);
void draft_free(Draft *draft);
