// Making upstream .mch files from others. Records keep their bytes and their order.
#pragma once

#include "base/error.h"
#include "deck/number_set.h"

typedef struct {
    const NumberSet *selection; // NULL for every context; numbers run on from one input to the next
    bool invert;                // keep what the selection leaves out
    bool thin;                  // drop stored results
    bool drop_duplicates;       // keep the first of the records that are equal, once thinned where asked
} UpstreamFilter;

typedef struct {
    uint32_t loaded;
    uint32_t saved;
    uint32_t unmatched; // selected numbers beyond the last context
    uint32_t files;     // written
} UpstreamCounts;

// Serves -merge, -concat, -copy, -strip and -removeDup. `inputs` is NULL-terminated, and may include the
// output, which is replaced only on success.
bool upstream_copy(const char *const *inputs, const char *output, UpstreamFilter filter,
                   UpstreamCounts *counts, Error *error);

// PREFIX-00000.mch for the first piece. Free it with g_free.
char *upstream_piece_path(const char *prefix, uint32_t index);

// Writes the pieces. A damaged input gives none.
bool upstream_fracture(const char *input, uint32_t contexts_per_file, const char *prefix, bool thin,
                       UpstreamCounts *counts, Error *error);
