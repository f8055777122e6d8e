// Makes a segment's new entries from their templates and their columns. entry_model.h has the idea.
#pragma once

#include "deck/columns.h"
#include "deck/entry_model.h"

typedef struct {
    const uint8_t *kinds;
    uint32_t word_count;
    uint32_t key_count;
    bool threw;
} Shape;

// A zeroed one is ready for word_reader_start.
typedef struct {
    Cursor *columns;
    Arena *arena;
    size_t decoded_size;      // what counts towards DECK_MAX_SEGMENT_SIZE
    VECTOR(Source) sources;   // for each column, its last
    VECTOR(uint64_t) handles; // from 1
    uint64_t newest[WORD_KIND_COUNT];
    uint64_t previous_handle;
    VECTOR(Shape) shapes[ENTRY_MAX_CALLS];
} WordReader;

// Starts a segment, and gives its entry 0. `columns` are all those of that many calls.
const Entry *word_reader_start(WordReader *reader, Cursor *columns, size_t call_count, Arena *arena);
void word_reader_free(WordReader *reader);

// Sets history[index] to the next new entry. Those before it are the context's so far. False where the
// segment is damaged or too large.
bool word_reader_next(WordReader *reader, const Entry **history, size_t index, uint32_t call,
                      const Entry *template, unsigned reference);

static inline bool word_reader_take_room(WordReader *reader, size_t size)
{
    return (reader->decoded_size += size) <= DECK_MAX_SEGMENT_SIZE;
}
