#include "diff/compare/input_difference.h"

#include "deck/il_reader.h"
#include "diff/compare/method_index.h"
#include "iface/visit.h"

// A fact is one answer, or part of one, under a key that means the same in both processes. Only facts that
// both compiles have are compared: any difference makes the JIT ask other things from there on.
typedef enum {
    FACT_PROGRAM,
    FACT_INITIALIZATION,
    FACT_STATIC_VALUE,
    FACT_OBJECT,
    FACT_PROFILE,
    FACT_NO_INLINE,
    FACT_STORAGE,
    FACT_NATIVE_TARGET,
} FactKind;

static const char *const state_phrases[] = {
    [FACT_INITIALIZATION] = "whether a static constructor had run",
    [FACT_STATIC_VALUE] = "the value of a static readonly field",
    [FACT_OBJECT] = "the object in a static readonly field",
    [FACT_PROFILE] = "the profile",
    [FACT_NO_INLINE] = "a no-inline flag from an earlier compile",
    [FACT_STORAGE] = "where the runtime allocated a static or an object",
    [FACT_NATIVE_TARGET] = "whether a P/Invoke was bound",
};

enum {
    FIELD_DECLARATION_FLAGS = 0x07, // static, final and RVA, in CORINFO_FIELD_FLAGS
    FIELD_NEEDS_INITIALIZATION = 0x20,
    METHOD_DONT_INLINE = 0x10000000,
};

typedef struct {
    const char *call;
    const char *value; // NULL for the whole answer
    uint64_t mask;     // 0 for all bits
    FactKind kind;
} FactRule;

static const FactRule rules[] = {
    {"getClassSize", NULL, 0, FACT_PROGRAM},
    {"getClassAttribs", NULL, 0, FACT_PROGRAM},
    {"getFieldOffset", NULL, 0, FACT_PROGRAM},
    {"getFieldInfo", "fieldFlags", FIELD_DECLARATION_FLAGS, FACT_PROGRAM},
    {"getFieldInfo", "offset", 0, FACT_PROGRAM},
    {"initClass", NULL, 0, FACT_INITIALIZATION},
    {"getFieldInfo", "fieldFlags", FIELD_NEEDS_INITIALIZATION, FACT_INITIALIZATION},
    {"getStaticFieldContent", "result", 0, FACT_INITIALIZATION},
    {"getStaticFieldCurrentClass", "isSpeculative", 0, FACT_INITIALIZATION},
    {"getStaticFieldContent", "value", 0, FACT_STATIC_VALUE},
    {"getStaticFieldCurrentClass", "result", 0, FACT_OBJECT},
    {"getObjectContent", NULL, 0, FACT_OBJECT},
    {"getObjectType", NULL, 0, FACT_OBJECT},
    {"getArrayOrStringLength", NULL, 0, FACT_OBJECT},
    {"getStringChar", NULL, 0, FACT_OBJECT},
    {"getPgoInstrumentationResults", NULL, 0, FACT_PROFILE},
    {"getMethodAttribs", "result", METHOD_DONT_INLINE, FACT_NO_INLINE},
    {"getCallInfo", "methodFlags", METHOD_DONT_INLINE, FACT_NO_INLINE},
    {"canInline", NULL, 0, FACT_NO_INLINE},
    {"getFieldInfo", "fieldAccessor", 0, FACT_STORAGE},
    {"getFieldInfo", "helper", 0, FACT_STORAGE},
    {"getSharedCCtorHelper", NULL, 0, FACT_STORAGE},
    {"getStaticBaseAddress", "result", 0, FACT_STORAGE},
    {"getIsClassInitedFlagAddress", "result", 0, FACT_STORAGE},
    {"getRuntimeTypePointer", NULL, 0, FACT_STORAGE},
    {"pInvokeMarshalingRequired", NULL, 0, FACT_NATIVE_TARGET},
};

typedef struct {
    uint64_t key;
    uint64_t value;
    FactKind kind;
    uint64_t subject; // the last handle in the query
} Fact;

typedef struct {
    Symbols *symbols;
    WordMap identities; // caches symbols_hash_address
    GArray *facts;
    WordMap fact_indexes; // from a key to 1 + an index of `facts`
} FactSet;

static uint64_t hash_identity(FactSet *set, uint64_t handle)
{
    uint64_t identity = word_map_get(&set->identities, handle);
    if (!identity) {
        identity = *word_map_slot(&set->identities, handle) = symbols_hash_address(set->symbols, handle) | 1;
    }
    return identity;
}

// A query that was answered differently later has all of its answers in its value.
static void add_fact(FactSet *set, Fact fact)
{
    uint64_t *index = word_map_slot(&set->fact_indexes, fact.key |= 1);
    if (!*index) {
        g_array_append_val(set->facts, fact);
        *index = set->facts->len;
        return;
    }
    Fact *earlier = &g_array_index(set->facts, Fact, *index - 1);
    earlier->value = earlier->value == fact.value ? fact.value : hash_mix(earlier->value, fact.value);
}

typedef struct {
    FactSet *set;
    const FactRule *rule;
    Fact fact;
    bool has_value;
    bool is_thread_static;
} FactScan;

static void scan_value(const Value *value, void *state)
{
    FactScan *scan = state;
    bool is_selected = value->in_answer && (!scan->rule->value || value_is_named(value, scan->rule->value));
    if (value->form > VALUE_BYTES || (value->in_answer ? !is_selected : value_is_named(value, "token"))) {
        return;
    }
    uint64_t word = value->word;
    if (value->form != VALUE_WORD) {
        word = XXH3_64bits(value->bytes.data, value->bytes.size);
    } else if (word_is_handle((uint8_t)value->kind, word)) {
        bool is_identified = value->kind >= WORD_METHOD || (value->kind == WORD_OBJECT && !value->in_answer);
        uint64_t handle = word_handle((uint8_t)value->kind, word);
        scan->fact.subject = is_identified && !value->in_answer && !value_is_named(value, "caller")
                                 ? handle
                                 : scan->fact.subject;
        word = is_identified ? hash_identity(scan->set, handle) : 1;
    } else if (is_selected && scan->rule->mask) {
        word &= scan->rule->mask;
    }
    scan->has_value |= is_selected;
    scan->is_thread_static |= is_selected && value->label && strstr(value->label, "THREADSTATIC");
    uint64_t *hash = is_selected ? &scan->fact.value : &scan->fact.key;
    *hash = hash_mix(*hash + 1, word);
}

static void add_rule_fact(FactSet *set, const Entry *entry, size_t rule_index)
{
    const Context *context = set->symbols->context;
    FactScan scan = {.set = set,
                     .rule = &rules[rule_index],
                     .fact = {.key = hash_mix(0, rule_index + 1), .kind = rules[rule_index].kind}};
    entry_visit(set->symbols->interface, entry, scan_value, &scan);
    if (!scan.has_value ||
        (scan.fact.kind == FACT_STATIC_VALUE && is_hash_seed(context, scan.fact.subject))) {
        return;
    }
    add_fact(set, scan.fact);
    if (scan.rule->value && strcmp(scan.rule->value, "helper") == 0) {
        add_fact(set, (Fact){.key = ~scan.fact.key, .value = scan.is_thread_static, .kind = FACT_PROGRAM});
    }
}

// Maps a scope and a token to the identity of what it stands for. A token has several meanings in generic
// code, so only those of the compiled method count there.
static void index_tokens(FactSet *set, WordMap *tokens)
{
    const Interface *interface = set->symbols->interface;
    EntryList entries = set->symbols->context->asked;
    for (size_t i = 0; i < entries.count; i++) {
        ResolvedToken resolved = read_resolved_token(interface, entries.entries[i]);
        uint64_t key = hash_token(resolved.scope, resolved.token);
        if (resolved.handle && (resolved.is_own || !word_map_get(tokens, key))) {
            *word_map_slot(tokens, key) = hash_identity(set, resolved.handle);
        }
    }
}

static void add_il_facts(FactSet *set, const Entry *entry, const WordMap *tokens, bool is_compiled_method)
{
    const Interface *interface = set->symbols->interface;
    uint64_t method = entry_value(interface, entry, "ftn").word;
    uint64_t scope = entry_value(interface, entry, "scope").word;
    Bytes body = entry_value(interface, entry, "il").bytes;
    if (!method || body.size == 0) {
        return;
    }
    uint64_t method_key = is_compiled_method ? 0 : hash_identity(set, method);
    bool has_own_tokens =
        is_compiled_method || !strchr(symbols_describe_handle(set->symbols, method, SYMBOL_SHORT), '[');
    bool is_generated = entry_has_generated_il(entry);
    uint64_t hash = 0;
    for (IlInstruction instruction = {0};
         il_next_instruction(body, &instruction) && !instruction.is_truncated;) {
        hash = hash_mix(hash + 1, instruction.number);
        Bytes operand = instruction.operand;
        if (instruction.opcode->operand == 't') {
            uint64_t target = word_map_get(tokens, hash_token(scope, load_word(operand.data, 4)));
            if (target && has_own_tokens) {
                add_fact(set,
                         (Fact){.key = hash_mix(method_key + 1, instruction.offset + 1), .value = target});
            }
        } else if (!is_generated || operand.size != 8 ||
                   !symbols_find_origin(set->symbols, load_word(operand.data, 8))) {
            hash = XXH3_64bits_withSeed(operand.data, operand.size, hash);
        }
    }
    add_fact(set, (Fact){.key = hash_mix(method_key + 1, UINT64_MAX), .value = hash});
}

static FactSet collect_facts(Symbols *symbols)
{
    FactSet set = {.symbols = symbols, .facts = g_array_new(FALSE, FALSE, sizeof(Fact))};
    const Interface *interface = symbols->interface;
    const Call *rule_calls[COUNT_OF(rules)];
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        rule_calls[i] = interface_call(interface, rules[i].call);
    }
    WordMap tokens = {0};
    index_tokens(&set, &tokens);
    EntryList entries = symbols->context->asked;
    for (size_t i = 0; i < entries.count; i++) {
        const Entry *entry = entries.entries[i];
        if (entry_has_il(interface, entry)) {
            add_il_facts(&set, entry, &tokens, i == 0);
        }
        for (size_t j = 0; j < COUNT_OF(rules); j++) {
            if (entry_is_call(entry, rule_calls[j])) {
                add_rule_fact(&set, entry, j);
            }
        }
    }
    word_map_free(&tokens);
    return set;
}

static void fact_set_clear(FactSet *set)
{
    word_map_free(&set->identities);
    word_map_free(&set->fact_indexes);
    g_array_unref(set->facts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FactSet, fact_set_clear)

static char *describe_state(Symbols *symbols, const Fact *fact)
{
    const Origin *origin = symbols_find_origin(symbols, fact->subject);
    if (!origin) {
        return g_strdup(state_phrases[fact->kind]);
    }
    return g_strdup_printf("%s (%s)", state_phrases[fact->kind],
                           symbols_describe_origin(symbols, origin, SYMBOL_SHORT));
}

static Bytes get_module_id(const Symbols *symbols, uint64_t method)
{
    const Entry *entry = entries_find_call(context_naming(symbols->context, method),
                                           symbols->interface->optional.methodModule);
    return entry ? entry_value(symbols->interface, entry, "mvid").bytes : (Bytes){0};
}

// Also true where a deck does not tell.
static bool has_same_module(const Symbols *old, uint64_t old_method, const Symbols *new, uint64_t new_method)
{
    Bytes old_id = get_module_id(old, old_method);
    Bytes new_id = get_module_id(new, new_method);
    return old_id.size == 0 || old_id.size != new_id.size ||
           memcmp(old_id.data, new_id.data, old_id.size) == 0;
}

InputDifference find_input_difference(Symbols *old, Symbols *new)
{
    g_auto(FactSet) old_set = collect_facts(old);
    g_auto(FactSet) new_set = collect_facts(new);
    // Without an inherited flag, the flag comes from an attribute.
    bool has_inherited_flags =
        (old->context->head.flags | new->context->head.flags) & CONTEXT_INHERITED_MARKS;
    bool has_same_jit = configuration_of_recording(old->context->session) ==
                        configuration_of_recording(new->context->session);
    InputDifference difference = {.value_owners = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    for (guint i = 0; i < new_set.facts->len; i++) {
        const Fact *fact = &g_array_index(new_set.facts, Fact, i);
        uint64_t index = word_map_get(&old_set.fact_indexes, fact->key);
        const Fact *old_fact = index ? &g_array_index(old_set.facts, Fact, index - 1) : NULL;
        if (!old_fact || old_fact->value == fact->value) {
            continue;
        }
        if (fact->kind == FACT_PROGRAM || (fact->kind == FACT_NO_INLINE && !has_inherited_flags)) {
            difference.in_program = true;
            continue;
        }
        // Another JIT, or an edit of the callee, sets other flags in every run.
        if (fact->kind == FACT_NO_INLINE &&
            !(has_same_jit && has_same_module(old, old_fact->subject, new, fact->subject))) {
            continue;
        }
        if (!difference.state) {
            difference.state = describe_state(new, fact);
        }
        if ((fact->kind == FACT_STATIC_VALUE || fact->kind == FACT_OBJECT) && fact->subject) {
            // An object stands for the field that holds it.
            const Origin *origin = symbols_find_origin(new, fact->subject);
            uint64_t field = origin && origin->entry
                                 ? entry_value(new->interface, origin->entry, "field").word
                                 : fact->subject;
            uint64_t owner = hash_declaring_class(new, field);
            g_array_append_val(difference.value_owners, owner);
        }
    }
    return difference;
}

void input_difference_clear(InputDifference *difference)
{
    g_clear_pointer(&difference->state, g_free);
    g_clear_pointer(&difference->value_owners, g_array_unref);
}
