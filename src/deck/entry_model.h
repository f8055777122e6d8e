// What the writer and the reader of a segment's answers agree on.
//
// A segment holds each distinct entry once. A list refers to an old entry by number or defines the next new
// one, as the words in which it differs from an older entry, its template. Compiles ask the same runs of
// questions again and again, so the entry that followed the previous one last time is usually the one wanted,
// or its template. A word that differs is mostly a copy of one that the compile has just been given.
#pragma once

#include "iface/entry.h"

enum {
    COLUMN_COUNTS,
    COLUMN_REFERENCES,
    COLUMN_NUMBERS, // of the entries that references name
    COLUMN_CALLS,
    COLUMN_SHAPES,
    COLUMN_TURNS,
    FIRST_CALL_COLUMN = 8,
    // Each call then has this many.
    COLUMNS_OF_CALL = 40,
    CALL_COLUMN_SHAPE = 0,
    CALL_COLUMN_MASK,
    CALL_COLUMN_STRINGS,
    CALL_COLUMN_LATE_NUMBERS,
    CALL_COLUMN_LATE_HANDLES,
    CALL_COLUMN_WORDS, // one for each early word
};

static inline size_t first_column_of(size_t call)
{
    return FIRST_CALL_COLUMN + call * COLUMNS_OF_CALL;
}

static inline size_t word_column(size_t position, uint8_t kind)
{
    return CALL_COLUMN_WORDS + position < COLUMNS_OF_CALL ? CALL_COLUMN_WORDS + position
           : kind >= WORD_ADDRESS                         ? CALL_COLUMN_LATE_HANDLES
                                                          : CALL_COLUMN_LATE_NUMBERS;
}

// A reference is one byte. Entries are numbered from 1.
enum {
    // An old entry.
    REFERENCE_PREDICTED,
    REFERENCE_NEAR, // by its distance from the previous one
    REFERENCE_FAR,  // by number
    // A new entry, and its template.
    REFERENCE_LIKE_PREDICTED,
    REFERENCE_LIKE_LATEST, // by its call: that call's newest entry, if any
    REFERENCE_LIKE_FAR,
    REFERENCE_FORM_MASK = 7,
    // Added for a new entry.
    REFERENCE_HAS_SHAPE = 8, // else its words have the template's kinds
    REFERENCE_HAS_TURN = 16,
    REFERENCE_LIMIT = 32,
};

// The tags of a word that differs from its template's.
enum {
    // 0 for the source that this column had last. Else 1 + a word's position, and then how many entries back
    // it is.
    WORD_COPIED,
    NUMBER_PLAIN,
    NUMBER_FROM_TEMPLATE,
    HANDLE_KNOWN = NUMBER_PLAIN, // by its number in the segment; 0 for no handle
    HANDLE_FROM_NEWEST,          // new, as a difference from the newest of its kind
    HANDLE_FROM_PREVIOUS,        // new, as a difference from the last handle that was not a template's
};

// A word of an entry in the context at hand.
typedef struct {
    uint32_t back;
    uint32_t position;
} Source;

static inline uint64_t copied_word(const Entry *source, size_t position, uint8_t kind)
{
    return word_handle(entry_kinds(source)[position], source->words[position]) + (kind == WORD_CLASS_CONTEXT);
}

// The template's word, where it has one of that kind there.
static inline uint64_t template_word(const Entry *template, size_t position, uint8_t kind)
{
    return position < template->word_count && entry_kinds(template)[position] == kind
               ? template->words[position]
               : 0;
}

// Finds the strings of an entry's words, which must be asked for in order.
typedef struct {
    const Entry *entry;
    size_t position;
    const uint8_t *string;
} StringFinder;

static inline StringFinder string_finder(const Entry *entry)
{
    return (StringFinder){entry, 0, entry_strings(entry).data};
}

static inline const uint8_t *string_at(StringFinder *finder, size_t position)
{
    const uint8_t *kinds = entry_kinds(finder->entry);
    for (; finder->position < position; finder->position++) {
        finder->string += kinds[finder->position] == WORD_BYTES
                              ? entry_string_room(finder->entry->words[finder->position])
                              : 0;
    }
    return finder->string;
}

static inline WordKind handle_family(uint8_t kind)
{
    return kind == WORD_CLASS_CONTEXT ? WORD_CLASS : (WordKind)kind;
}

// The difference between two handles. Most are 8-byte aligned, and the lowest bit says whether this one
// counts so. STEP_TOO_FAR stands for one that does not fit; the handle then follows in full.
#define STEP_TOO_FAR UINT64_MAX

static inline uint64_t handle_step(uint64_t handle, uint64_t from)
{
    uint64_t difference = handle - from;
    if (difference % 8 == 0) {
        return zigzag((uint64_t)((int64_t)difference / 8)) << 1;
    }
    return zigzag(difference) >> 62 ? STEP_TOO_FAR : zigzag(difference) << 1 | 1;
}

static inline uint64_t handle_after_step(uint64_t from, uint64_t step)
{
    return from + unzigzag(step >> 1) * (step & 1 ? 1 : 8);
}

// What an entry counts for in DECK_MAX_SEGMENT_SIZE, besides its size.
enum {
    STORED_ENTRY_OVERHEAD = 24
};
