// Reduces each context of a deck to the few words that comparing it with another deck's takes.
#pragma once

#include "deck/symbols.h"
#include "replay/normalize.h"
#include "replay/supervisor.h"

enum {
    // The others are written in formats that change from one .NET version to the next.
    PORTABLE_PARTS = 1 << PART_CODE | 1 << PART_RODATA | 1 << PART_RELOCS | 1 << PART_EH,
    NO_PARTNER = -1,
};

// A range of MethodIndex.generated_names.
typedef struct {
    uint32_t first;
    uint32_t count;
} NameRange;

// One result, with the stems of generated names in place of those names.
typedef struct {
    uint64_t code;                       // of PORTABLE_PARTS
    uint32_t parts[COMPARED_PART_COUNT]; // shortened
    NameRange references;                // the generated names that it refers to, in order
    bool has_unknown;                    // it refers to something that the deck does not identify
} ResultDigest;

typedef struct {
    uint64_t
        name; // a hash of its signature and tier, without assemblies, and with the stems of generated names
    ResultDigest recorded;
    NameRange own_names; // the generated names in its signature
    uint64_t metrics;    // an offset in MethodIndex.metrics, plus 1
    uint32_t identity;   // a hash of what `name` leaves out: assemblies, and where OSR code is entered
    uint32_t id;         // part of the context's id
    uint32_t shape_hash; // NondeterminismHash, shortened
    uint32_t index_hash;
    uint32_t normalized; // an index of MethodIndex.normalized, plus 1; or 0
    uint32_t number;
    uint32_t il_bytes;
    uint32_t code_bytes;
    int32_t partner;    // its index in the other deck's summaries, or NO_PARTNER
    uint8_t verdict;    // of its replay, where the deck is thin
    bool is_unfinished; // the JIT crashed or hung, so there is no result
    bool had_choice;    // its partner was one of several alike
} MethodSummary;

typedef struct {
    const GPtrArray *decks;
    uint32_t deck;
    bool is_format_1_subset; // as in ExactStyle
    const Crew *crew;

    VECTOR(MethodSummary) summaries; // in the deck's order
    VECTOR(ResultDigest) normalized;
    VECTOR(GeneratedName) generated_names;
    WordMap static_constructors; // from hash_declaring_class to 1 + an index of `summaries`
    WordMap handle_regions;      // the upper bits of its methods' handles
    Buffer metrics;
    GHashTable *details; // from the number of a context that did not replay to why
    uint64_t features;   // stands for the instruction sets of the first context
    GPtrArray *notes;    // sentences
} MethodIndex;

// Set the first four members. `contexts` holds ContextRef, of which it takes its own deck's. A thin deck is
// replayed.
bool method_index_build(MethodIndex *index, const GArray *contexts, Error *error);

// Replays some summaries with normalized answers, and sets `normalized` of those that compile. `selected`
// holds their indexes as uint32_t, in order.
bool method_index_normalize(MethodIndex *index, const GArray *selected, Error *error);

// The normalized result where there is one, else the recorded one.
const ResultDigest *get_best_digest(const MethodIndex *index, const MethodSummary *summary);

// A bit for each Part that differs.
uint32_t get_differing_parts(const ResultDigest *one, const ResultDigest *other);

// Stands for the class that declares a method or a field, in any process.
uint64_t hash_declaring_class(Symbols *symbols, uint64_t member);

// Steps through a summary's metrics.
Cursor method_index_get_metrics(const MethodIndex *index, const MethodSummary *summary);
bool method_index_next_metric(Cursor *metrics, const char **name, double *value);

void method_index_free(MethodIndex *index);
