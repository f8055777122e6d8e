// The file behind an open deck. A command may have more decks open than it may have descriptors.
#pragma once

#include "base/error.h"
#include "deck/format.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct Deck Deck;

// One temporary file that holds several decks, end to end.
typedef struct SharedFile SharedFile;
void shared_file_unref(SharedFile *file); // accepts NULL

// What tells a file from another one at the same path.
typedef struct {
    dev_t device;
    ino_t inode;
    off_t size;
    struct timespec modified;
} FileIdentity;

// Closes the deck's own descriptor and frees deck->index. The deck stays readable: its path is opened again
// for each read, or if it is a temporary deck, it is moved to *shared, which is created if it is NULL.
// Pointers to its sessions become invalid.
bool deck_release_resources(Deck *deck, SharedFile **shared, Error *error);

// frame_read for a deck, released or not. Thread-safe.
bool deck_read_frame_at(const Deck *deck, uint64_t offset, FrameHeader *header, Payload *payload,
                        Error *error);
