// Turns a process's spool into contexts of a deck.
#pragma once

#include "deck/control.h"
#include "deck/writer.h"

// A process that has not exited, because it was killed or is still running, makes the deck incomplete.
bool pack_spool(int descriptor, DeckWriter *writer, Error *error);

// Decides which contexts go into the deck. A zeroed one takes all.
typedef struct {
    // Called once for each context, in order, from one thread at a time. Processes count from 1.
    bool (*keeps)(const Context *context, uint32_t process, void *state);
    void *state;
    bool expects_kills; // what a killed process had in hand is accounted for, so the deck stays complete
} PackFilter;

// Marks the deck incomplete for each process or compile that `control` reports as unrecorded, and for spools
// that are missing from `directory`.
void pack_control_losses(const Control *control, const char *directory, DeckWriter *writer);

// Every spool in a folder of `collect`, in the order in which the processes started.
bool pack_spool_folder(const char *folder, DeckWriter *writer, Error *error);
bool pack_spool_folder_through(const char *folder, PackFilter filter, DeckWriter *writer, Error *error);
