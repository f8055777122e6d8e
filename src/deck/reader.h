// Reads contexts of any open deck. It keeps one segment, so reading in order is fastest.
#pragma once

#include "deck/context.h"
#include "deck/deck.h"
#include "jit/guess.h"

typedef struct DeckReader DeckReader;

DeckReader *deck_reader_new(void);
void deck_reader_free(DeckReader *reader); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeckReader, deck_reader_free)

// `number` is from 1 to the deck's context_count. A head holds until the reader moves to another segment, a
// context until the next is read. Both are NULL where the deck is damaged.
const ContextHead *deck_read_head(DeckReader *reader, const Deck *deck, uint32_t number, Error *error);
const Context *deck_read_context(DeckReader *reader, const Deck *deck, uint32_t number, bool with_result,
                                 Error *error);

// Quicker, where the context's shared namings are not needed.
const Context *deck_read_unnamed(DeckReader *reader, const Deck *deck, uint32_t number, bool with_result,
                                 Error *error);

// What the segment of the context last read can lend to it.
const Pool *deck_read_pool(DeckReader *reader, uint32_t call, Error *error);

// Call it before closing a deck that the reader has read, if it is to read another.
void deck_reader_forget(DeckReader *reader);
