// Describes an address by the query whose answer it is.
#include "deck/generated_names.h"
#include "deck/il_reader.h"
#include "deck/name_printer.h"
#include "deck/symbols.h"
#include "dotnet/metadata.h"
#include "iface/visit.h"

enum {
    MAX_DEPTH = 8,
    MAX_SHOWN_VALUE = 64,
};

static void append_stem(GString *text, const char *assembly, const char *owner, const char *name,
                        Symbols *symbols)
{
    size_t start = text->len;
    if (append_name_stem(text, name) == NAME_IS_GENERATED) {
        const uint64_t parts[] = {XXH3_64bits(assembly, strlen(assembly)), XXH3_64bits(owner, strlen(owner)),
                                  XXH3_64bits(name, strlen(name))};
        GeneratedName generated = {.stem_hash = XXH3_64bits(text->str + start, text->len - start),
                                   .key = XXH3_64bits(parts, sizeof parts) | 1};
        VECTOR_PUSH(&symbols->generated_names, generated);
    }
}

// Crossgen2 gives an array of enums, or a pointer to one, only as a name without type arguments or assembly.
// The context's tokens that mention the enum have those.
static void append_mentioning_tokens(GString *text, const Symbols *symbols, const char *name)
{
    g_autofree char *needle =
        g_str_has_suffix(name, ")") ? g_strdup("delegate*") : g_strndup(name, strcspn(name, "[*&"));
    if (is_primitive_name(needle)) {
        return;
    }
    ExactStyle style = {.shows_assemblies = symbols->style.shows_assemblies};
    g_autoptr(GString) types = g_string_new(NULL);
    g_autoptr(GString) mentions = g_string_new(NULL);
    EntryList entries = symbols->context->asked;
    for (size_t i = 0; i < entries.count; i++) {
        if (entry_is_call(entries.entries[i], symbols->interface->optional.tokenTypes)) {
            name_lookup_types(g_string_assign(types, "{"), symbols->context, entries.entries[i], &style);
            if (strstr(g_string_append_c(types, '}')->str, needle) && !strstr(mentions->str, types->str)) {
                g_string_append(mentions, types->str);
            }
        }
    }
    append_name_stem(text, mentions->str);
}

static void append_name(GString *text, const char *assembly, const char *owner, const char *name, void *state)
{
    Symbols *symbols = state;
    if (symbols->form == SYMBOL_IDENTITY || symbols->form == SYMBOL_STEM) {
        append_stem(text, assembly, owner, name, symbols);
    } else {
        g_string_append(text, name);
    }
    size_t length = strlen(name);
    if (symbols->describes_address && symbols->context->session->ahead_of_time && !*owner && length > 0 &&
        strchr("]*&)", name[length - 1])) {
        append_mentioning_tokens(text, symbols, name);
    }
}

static void start_description(Symbols *symbols, SymbolForm form, bool describes_address)
{
    symbols->form = form;
    symbols->describes_address = describes_address;
    g_string_truncate(symbols->text, 0);
    symbols->style = (ExactStyle){.shows_assemblies = form == SYMBOL_QUALIFIED || form == SYMBOL_IDENTITY,
                                  .is_format_1_subset = symbols->is_format_1_subset,
                                  .append_name = append_name,
                                  .state = symbols};
}

static void append_unknown(Symbols *symbols)
{
    g_string_append(symbols->text, SYMBOL_UNKNOWN);
    symbols->has_unknown = true;
}

// Whether the deck has the facts of format 2, and they are in use.
static bool is_structural(const Symbols *symbols)
{
    return symbols->interface->optional.methodSignature && !symbols->is_format_1_subset;
}

static void append_import(Symbols *symbols, uint64_t method)
{
    const Entry *import = entries_find_call(context_naming(symbols->context, method),
                                            symbols->interface->optional.methodImport);
    const char *target =
        import ? (const char *)entry_value(symbols->interface, import, "result").bytes.data : NULL;
    if (target && is_structural(symbols)) {
        g_string_append_printf(symbols->text, " = %s", target);
    }
}

static void append_handle(Symbols *symbols, uint64_t handle)
{
    if (name_handle_exactly(symbols->text, symbols->context, handle, &symbols->style)) {
        append_import(symbols, handle);
    } else {
        append_unknown(symbols);
    }
}

static void append_origin(Symbols *symbols, const Origin *origin, unsigned depth);

// Returns the first entry of `call` in which the value `name` is `word`, or NULL.
static const Entry *find_entry_with(const Symbols *symbols, const Call *call, const char *name, uint64_t word)
{
    EntryList entries = symbols->context->asked;
    for (size_t i = 0; i < entries.count; i++) {
        if (entry_is_call(entries.entries[i], call) &&
            entry_value(symbols->interface, entries.entries[i], name).word == word) {
            return entries.entries[i];
        }
    }
    return NULL;
}

static void append_signature_type(Symbols *symbols, const Entry *entry, const char *type_name,
                                  const char *class_name)
{
    uint64_t cls = entry_value(symbols->interface, entry, class_name).word;
    if (cls) {
        append_handle(symbols, cls);
    } else {
        const Printer printer = {.text = symbols->text};
        print_primitive(&printer, type_from_version(symbols->interface,
                                                    entry_value(symbols->interface, entry, type_name).word));
    }
}

// A query names a standalone signature, as that of an unmanaged calli, only by its first argument's handle.
static void append_standalone_signature(Symbols *symbols, uint64_t argument)
{
    const Interface *interface = symbols->interface;
    const Entry *signature = find_entry_with(symbols, interface_call(interface, "findSig"), "args", argument);
    if (!signature) {
        return;
    }
    g_string_append_c(symbols->text, '(');
    for (uint64_t count = entry_value(interface, signature, "numArgs").word; count > 0; count--) {
        const Entry *type = find_entry_with(symbols, interface->known.getArgType, "args", argument);
        const Entry *next = find_entry_with(symbols, interface->known.getArgNext, "args", argument);
        if (!type || (!next && count > 1)) {
            append_unknown(symbols);
            break;
        }
        append_signature_type(symbols, type, "result", "valueType");
        g_string_append(symbols->text, count > 1 ? "," : "");
        argument = next ? entry_value(interface, next, "result").word : 0;
    }
    g_string_append(symbols->text, "):");
    append_signature_type(symbols, signature, "retType", "retTypeSigClass");
}

typedef struct {
    Symbols *symbols;
    unsigned depth;
    size_t count;
    uint64_t last_handle;
    size_t last_start; // of the argument before, in the text
} Arguments;

// These say where and how the code asked, and not for what.
static bool is_circumstance(const char *name)
{
    static const char *const names[] = {"token",
                                        "tokenType",
                                        "tokenContext",
                                        "caller",
                                        "owner",
                                        "accessFlags",
                                        "callFlags",
                                        "callConv",
                                        "flags",
                                        "size",
                                        "count",
                                        "classInst",
                                        "ignoreMovableObjects",
                                        "methInst",
                                        "targetConstraint",
                                        NULL};
    return g_strv_contains(names, name);
}

static void append_argument(const Value *value, void *state)
{
    Arguments *arguments = state;
    Symbols *symbols = arguments->symbols;
    GString *text = symbols->text;
    if (value->form != VALUE_WORD || value->word == 0) {
        return;
    }
    // A call through a constraint or an interface may be resolved to another method.
    if (value->in_answer && !(value->kind == WORD_METHOD && value_is_named(value, "hMethod"))) {
        return;
    }
    if (value_is_named(value, "args")) {
        append_standalone_signature(symbols, value->word);
    }
    if (value->word == arguments->last_handle || value->kind == WORD_MODULE || value->kind == WORD_SELF ||
        value->kind == WORD_ADDRESS || is_circumstance(value->name)) {
        return;
    }
    size_t before = arguments->last_start;
    size_t before_length = arguments->count ? text->len - before : 0;
    g_string_append(text, arguments->count++ ? ", " : "");
    size_t start = arguments->last_start = text->len;
    if (value->kind == WORD_NUMBER) {
        if (value->label) {
            g_string_append_printf(text, "CORINFO_HELP_%s", value->label);
        } else {
            g_string_append_printf(text, "%s=%" G_GINT64_FORMAT, value->name, (int64_t)value->word);
        }
        return;
    }
    arguments->last_handle = value->word;
    uint64_t handle = word_handle((uint8_t)value->kind, value->word);
    const Origin *origin =
        value->kind == WORD_OBJECT ? symbols_find_origin(symbols, handle) : &(Origin){.address = handle};
    if (origin && arguments->depth < MAX_DEPTH) {
        append_origin(symbols, origin, arguments->depth + 1);
    } else {
        append_unknown(symbols);
    }
    // A member's name repeats its class.
    if (before_length > 0 && text->len - start > before_length && text->str[start + before_length] == ':' &&
        memcmp(text->str + before, text->str + start, before_length) == 0) {
        g_string_erase(text, (gssize)before, (gssize)(start - before));
        arguments->last_start = before;
    }
}

static const Entry *find_lookup_entry(const Symbols *symbols, uint64_t key)
{
    return key ? (const Entry *)(uintptr_t)word_map_get(&symbols->lookup_entries, key) : NULL;
}

static void append_lookup_types(Symbols *symbols, const Entry *lookup)
{
    g_string_append(symbols->text, " for ");
    name_lookup_types(symbols->text, symbols->context, lookup, &symbols->style);
}

// Shared code names every reference type __Canon. The slot's own types tell List<T> from List<U>.
static void append_slot_types(Symbols *symbols, uint64_t signature)
{
    const Entry *lookup = symbols->is_format_1_subset ? NULL : find_lookup_entry(symbols, signature);
    if (lookup && entry_is_call(lookup, symbols->interface->optional.slotTypes)) {
        append_lookup_types(symbols, lookup);
    } else if (lookup) {
        Bytes parameters = entry_value(symbols->interface, lookup, "result").bytes;
        g_string_append(symbols->text, parameters.size > 0 ? " for " : "");
        g_string_append_len(symbols->text, (const char *)parameters.data, (gssize)parameters.size);
    } else {
        symbols->has_unknown |= is_structural(symbols);
    }
}

typedef struct {
    Symbols *symbols;
    uint64_t scope; // of the token at hand
} TokenScan;

// Ahead of time, the query's tokens stand in for the slot's types.
static void append_token_types(const Value *value, void *state)
{
    TokenScan *scan = state;
    if (value->form != VALUE_WORD || value->in_answer) {
        return;
    }
    if (value_is_named(value, "tokenScope")) {
        scan->scope = value->word;
    } else if (value_is_named(value, "token")) {
        const Entry *lookup = find_lookup_entry(scan->symbols, hash_token(scan->scope, value->word));
        if (lookup) {
            append_lookup_types(scan->symbols, lookup);
        }
    }
}

// C# and Visual Basic name an array's initial data by a hash of it, and other compilers by an ordinal.
static void append_data_hash(Symbols *symbols, uint64_t data, size_t name_start)
{
    const Entry *hash = find_entry_with(symbols, symbols->interface->optional.dataHash, "data", data);
    if (!is_structural(symbols) ||
        strstr(symbols->text->str + name_start, "<PrivateImplementationDetails>:")) {
        return;
    }
    if (hash) {
        g_string_append_printf(symbols->text, " with content %016" G_GINT64_MODIFIER "x",
                               entry_value(symbols->interface, hash, "result").word);
    }
    symbols->has_unknown |= !hash;
}

static void append_il_address(Symbols *symbols, const Origin *origin)
{
    if (!is_runtime_stub(symbols->context, origin->entry)) {
        append_unknown(symbols);
        return;
    }
    // What the runtime puts into its own stub follows from the stub.
    g_string_append_printf(symbols->text, "stub address %u", origin->il_ordinal);
    append_import(symbols, entry_value(symbols->interface, origin->entry, "ftn").word);
}

static void append_origin(Symbols *symbols, const Origin *origin, unsigned depth)
{
    static const struct {
        const char *call;
        const char *before;
        const char *after; // NULL leaves the query's arguments out
    } formats[] = {
        {"getHelperFtn", "", ""},
        {"getFunctionEntryPoint", "entry(", ")"},
        {"getFieldInfo", "static(", ")"},
        {"getStaticFieldContent", "value(", ")"},
        {"getRuntimeTypePointer", "typeof(", ")"},
        {"getStaticBaseAddress", "statics(", ")"},
        {"getIsClassInitedFlagAddress", "initialized(", ")"},
        {"getCallInfo", "call(", ")"},
        {"embedGenericHandle", "handle(", ")"},
        {"emptyStringLiteral", "\"\"", NULL},
        {"embedModuleHandle", "module", NULL},
        {"allocPgoInstrumentationBySchema", "counters", NULL},
    };
    static const char *const only_answers[] = {"result", "address", "literal", "data", "value", NULL};
    GString *text = symbols->text;
    if (!origin->entry) {
        append_handle(symbols, origin->address);
        return;
    }
    if (origin->il_ordinal) {
        append_il_address(symbols, origin);
        return;
    }
    const Interface *interface = symbols->interface;
    const char *call = interface->calls[origin->entry->call].name;
    size_t i = 0;
    while (i < COUNT_OF(formats) && strcmp(formats[i].call, call) != 0) {
        i++;
    }
    bool has_format = i < COUNT_OF(formats);
    size_t start = text->len;
    g_string_append(text, has_format ? formats[i].before : call);
    g_string_append(text, has_format ? "" : "(");
    if (!has_format || formats[i].after) {
        entry_visit(interface, origin->entry, append_argument,
                    &(Arguments){.symbols = symbols, .depth = depth});
        g_string_append(text, has_format ? formats[i].after : ")");
    }
    if (!g_strv_contains(only_answers, origin->field) && (!has_format || *formats[i].before)) {
        g_string_append_printf(text, ".%s", origin->field);
    }
    if (entry_is_call(origin->entry, interface->optional.getArrayInitializationData)) {
        append_data_hash(symbols, origin->address, start);
    } else if (!symbols->context->session->ahead_of_time) {
        if (strcmp(origin->field, "signature") == 0) {
            append_slot_types(symbols, origin->address);
        }
    } else if (is_structural(symbols) && strstr(text->str + start, CANONICAL_TYPE)) {
        entry_visit(interface, origin->entry, append_token_types, &(TokenScan){.symbols = symbols});
    }
}

const char *symbols_describe_origin(Symbols *symbols, const Origin *origin, SymbolForm form)
{
    start_description(symbols, form, true);
    append_origin(symbols, origin, 0);
    return symbols->text->str;
}

const char *symbols_describe_handle(Symbols *symbols, uint64_t handle, SymbolForm form)
{
    start_description(symbols, form, false);
    if (!name_handle_exactly(symbols->text, symbols->context, handle, &symbols->style)) {
        append_unknown(symbols);
    }
    return symbols->text->str;
}

const char *symbols_describe_caught(Symbols *symbols, uint32_t token, SymbolForm form)
{
    const Interface *interface = symbols->interface;
    EntryList entries = symbols->context->asked;
    uint64_t scope = entries.count > 0 ? entry_value(interface, entries.entries[0], "scope").word : 0;
    for (size_t i = 0; i < entries.count; i++) {
        ResolvedToken resolved = read_resolved_token(interface, entries.entries[i]);
        if (resolved.handle && resolved.token == token && resolved.scope == scope) {
            return symbols_describe_handle(symbols, resolved.handle, form);
        }
    }
    return NULL;
}

// Literals of two modules may have one row. Then it stands for both.
static const char *describe_literals(Symbols *symbols, bool describes_all, uint32_t row)
{
    g_string_truncate(symbols->text, 0);
    const Entry *last = NULL;
    for (size_t i = 0; i < symbols->literal_entries.count; i++) {
        // The key starts with the scope and the token.
        const Entry *entry = symbols->literal_entries.items[i];
        if ((describes_all || (entry->words[1] & TOKEN_ROW_MASK) == row) &&
            (!last || last->words[0] != entry->words[0] || last->words[1] != entry->words[1])) {
            g_string_append(symbols->text, last ? " or " : "");
            name_literal(symbols->text, entry_value(symbols->interface, entry, "text").bytes);
            last = entry;
        }
    }
    return last ? symbols->text->str : NULL;
}

const char *symbols_lazy_literal(Symbols *symbols, uint32_t row)
{
    return describe_literals(symbols, false, row);
}

const char *symbols_lazy_literals(Symbols *symbols)
{
    return describe_literals(symbols, true, 0);
}

void symbols_list_values(Symbols *symbols, GString *lines)
{
    const Interface *interface = symbols->interface;
    const Call *get_content = interface_call(interface, "getStaticFieldContent");
    EntryList asked = symbols->context->asked;
    for (size_t i = 0; get_content && i < asked.count; i++) {
        const Entry *entry = asked.entries[i];
        Value value = entry->call == get_content->id ? entry_value(interface, entry, "value") : (Value){0};
        if (value.form != VALUE_BYTES || value.bytes.size == 0 || value.bytes.size > MAX_SHOWN_VALUE) {
            continue;
        }
        g_string_append(lines, "; static readonly ");
        g_string_append(lines, symbols_describe_handle(symbols, entry_value(interface, entry, "field").word,
                                                       SYMBOL_SHORT));
        uint32_t offset = (uint32_t)entry_value(interface, entry, "offset").word;
        if (offset) {
            g_string_append_printf(lines, "+0x%X", offset);
        }
        g_string_append(lines, " = 0x");
        for (size_t j = value.bytes.size; j-- > 0;) {
            g_string_append_printf(lines, "%02X", value.bytes.data[j]);
        }
        g_string_append_c(lines, '\n');
    }
}

void symbols_list_indexed_statics(Symbols *symbols, GString *lines)
{
    const Call *get_thread_static_index = interface_call(symbols->interface, "getThreadLocalFieldInfo");
    const Call *get_class_id = interface_call(symbols->interface, "getClassDomainID");
    EntryList entries = symbols->context->asked;
    for (size_t i = 0; i < entries.count; i++) {
        const Entry *entry = entries.entries[i];
        if (entry->key_count > 0 &&
            (entry_is_call(entry, get_thread_static_index) || entry_is_call(entry, get_class_id))) {
            g_string_append_printf(lines, "; indexes the statics of %s\n",
                                   symbols_describe_handle(symbols, entry->words[0], SYMBOL_SHORT));
        }
    }
}
