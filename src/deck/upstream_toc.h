// Upstream's .mct index of an .mch file: "INDX", u32 count, the entries, "INDX".
#pragma once

#include "deck/deck.h"

#include <stdint.h>
#include <stdio.h>

// Writes COLLECTION.mct. Upstream's hash names the method, which takes decoding the packets; the hash here
// is that of the record's bytes.
bool upstream_toc_write(const char *collection, uint32_t *count, Error *error);

// The same for a deck, which needs none, though scripts expect it. An entry has its context's id and the
// offset of its segment.
bool upstream_toc_write_deck(const Deck *deck, Error *error);

// A line for each entry, as `mcs -dumpToc` writes it.
bool upstream_toc_dump(const char *path, FILE *stream, Error *error);
