// Finds the origin of each address in a context. symbol_text.c describes them.
#include "deck/symbols.h"

#include "deck/il_reader.h"
#include "dotnet/metadata.h"
#include "iface/codec.h"
#include "iface/visit.h"
#include "jit/answers.h"

// Symbols.call_traits
enum {
    GIVES_ADDRESSES = 1,
    GIVES_ENTRY_POINT = 2,
    // Whether two such calls give one address depends on the process, so each answer gets its own
    // replacement.
    MAPS_EACH_ANSWER = 4,
    GIVES_COUNTERS = 8,
};

enum {
    RANGE_COUNT_BITS = 20,
    COUNTER_SIZE = 8,
};

#define FIRST_SYNTHETIC_ADDRESS (UINT64_C(1) << 45)

Symbols *symbols_new(bool is_format_1_subset)
{
    Symbols *symbols = g_new0(Symbols, 1);
    symbols->is_format_1_subset = is_format_1_subset;
    symbols->text = g_string_new(NULL);
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    if (symbols) {
        free(symbols->generated_names.items);
        free(symbols->origins.items);
        free(symbols->sized_origins.items);
        free((void *)symbols->literal_entries.items);
        word_map_free(&symbols->origin_by_address);
        word_map_free(&symbols->origin_by_word);
        word_map_free(&symbols->origin_by_range);
        word_map_free(&symbols->lookup_entries);
        g_string_free(symbols->text, TRUE);
        g_free(symbols);
    }
}

// These point into metadata, and never get into code.
static bool is_signature_part(const char *name)
{
    return strcmp(name, "args") == 0 || strcmp(name, "methodSignature") == 0;
}

static bool is_nameless(WordKind kind)
{
    return kind == WORD_ADDRESS || kind == WORD_CELL || kind == WORD_OBJECT;
}

static void set_interface(Symbols *symbols, const Interface *interface)
{
    static const char *const entry_point_calls[] = {"getHelperFtn", "getFunctionEntryPoint",
                                                    "getAddressOfPInvokeTarget", NULL};
    static const char *const separately_mapped_calls[] = {"getFunctionFixedEntryPoint",
                                                          "getIsClassInitedFlagAddress", NULL};
    symbols->interface = interface;
    for (size_t id = 0; id < interface->call_count; id++) {
        const Call *call = &interface->calls[id];
        uint8_t traits = call->hook == HOOK_INSTRUMENTATION ? GIVES_COUNTERS : 0;
        for (const Op *op = call->ops + call->key_op_count; op < call->ops + call->op_count; op++) {
            if (op->code == OP_CONTENT ||
                (op->code == OP_U64 && is_nameless(op->kind) && !is_signature_part(op->name))) {
                traits |= GIVES_ADDRESSES;
            }
        }
        if (g_strv_contains(entry_point_calls, call->name)) {
            traits |= GIVES_ENTRY_POINT | MAPS_EACH_ANSWER;
        } else if (g_strv_contains(separately_mapped_calls, call->name)) {
            traits |= MAPS_EACH_ANSWER;
        }
        symbols->call_traits[id] = call == interface->known.getArgNext ? 0 : traits;
    }
}

bool symbols_is_entry_point_call(const Symbols *symbols, uint32_t call)
{
    return symbols->call_traits[call] & GIVES_ENTRY_POINT;
}

// The first origin of an address stands, unless it is a handle too.
static void add_origin(Symbols *symbols, Origin origin)
{
    uint64_t *index = word_map_slot(&symbols->origin_by_address, origin.address);
    bool is_mapped_alone = origin.word && (symbols->call_traits[origin.entry->call] & MAPS_EACH_ANSWER);
    if (*index && !is_mapped_alone) {
        if (!origin.entry) {
            symbols->origins.items[*index - 1] = origin;
        }
        return;
    }
    VECTOR_PUSH(&symbols->origins, origin);
    *index = *index ? *index : symbols->origins.count;
    if (is_mapped_alone) {
        *word_map_slot(&symbols->origin_by_word, (uintptr_t)origin.word) = symbols->origins.count;
    }
    if (origin.size > 0) {
        VECTOR_PUSH(&symbols->sized_origins, (uint32_t)symbols->origins.count - 1);
    }
}

typedef struct {
    Symbols *symbols;
    const Entry *entry;
    uint64_t last_offset; // of a schema's items, which precede its counters' address
} AnswerScan;

static void add_answer_value(const Value *value, void *state)
{
    AnswerScan *scan = state;
    Symbols *symbols = scan->symbols;
    if (value->form != VALUE_WORD || !value->in_answer) {
        return;
    }
    bool gives_counters = symbols->call_traits[scan->entry->call] & GIVES_COUNTERS;
    if (gives_counters && value_is_named(value, "offset")) {
        scan->last_offset = MAX(scan->last_offset, value->word);
    }
    if (!is_nameless(value->kind) || !value->word || is_signature_part(value->name)) {
        return;
    }
    if (value_is_named(value, "cookie")) {
        symbols->cookie = value->word;
    } else if (entry_is_call(scan->entry, symbols->interface->known.constructStringLiteral) &&
               context_naming(symbols->context, value->word).count > 0) {
        add_origin(symbols, (Origin){.address = value->word, .field = value->name});
    } else {
        add_origin(symbols, (Origin){.address = value->word,
                                     .entry = scan->entry,
                                     .field = value->name,
                                     .word = value->place,
                                     .size = gives_counters ? scan->last_offset + COUNTER_SIZE : 0});
    }
}

static void add_literal(Symbols *symbols, const Entry *entry)
{
    const Interface *interface = symbols->interface;
    Value text = entry_value(interface, entry, "text");
    if (text.form == VALUE_BYTES && entry_value(interface, entry, "start").word == 0 &&
        text.bytes.size == entry_value(interface, entry, "result").word * sizeof(uint16_t)) {
        VECTOR_PUSH(&symbols->literal_entries, entry);
    }
}

bool is_runtime_stub(const Context *context, const Entry *entry)
{
    const Interface *interface = context->session->interface;
    EntryList naming = context_naming(context, entry_value(interface, entry, "ftn").word);
    const Entry *name = entries_find_call(naming, interface->known.printMethodName);
    const Entry *token = entries_find_call(naming, interface->known.getMethodDefFromMethod);
    const char *text = name ? (const char *)entry_value(interface, name, "result").bytes.data : NULL;
    // A method that has both a token and generated IL is a P/Invoke, an accessor or a thunk.
    return (text && g_str_has_prefix(text, "IL_STUB_")) ||
           (token && (entry_value(interface, token, "result").word & TOKEN_ROW_MASK));
}

// Outside the runtime's own stubs, only a conversion to a native integer shows that a constant is an address.
static void add_il_addresses(Symbols *symbols, const Entry *entry)
{
    Bytes body = entry_value(symbols->interface, entry, "il").bytes;
    uint32_t ordinal = 0;
    for (IlInstruction instruction = {0}; il_next_address(body, &instruction);) {
        uint8_t next = instruction.next_offset < body.size ? body.data[instruction.next_offset] : 0;
        if (next == IL_CONV_I || next == IL_CONV_U || is_runtime_stub(symbols->context, entry)) {
            add_origin(symbols, (Origin){.address = load_word(instruction.operand.data, 8),
                                         .entry = entry,
                                         .il_ordinal = ++ordinal});
        }
    }
}

static void add_entry(Symbols *symbols, const Entry *entry)
{
    const Interface *interface = symbols->interface;
    const uint8_t *kinds = entry_kinds(entry);
    // Every handle in a query was in an answer before.
    for (size_t i = entry->key_count; i < entry->word_count; i++) {
        if (kinds[i] >= WORD_METHOD && word_is_handle(kinds[i], entry->words[i])) {
            add_origin(symbols, (Origin){.address = word_handle(kinds[i], entry->words[i])});
        }
    }
    if (symbols->call_traits[entry->call] & GIVES_ADDRESSES) {
        entry_visit(interface, entry, add_answer_value, &(AnswerScan){.symbols = symbols, .entry = entry});
    } else if (entry_is_call(entry, interface->known.getStringLiteral)) {
        add_literal(symbols, entry);
    } else if (entry_has_il(interface, entry) && entry_has_generated_il(entry)) {
        add_il_addresses(symbols, entry);
    } else if (entry_is_call(entry, interface->optional.slotTypes) ||
               entry_is_call(entry, interface->optional.lookupParameters) ||
               entry_is_call(entry, interface->optional.tokenTypes)) {
        uint64_t key = entry_value(interface, entry, "signature").word;
        if (entry_is_call(entry, interface->optional.tokenTypes)) {
            key = hash_token(entry_value(interface, entry, "scope").word,
                             entry_value(interface, entry, "token").word);
        }
        if (key) {
            *word_map_slot(&symbols->lookup_entries, key) = (uintptr_t)entry;
        }
    }
}

// Gives the origin a range that follows from its identity. Origins of one identity get ranges in their order.
static void assign_synthetic_address(Symbols *symbols, size_t index)
{
    enum {
        TAG_MASK = 3, // the JIT may test a handle's lowest bits
        ALIGNMENT = 16,
    };
    Origin *origin = &symbols->origins.items[index];
    const char *identity = symbols_describe_origin(symbols, origin, SYMBOL_IDENTITY);
    uint64_t hash = XXH3_64bits(identity, strlen(identity));
    for (;; hash = hash_mix(hash, 1)) {
        uint64_t start = FIRST_SYNTHETIC_ADDRESS + (hash >> (64 - RANGE_COUNT_BITS) << SYNTHETIC_RANGE_BITS);
        uint64_t *owner = word_map_slot(&symbols->origin_by_range, start >> SYNTHETIC_RANGE_BITS);
        const Origin *rival = *owner ? &symbols->origins.items[*owner - 1] : NULL;
        // A query that was repeated has one replacement for all of its answers.
        bool is_repeat = rival && origin->word && rival->word &&
                         (symbols->call_traits[origin->entry->call] & MAPS_EACH_ANSWER) &&
                         entry_has_key(rival->entry, entry_key(origin->entry));
        if (!rival || is_repeat) {
            // It lies in the second quarter of its range, with room for offsets of either sign.
            uint64_t quarter = UINT64_C(1) << (SYNTHETIC_RANGE_BITS - 2);
            uint64_t tag = origin->entry ? 0 : origin->address & TAG_MASK;
            origin->synthetic = start + quarter + (hash % quarter & ~(uint64_t)(ALIGNMENT - 1)) + tag;
            *owner = rival ? *owner : index + 1;
            return;
        }
    }
}

void symbols_load(Symbols *symbols, const Context *context, AddressMapping mapping)
{
    if (symbols->interface != context->session->interface) {
        set_interface(symbols, context->session->interface);
    }
    mapping = context->session->ahead_of_time ? ADDRESSES_RECORDED : mapping;
    symbols->context = context;
    symbols->mapping = mapping;
    symbols->code_address =
        mapping == ADDRESSES_NORMALIZED ? NORMALIZED_CODE_ADDRESS : context->head.code_address;
    symbols->origins.count = symbols->sized_origins.count = symbols->literal_entries.count = 0;
    symbols->cookie = 0;
    symbols->code_size = context->head.code_bytes;
    word_map_clear(&symbols->origin_by_address);
    word_map_clear(&symbols->origin_by_word);
    word_map_clear(&symbols->origin_by_range);
    word_map_clear(&symbols->lookup_entries);
    for (size_t i = 0; i < context->asked.count; i++) {
        add_entry(symbols, context->asked.entries[i]);
    }
    // The ranges must not fill up.
    size_t mapped_count =
        mapping == ADDRESSES_RECORDED ? 0 : MIN(symbols->origins.count, 1 << (RANGE_COUNT_BITS - 1));
    for (size_t i = 0; i < mapped_count; i++) {
        if (symbols->origins.items[i].entry || mapping == ADDRESSES_NORMALIZED) {
            assign_synthetic_address(symbols, i);
        }
    }
    symbols->generated_names.count = 0;
    symbols->has_unknown = false;
}

const Origin *symbols_find_origin(const Symbols *symbols, uint64_t address)
{
    uint64_t index = address ? word_map_get(&symbols->origin_by_address, address) : 0;
    return index ? &symbols->origins.items[index - 1] : NULL;
}

uint64_t symbols_map_address(const Symbols *symbols, uint64_t address)
{
    const Origin *origin = symbols_find_origin(symbols, address);
    return origin ? origin->synthetic : 0;
}

uint64_t symbols_map_word(const Symbols *symbols, const uint64_t *word, uint8_t kind)
{
    if (!word_is_handle(kind, *word)) {
        return 0;
    }
    uint64_t index = word_map_get(&symbols->origin_by_word, (uintptr_t)word);
    uint64_t handle = word_handle(kind, *word);
    uint64_t synthetic =
        index ? symbols->origins.items[index - 1].synthetic : symbols_map_address(symbols, handle);
    return synthetic ? synthetic + (*word - handle) : 0;
}

// Sets *start to the address that the compile was given for the origin.
static const Origin *find_containing_origin(const Symbols *symbols, uint64_t address, uint64_t *start)
{
    uint64_t range = address >> SYNTHETIC_RANGE_BITS;
    uint64_t index = range ? word_map_get(&symbols->origin_by_range, range) : 0;
    if (index) {
        *start = symbols->origins.items[index - 1].synthetic;
        return &symbols->origins.items[index - 1];
    }
    index = address ? word_map_get(&symbols->origin_by_address, address) : 0;
    for (size_t i = 0; !index && i < symbols->sized_origins.count; i++) {
        const Origin *sized = &symbols->origins.items[symbols->sized_origins.items[i]];
        index = address - sized->address < sized->size ? symbols->sized_origins.items[i] + 1 : 0;
    }
    *start = index ? symbols->origins.items[index - 1].address : 0;
    return index ? &symbols->origins.items[index - 1] : NULL;
}

const char *symbols_describe_address(Symbols *symbols, uint64_t address, SymbolForm form)
{
    uint64_t start;
    const Origin *origin = find_containing_origin(symbols, address, &start);
    if (origin) {
        symbols_describe_origin(symbols, origin, form);
    } else if (!symbols->context->session->ahead_of_time && address > UINT32_MAX &&
               address - symbols->code_address <= symbols->code_size) {
        start = symbols->code_address;
        g_string_assign(symbols->text, "own code");
    } else {
        return NULL;
    }
    if (address != start) {
        g_string_append_printf(symbols->text, "%c0x%" G_GINT64_MODIFIER "X", address > start ? '+' : '-',
                               address > start ? address - start : start - address);
    }
    return symbols->text->str;
}

uint64_t symbols_hash_address(Symbols *symbols, uint64_t address)
{
    const Origin *origin = symbols_find_origin(symbols, address);
    if (!origin) {
        return 0;
    }
    size_t generated_count = symbols->generated_names.count;
    bool had_unknown = symbols->has_unknown;
    const char *identity = symbols_describe_origin(symbols, origin, SYMBOL_IDENTITY);
    symbols->generated_names.count = generated_count;
    symbols->has_unknown = had_unknown;
    return XXH3_64bits(identity, strlen(identity)) | 1;
}
