// One compile: the method, what the JIT asked about it, and what it made.
#pragma once

#include "base/word_map.h"
#include "deck/session.h"
#include "jit/result.h"

// Decks store these numbers.
typedef enum {
    TIER_MIN_OPTS,
    TIER_FULL_OPTS,
    TIER_0,
    TIER_0_INSTRUMENTED,
    TIER_1,
    TIER_1_INSTRUMENTED,
    TIER_1_OSR,
    TIER_1_OSR_INSTRUMENTED,
    TIER_0_FULL_OPTS,
    TIER_0_MIN_OPTS,
    TIER_0_FULL_OPTS_MIN_OPTS,
    TIER_COUNT,
} Tier;

// As the JIT's listing header spells them.
extern const char *const tier_names[TIER_COUNT];

static inline bool tier_is_osr(Tier tier)
{
    return tier == TIER_1_OSR || tier == TIER_1_OSR_INSTRUMENTED;
}

static inline bool tier_is_min_opts(Tier tier)
{
    return tier == TIER_MIN_OPTS || tier == TIER_0 || tier == TIER_0_INSTRUMENTED ||
           tier == TIER_0_MIN_OPTS || tier == TIER_0_FULL_OPTS_MIN_OPTS;
}

// `marks` are Result.marks.
Tier tier_of(const Interface *interface, uint64_t jit_flags, uint32_t marks, bool has_instrumentation);

enum {
    // Some of its handles can be reused: those of dynamic methods, collectible types and crossgen2.
    CONTEXT_TRANSIENT = 1,
    // A callee counted as not inlinable only because the JIT had marked it so in an earlier compile.
    CONTEXT_INHERITED_MARKS = 2,
    CONTEXT_ALL_FLAGS = 3,
};

// The same for the same compile in any process: handles count only by their order and their names.
typedef struct {
    uint64_t words[2];
} ContextId;

enum {
    CONTEXT_ID_TEXT_SIZE = 33
};

void context_id_format(ContextId id, char text[CONTEXT_ID_TEXT_SIZE]);

// What is known of a context without reading its entries.
typedef struct {
    ContextId id;
    const char *name; // as the JIT's listing header spells it
    const char *assembly;
    Tier tier;
    Ending ending;
    uint32_t jit_status;
    uint32_t flags;
    uint32_t il_bytes;
    uint32_t code_bytes;
    uint32_t microseconds; // in the application, so with the runtime's share
    uint64_t code_address;

    // Optional columns. Each is zero or empty in a context of format 1.
    uint64_t start_microseconds; // since the session's start, rounded up
    Bytes set_flags;       // the handle of each method whose no-inline flag this compile set, as varints
    Bytes inherited_flags; // for each no-inline flag that it read, a fixed64 key from deck/no_inline_keys.h
    Bytes variant_failure; // the index of a variant whose JIT failed in this compile as one byte, then a
                           // message
} ContextHead;

// A naming is the list of entries that the JIT needs to print one handle's name. The first entry's first word
// is the handle. An index maps handles to `const EntryList *`.
static inline uint64_t naming_handle(EntryList naming)
{
    return naming.entries[0]->words[0];
}

// Of addresses, only those that constructStringLiteral gives have a naming.
static inline bool word_has_naming(uint8_t kind, bool in_literal_entry)
{
    return (kind >= WORD_METHOD) | (in_literal_entry & (kind == WORD_ADDRESS));
}

typedef struct {
    const Session *session;
    ContextHead head;
    EntryList asked; // by the application's JIT, in order; the first is compileMethod
    // For each of the session's variants, the answers that it saw where they are not in `asked`.
    EntryList variants[SESSION_MAX_VARIANTS];
    const EntryList *own_namings; // of handles that can be reused, and provisional ones
    size_t own_naming_count;
    const WordMap *own_naming_index;
    const WordMap *shared_naming_index;
    bool has_result;
    Bytes parts[PART_COUNT];
} Context;

// `index` is emptied and filled.
void context_set_own_namings(Context *context, const EntryList *namings, size_t count, WordMap *index);

// Whether the handle's naming is this context's own, as for one that can be reused.
static inline bool context_owns_naming(const Context *context, uint64_t handle)
{
    return context->own_naming_count > 0 && word_map_get(context->own_naming_index, handle);
}

// Empty where the handle has none.
EntryList context_naming(const Context *context, uint64_t handle);

// The first entry of that call, or NULL. `call` may be NULL.
const Entry *entries_find_call(EntryList list, const Call *call);

// The handle of the method being compiled.
uint64_t context_method(const Context *context);
