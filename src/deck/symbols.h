// What the addresses and tokens in one context's code stand for. Each came from an answer, and is described
// by the query, in terms that are the same in every process and build.
#pragma once

#include "deck/names.h"

// Which addresses a compile of the context was given.
typedef enum {
    ADDRESSES_RECORDED,
    // Each address that is no class, method or field is replaced by a synthetic one that depends only on what
    // it stands for. Each has a range of its own, so an offset that the JIT adds is never mistaken.
    ADDRESSES_RELOCATED,
    ADDRESSES_NORMALIZED, // and so are the handles of classes, methods and fields
} AddressMapping;

typedef enum {
    SYMBOL_SHORT,     // for listings
    SYMBOL_QUALIFIED, // with assemblies
    // With assemblies, and with the stems of generated names, which are added to Symbols.generated_names.
    SYMBOL_IDENTITY,
    SYMBOL_STEM, // the same without assemblies
} SymbolForm;

typedef struct {
    uint64_t stem_hash;
    uint64_t key; // stands for the whole name, with its type and assembly
} GeneratedName;

// Where an address came from.
typedef struct {
    uint64_t address;
    const Entry *entry;   // whose answer it is; NULL for a handle that has a naming
    const char *field;    // of that answer
    const uint64_t *word; // in the entry; NULL for an address in IL
    uint32_t il_ordinal;  // for an address in IL, from 1
    uint64_t size;        // of what it points to, where that is known; else 0
    uint64_t synthetic;   // its replacement, or 0
} Origin;

typedef struct {
    bool is_format_1_subset; // as in ExactStyle
    bool has_unknown;        // set by a description that does not identify its subject
    VECTOR(GeneratedName) generated_names;
    uint32_t code_size; // symbols_load sets the recorded one, which a caller that replays must replace
    uint64_t cookie;    // the value that guards the stack, or 0

    // The rest is for symbols.c and symbol_text.c.
    const Context *context;
    const Interface *interface;
    uint8_t call_traits[ENTRY_MAX_CALLS];
    VECTOR(Origin) origins;
    VECTOR(uint32_t) sized_origins;
    WordMap origin_by_address; // each of these gives 1 + an index of `origins`
    WordMap origin_by_word;
    WordMap origin_by_range;
    WordMap lookup_entries; // from a slot's signature, or hash_token, to the entry that has its types
    VECTOR(const Entry *) literal_entries;
    AddressMapping mapping;
    uint64_t code_address;
    SymbolForm form; // of the description at hand
    bool describes_address;
    ExactStyle style;
    GString *text;
} Symbols;

enum {
    SYNTHETIC_RANGE_BITS = 24,
};

// Where a compile with ADDRESSES_NORMALIZED puts its code, apart from every synthetic address.
#define NORMALIZED_CODE_ADDRESS (UINT64_C(1) << 44)

static inline uint64_t hash_token(uint64_t scope, uint64_t token)
{
    return hash_mix(hash_mix(0, scope), token) | 1;
}

Symbols *symbols_new(bool is_format_1_subset);
void symbols_free(Symbols *symbols); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_free)

// The other functions answer for this context, as long as it holds. Ahead of time, `mapping` has no effect.
void symbols_load(Symbols *symbols, const Context *context, AddressMapping mapping);

// Returns the synthetic address for a word of the context's entries, or for a recorded address, or else 0.
uint64_t symbols_map_word(const Symbols *symbols, const uint64_t *word, uint8_t kind);
uint64_t symbols_map_address(const Symbols *symbols, uint64_t address);

// Returns the origin of exactly that recorded address, or NULL.
const Origin *symbols_find_origin(const Symbols *symbols, uint64_t address);

// Whether the runtime answers the call with a function's address or with that of a cell, whichever it has at
// the time.
bool symbols_is_entry_point_call(const Symbols *symbols, uint32_t call);

// Whether the runtime generated the IL in `entry`, as opposed to a library or the program.
bool is_runtime_stub(const Context *context, const Entry *entry);

// Each description holds until the next. This one is NULL unless the address is one that the compile was
// given, or lies within the known extent of one: `"Hello"`, `static(Program:count)`, `counters+0x18`.
const char *symbols_describe_address(Symbols *symbols, uint64_t address, SymbolForm form);
const char *symbols_describe_origin(Symbols *symbols, const Origin *origin, SymbolForm form);
const char *symbols_describe_handle(Symbols *symbols, uint64_t handle, SymbolForm form);

// The class that a handler catches; NULL where the token was not resolved.
const char *symbols_describe_caught(Symbols *symbols, uint32_t token, SymbolForm form);

// The literal that the code asks SYMBOL_LAZY_LITERAL for, by its token's low 24 bits; NULL where there is
// none.
const char *symbols_lazy_literal(Symbols *symbols, uint32_t row);
// All of the context's.
const char *symbols_lazy_literals(Symbols *symbols);

// Stands for the identity of a recorded handle or address; 0 where it has no origin.
uint64_t symbols_hash_address(Symbols *symbols, uint64_t address);

// Appends "; static readonly Class:Field = 0x2A" for each value that the JIT was given.
void symbols_list_values(Symbols *symbols, GString *lines);

// Appends a line for each thread static, and each class, whose statics the code finds by a bare index.
void symbols_list_indexed_statics(Symbols *symbols, GString *lines);

#define SYMBOL_LAZY_LITERAL "CORINFO_HELP_STRCNS"
#define SYMBOL_UNKNOWN "unknown"
#define SYMBOL_COOKIE "stack cookie"
