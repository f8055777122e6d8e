// A deck that is being written to a path. It appears whole or not at all.
#pragma once

#include "deck/writer.h"
#include "os/output.h"

typedef struct {
    Output *output;
    DeckWriter *writer;
} DeckFile;

typedef struct {
    uint32_t contexts;
    uint64_t bytes;
} DeckSize;

// Of decks, spools and SuperPMI collections, any of which may replace another.
extern const OutputFormat deck_output_format;

bool deck_file_open(DeckFile *file, const char *path, Error *error);

// Finishes the deck and puts it in place. `size` may be NULL.
bool deck_file_commit(DeckFile *file, DeckSize *size, Error *error);

// Discards it, unless it was committed. Accepts a zeroed one.
void deck_file_close(DeckFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeckFile, deck_file_close)
