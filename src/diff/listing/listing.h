// A file of a JIT's listings, as JitDisasm prints them. Only an index of its methods is kept in memory.
#pragma once

#include "base/error.h"
#include "diff/listing/listing_metrics.h"

#include <glib.h>
#include <stdio.h>

typedef enum {
    LISTING_WHOLE,
    LISTING_CUT_OFF,       // no footer
    LISTING_HEADLESS,      // only a footer
    LISTING_INTERLEAVED,   // printed while another thread printed too
    LISTING_UNEVEN_PREFIX, // the text before its header and before its footer differ in width
} ListingFault;

typedef struct {
    const char *name; // as in the header, with any tier
    uint64_t line;    // of the header, from 1
    uint64_t offset;  // the text's place in the file's text_stream
    uint64_t length;
    uint64_t code_hash;    // of instructions, labels and data
    uint64_t masked_hash;  // the same with addresses masked
    uint64_t comment_hash; // of the rest
    ListingMetrics metrics;
    ListingFault fault;
    uint32_t prefix_length; // of what a log has put before each line, such as a timestamp
} ListedMethod;

typedef struct {
    char *path;
    GArray *methods; // ListedMethod, in the file's order
    GStringChunk *names;
    FILE *stream;             // NULL while closed
    size_t indentation_width; // of the first instruction, in bytes
    bool has_tabs;            // in instructions, where the JIT prints spaces
} Listing;

// What is between methods is passed over. The file stays open.
Listing *listing_read(const char *path, Error *error);
void listing_free(Listing *listing);

// Computes the methods' hashes again, with each run of spaces and tabs as one space.
bool listing_ignore_spacing(Listing *listing, Error *error);

// listing_method_text opens the file again, which a pipe does not allow.
void listing_close(Listing *listing);

// One method's text, made diffable; free it with g_free.
char *listing_method_text(Listing *listing, const ListedMethod *method, Error *error);

// "is cut off", and the like.
const char *listing_fault_words(ListingFault fault);

static inline const ListedMethod *listing_method(const Listing *listing, size_t index)
{
    return &g_array_index(listing->methods, ListedMethod, index);
}
