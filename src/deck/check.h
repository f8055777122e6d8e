// Finding damage. Opening a deck has verified its header, its index and its end mark.
#pragma once

#include "deck/reader.h"
#include "deck/selection.h"

// Verifies the checksum of every other frame, which finds any changed byte. It unpacks nothing.
bool deck_verify(const Deck *deck, Error *error);

// The same for the segments that hold these contexts, or for the whole deck where all are among them.
bool deck_verify_selected(const GPtrArray *decks, const GArray *contexts, Error *error);

// Verifies the deck, and decodes every context, on every core.
bool deck_check(const Deck *deck, Error *error);

// Decodes the contexts of one segment.
bool deck_check_segment(DeckReader *reader, const Deck *deck, const Segment *segment, bool with_results,
                        Error *error);
