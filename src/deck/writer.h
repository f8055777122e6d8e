// Writes a deck from start to end. The same calls give the same bytes.
#pragma once

#include "deck/context.h"
#include "deck/deck.h"

#include <stdio.h>

enum {
    DECK_FILE_MODE = 0600
}; // a deck can hold secrets

typedef struct DeckWriter DeckWriter;

// The stream stays the caller's.
DeckWriter *deck_writer_new(FILE *stream);
void deck_writer_free(DeckWriter *writer); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeckWriter, deck_writer_free)

// The contexts and segments that follow are of this session. It is stored once, if any are.
void deck_writer_set_session(DeckWriter *writer, const Session *session);

// Whether the deck's limits allow for the session that was set last.
bool deck_writer_has_room_for_session(const DeckWriter *writer);

// Takes the context's entries, its result if it has one, and the namings that it needs; nothing else of its
// deck. A context that is too large for a segment is dropped, and named in a loss cause.
bool deck_writer_add(DeckWriter *writer, const Context *context, Error *error);

// A whole segment, without unpacking it.
bool deck_writer_copy(DeckWriter *writer, const Deck *deck, const Segment *segment, bool drop_results,
                      Error *error);

// Makes the deck incomplete.
void deck_writer_note_loss(DeckWriter *writer);

// The same, with a sentence for the user. Repeated causes, and those past DECK_MAX_LOSS_CAUSES_SIZE, are not
// stored.
void deck_writer_add_loss_cause(DeckWriter *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The same for each of `deck`'s causes, if it has lost contexts.
void deck_writer_copy_losses(DeckWriter *writer, const Deck *deck);

// So far.
Bytes deck_writer_get_loss_causes(const DeckWriter *writer); // as Deck.loss_causes
uint32_t deck_writer_count(const DeckWriter *writer);
uint64_t deck_writer_size(const DeckWriter *writer);
bool deck_writer_is_complete(const DeckWriter *writer); // no loss has been noted

bool deck_writer_finish(DeckWriter *writer, Error *error);
