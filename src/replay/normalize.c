#include "replay/normalize.h"

#include "deck/il_reader.h"
#include "iface/visit.h"

enum {
    NORMAL_BYTE = 0x5a,
    NO_HINT = 0,
    ACCESS_DIRECT = 0, // InfoAccessType
    ACCESS_THROUGH_CELL = 1,
    NO_SIZE_CHECK = 0xffff,
    MAX_INDIRECTIONS = 4, // more means that a helper does the lookup, and there is no slot
    // A synthetic index is past any real one, and fits 32 bits when it is scaled.
    FIRST_INDEX = 1 << 16,
    INDEX_COUNT = 1 << 23,
    INDEX_ALIGNMENT = 8,
};

#define NORMAL_WORD UINT64_C(0x5a5a5a5a5a5a5a5a)

typedef struct {
    Symbols *symbols;
    const Context *context;
    const Interface *interface;
    const Call *get_cookie;
    const Call *get_content;
    const Call *get_init_flag;
    const Call *get_thread_static_index;
    const Call *get_class_id; // .NET 8 numbers the classes that have statics
} Normalizer;

static Normalizer make_normalizer(Symbols *symbols)
{
    const Interface *interface = symbols->interface;
    return (Normalizer){.symbols = symbols,
                        .context = symbols->context,
                        .interface = interface,
                        .get_cookie = interface_call(interface, "getGSCookie"),
                        .get_content = interface_call(interface, "getStaticFieldContent"),
                        .get_init_flag = interface_call(interface, "getIsClassInitedFlagAddress"),
                        .get_thread_static_index = interface_call(interface, "getThreadLocalFieldInfo"),
                        .get_class_id = interface_call(interface, "getClassDomainID")};
}

bool is_hash_seed(const Context *context, uint64_t field)
{
    static const char *const seeds[] = {"System.Marvin:<DefaultSeed>k__BackingField",
                                        "System.HashCode:s_seed", NULL};
    g_autoptr(GString) name = g_string_new(NULL);
    return name_handle(name, context, field, NULL) && g_strv_contains(seeds, name->str);
}

static bool is_seed_entry(const Normalizer *normalizer, const Entry *entry)
{
    return entry_is_call(entry, normalizer->get_content) && entry->key_count > 0 &&
           is_hash_seed(normalizer->context, entry->words[0]);
}

// A number that the runtime assigned in order of first use. The pointers are into an entry.
typedef struct {
    uint64_t meaning;           // a hash of what it stands for
    const uint64_t *index;      // NULL where the entry has none
    const uint64_t *size_check; // of a dictionary slot
    uint64_t signature;         // likewise
    bool has_no_slot;
} AssignedIndex;

// The last of the offsets is the slot's.
static void find_slot_words(const Value *value, void *state)
{
    AssignedIndex *slot = state;
    if (value->form != VALUE_WORD || !value->in_answer) {
        return;
    }
    if (value_is_named(value, "signature")) {
        slot->signature = value->word;
    } else if (value_is_named(value, "indirections")) {
        slot->has_no_slot = value->word > MAX_INDIRECTIONS;
    } else if (value_is_named(value, "sizeOffset")) {
        slot->size_check = value->place;
    } else if (value_is_named(value, "offsets")) {
        slot->index = value->place;
    }
}

static bool gives_slot_signature(const Symbols *symbols, const Entry *entry)
{
    const uint8_t *kinds = entry_kinds(entry);
    for (size_t i = entry->key_count; symbols->lookup_entries.count > 0 && i < entry->word_count; i++) {
        if (kinds[i] == WORD_ADDRESS && entry->words[i] &&
            word_map_get(&symbols->lookup_entries, entry->words[i])) {
            return true;
        }
    }
    return false;
}

// A slot whose types were not recorded is not found, so that it keeps its index and a move shows.
static AssignedIndex find_assigned_index(const Normalizer *normalizer, const Entry *entry)
{
    Symbols *symbols = normalizer->symbols;
    if (entry->threw || entry->key_count == 0 || entry->word_count == entry->key_count) {
        return (AssignedIndex){0};
    }
    if (entry_is_call(entry, normalizer->get_class_id)) {
        return (AssignedIndex){.meaning = symbols_hash_address(symbols, entry->words[0]),
                               .index = &entry->words[entry->key_count]};
    }
    if (entry_is_call(entry, normalizer->get_thread_static_index)) {
        // The index is that of the field's class, which has one for references and one for other fields.
        const Entry *owner = entries_find_call(context_naming(normalizer->context, entry->words[0]),
                                               normalizer->interface->known.getFieldClass);
        uint64_t cls = owner ? entry_value(normalizer->interface, owner, "result").word : 0;
        size_t generated_count = symbols->generated_names.count;
        const char *name = symbols_describe_handle(symbols, cls, SYMBOL_IDENTITY);
        symbols->generated_names.count = generated_count;
        return (AssignedIndex){
            .meaning = XXH3_64bits_withSeed(name, strlen(name), entry->words[entry->key_count - 1]),
            .index = &entry->words[entry->key_count]};
    }
    AssignedIndex slot = {0};
    if (gives_slot_signature(symbols, entry)) {
        entry_visit(normalizer->interface, entry, find_slot_words, &slot);
        slot.meaning = symbols_hash_address(symbols, slot.signature);
    }
    return slot.size_check && !slot.has_no_slot ? slot : (AssignedIndex){0};
}

// `word` points into `original`, or is NULL.
static void replace_word(Entry *copy, const Entry *original, const uint64_t *word, uint64_t value)
{
    if (word) {
        copy->words[word - original->words] = value;
    }
}

// Before .NET 10, a helper's address is the result where it is direct, and else `indirection`.
static void make_indirect(const Interface *interface, Entry *entry)
{
    Value access = entry_value(interface, entry, "accessType");
    Value direct = entry_value(interface, entry, "result");
    Value indirect = entry_value(interface, entry, "indirection");
    if (access.place) {
        replace_word(entry, entry, access.place,
                     access.word == ACCESS_DIRECT ? ACCESS_THROUGH_CELL : access.word);
    } else if (indirect.place && direct.word) {
        replace_word(entry, entry, indirect.place, direct.word);
        replace_word(entry, entry, direct.place, 0);
    }
}

// Each recorded index, or slot, gets one synthetic index.
typedef struct {
    WordMap by_source;
    WordMap in_use;
} IndexMap;

static uint64_t map_index(IndexMap *indexes, const Entry *entry, const AssignedIndex *assigned)
{
    uint64_t source = assigned->signature ? assigned->signature
                                          : hash_mix(assigned->meaning, *assigned->index + entry->call) | 1;
    uint64_t *index = word_map_slot(&indexes->by_source, source);
    if (!*index) {
        *index = FIRST_INDEX + assigned->meaning % INDEX_COUNT;
        while ((*word_map_slot(&indexes->in_use, *index))++) {
            ++*index;
        }
    }
    return *index * INDEX_ALIGNMENT;
}

// A P/Invoke's stub holds its target where that has been bound, and else loads it from a cell. This makes
// both forms hold it.
static void remove_target_load(const Normalizer *normalizer, const Entry *original, Entry *copy)
{
    static const uint8_t load[] = {IL_CONV_I, IL_LDIND_I};
    const Interface *interface = normalizer->interface;
    EntryList naming = context_naming(normalizer->context, entry_value(interface, original, "ftn").word);
    if (!entries_find_call(naming, interface->optional.methodImport)) {
        return;
    }
    Bytes body = entry_value(interface, original, "il").bytes;
    uint8_t *copied_body = (uint8_t *)entry_value(interface, copy, "il").bytes.data;
    for (IlInstruction instruction = {0}; il_next_address(body, &instruction);) {
        size_t next = instruction.next_offset;
        if (next + sizeof load <= body.size && memcmp(body.data + next, load, sizeof load) == 0) {
            copied_body[next + 1] = IL_NOP;
        }
    }
}

static void normalize_answer(const Normalizer *normalizer, IndexMap *indexes, const Entry *original,
                             Entry *copy)
{
    const Interface *interface = normalizer->interface;
    AssignedIndex assigned = find_assigned_index(normalizer, original);
    if (assigned.index) {
        replace_word(copy, original, assigned.index, map_index(indexes, original, &assigned));
        replace_word(copy, original, assigned.size_check, NO_SIZE_CHECK);
    } else if (entry_is_call(copy, normalizer->get_cookie)) {
        Value cookie = entry_value(interface, copy, "cookie");
        replace_word(copy, copy, cookie.place, cookie.word ? NORMAL_WORD : 0);
    } else if (entry_is_call(copy, normalizer->get_init_flag)) {
        replace_word(copy, copy, entry_value(interface, copy, "offset").place, 0);
    } else if (symbols_is_entry_point_call(normalizer->symbols, copy->call)) {
        make_indirect(interface, copy);
    } else if (entry_has_il(interface, original) && entry_has_generated_il(original)) {
        remove_target_load(normalizer, original, copy);
    } else if (is_seed_entry(normalizer, original)) {
        Bytes seed = entry_value(interface, copy, "value").bytes;
        if (seed.data) {
            memset((uint8_t *)seed.data, NORMAL_BYTE, seed.size);
        }
    }
}

static void map_il_addresses(const Symbols *symbols, Entry *copy)
{
    Bytes body = entry_value(symbols->interface, copy, "il").bytes;
    for (IlInstruction instruction = {0}; il_next_address(body, &instruction);) {
        uint64_t synthetic = symbols_map_address(symbols, load_word(instruction.operand.data, 8));
        if (synthetic) {
            memcpy((uint8_t *)instruction.operand.data, &synthetic, sizeof synthetic);
        }
    }
}

static Entry *copy_with_synthetic_addresses(const Symbols *symbols, const Entry *entry, Arena *arena)
{
    Entry *copy = arena_copy(arena, entry, entry->size);
    const uint8_t *kinds = entry_kinds(entry);
    for (size_t i = 0; i < entry->word_count; i++) {
        uint64_t synthetic = symbols_map_word(symbols, &entry->words[i], kinds[i]);
        copy->words[i] = synthetic ? synthetic : entry->words[i];
    }
    if (entry_has_il(symbols->interface, entry) && entry_has_generated_il(entry)) {
        map_il_addresses(symbols, copy);
    }
    return copy;
}

static bool is_hint(const Interface *interface, const Entry *entry)
{
    return entry_is_call(entry, interface->known.getRelocTypeHint) && entry->key_count == 1 &&
           entry->word_count == 2;
}

static const Entry *make_hint(const Interface *interface, uint64_t address, uint64_t hint, Arena *arena)
{
    Draft draft = {.call = interface->known.getRelocTypeHint->id, .key_count = 1};
    draft_put(&draft, WORD_ADDRESS, address);
    draft_put(&draft, WORD_NUMBER, hint);
    const Entry *entry = draft_to_entry(&draft, 0, arena);
    draft_free(&draft);
    return entry;
}

// The JIT may have asked only about the address plus an offset. This shapes a listing, never a verdict.
static uint64_t find_recorded_hint(const GPtrArray *hints, uint64_t address)
{
    uint64_t hint = NO_HINT;
    uint64_t least_distance = UINT64_C(1) << SYNTHETIC_RANGE_BITS;
    for (guint i = 0; i < hints->len && least_distance > 0; i++) {
        const Entry *entry = hints->pdata[i];
        uint64_t distance = MAX(entry->words[0], address) - MIN(entry->words[0], address);
        if (distance < least_distance) {
            least_distance = distance;
            hint = entry->words[1];
        }
    }
    return hint;
}

EntryList normalize_entries(Symbols *symbols, AddressMapping mapping, Arena *arena)
{
    Normalizer normalizer = make_normalizer(symbols);
    EntryList recorded = symbols->context->asked;
    if (symbols->context->session->ahead_of_time) {
        return recorded;
    }
    const Entry **entries =
        (const Entry **)arena_take(arena, (recorded.count + symbols->origins.count) * sizeof *entries);
    size_t count = 0;
    g_autoptr(GPtrArray) hints = g_ptr_array_new();
    IndexMap indexes = {0};
    for (size_t i = 0; i < recorded.count; i++) {
        const Entry *entry = recorded.entries[i];
        if (!is_hint(symbols->interface, entry)) {
            Entry *copy = copy_with_synthetic_addresses(symbols, entry, arena);
            if (mapping == ADDRESSES_NORMALIZED) {
                normalize_answer(&normalizer, &indexes, entry, copy);
            }
            entries[count++] = copy;
        } else if (mapping == ADDRESSES_RELOCATED) {
            g_ptr_array_add(hints, (void *)entry);
            entries[count++] = entry;
        }
    }
    // An address that has no hint gets that of the nearest one, which is then its own origin.
    for (size_t i = 0; i < symbols->origins.count; i++) {
        const Origin *origin = &symbols->origins.items[i];
        if (origin->synthetic) {
            entries[count++] = make_hint(symbols->interface, origin->synthetic,
                                         find_recorded_hint(hints, origin->address), arena);
        }
    }
    word_map_free(&indexes.by_source);
    word_map_free(&indexes.in_use);
    return (EntryList){.entries = entries, .count = count};
}

NondeterminismHash hash_nondeterminism(Symbols *symbols)
{
    Normalizer normalizer = make_normalizer(symbols);
    const Context *context = symbols->context;
    NondeterminismHash hash = {0};
    for (size_t i = 0; !context->session->ahead_of_time && i < context->asked.count; i++) {
        const Entry *entry = context->asked.entries[i];
        AssignedIndex assigned = find_assigned_index(&normalizer, entry);
        if (assigned.index) {
            hash.indexes = hash_mix(hash_mix(hash.indexes + 1, assigned.meaning), *assigned.index);
            continue;
        }
        bool is_cookie = entry_is_call(entry, normalizer.get_cookie);
        if (!is_cookie && !is_hint(symbols->interface, entry) &&
            !symbols_is_entry_point_call(symbols, entry->call) && !is_seed_entry(&normalizer, entry)) {
            continue;
        }
        for (size_t j = entry->key_count; j < entry->word_count; j++) {
            uint64_t word = entry->words[j];
            bool is_address = entry_kinds(entry)[j] >= WORD_ADDRESS && !is_cookie;
            hash.shape = hash_mix(hash.shape + 1, is_address ? word != 0 : word);
        }
        Bytes strings = entry_strings(entry);
        hash.shape = strings.size ? XXH3_64bits_withSeed(strings.data, strings.size, hash.shape) : hash.shape;
    }
    return hash;
}
