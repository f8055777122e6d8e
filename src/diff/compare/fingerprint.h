// Digests of a result in which every address and token counts as what it stands for, so that they can be
// compared between processes, builds and .NET versions.
#pragma once

#include "deck/symbols.h"

typedef struct {
    uint64_t parts[COMPARED_PART_COUNT];
} Fingerprint;

// What a fingerprint was made from, as comment lines for a listing.
typedef struct {
    GString *references;                 // a line for each symbol
    GString *parts[COMPARED_PART_COUNT]; // each part's bytes or numbers, with zeros in place of addresses
} FingerprintDetails;

// `symbols` has the context loaded, and `parts` are its result. It adds to symbols->generated_names and sets
// symbols->has_unknown. `details` may be NULL.
Fingerprint compute_fingerprint(Symbols *symbols, const Bytes parts[PART_COUNT],
                                const FingerprintDetails *details);
