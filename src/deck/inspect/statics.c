#include "deck/inspect/statics.h"

#include "deck/names.h"
#include "dotnet/metadata.h"
#include "iface/signature.h"
#include "iface/visit.h"

enum {
    LONGEST_NAME = 1024,
    DYNAMIC_SCOPE_BIT = 1,
};

// Compilers keep the data of array initializers and of span literals in fields of this class.
#define CONSTANT_DATA_CLASS "<PrivateImplementationDetails"

static void free_value(void *item)
{
    StaticValue *value = item;
    g_free(value->name);
    g_free(value->field);
    g_free(value->value);
    g_bytes_unref(value->content);
    g_free(value);
}

Statics *statics_new(void)
{
    Statics *statics = g_new0(Statics, 1);
    statics->values = g_ptr_array_new_with_free_func(free_value);
    statics->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return statics;
}

void statics_free(Statics *statics)
{
    if (statics) {
        g_ptr_array_unref(statics->values);
        g_hash_table_unref(statics->known);
        g_free(statics);
    }
}

// `name` ends with CLASS:FIELD and then any offsets, an index or ".Length".
static char *copy_field_name(const char *name)
{
    const char *colon = strrchr(name, ':');
    const char *member = colon ? colon : name;
    return g_strndup(name, (size_t)(member - name) + strcspn(member, "+[."));
}

static void add(Statics *statics, const char *name, const char *value, GBytes *content)
{
    if (g_hash_table_add(statics->known, g_strconcat(name, "=", value, NULL))) {
        StaticValue added = {.name = g_strdup(name),
                             .field = copy_field_name(name),
                             .value = g_strdup(value),
                             .content = content ? g_bytes_ref(content) : NULL};
        g_ptr_array_add(statics->values, g_memdup2(&added, sizeof added));
    }
}

void statics_add_all(Statics *statics, const Statics *more)
{
    for (guint i = 0; i < more->values->len; i++) {
        const StaticValue *value = more->values->pdata[i];
        add(statics, value->name, value->value, value->content);
    }
    statics->affects_numbers |= more->affects_numbers;
    statics->affects_strings |= more->affects_strings;
}

typedef struct {
    Statics *statics;
    const Context *context;
    GHashTable *origins; // from an object to the name of the place where the JIT found it
    // Sets of handles.
    GHashTable *literals; // and Type objects, of this compile; the deck may name more for others
    GHashTable *reference_fields;
    GHashTable *generated_scopes;
    GString *name;
    GString *text;
} Finder;

static Value value_of(const Finder *finder, const Entry *entry, const char *name)
{
    return entry_value(finder->context->session->interface, entry, name);
}

static const char *get_call_name(const Finder *finder, const Entry *entry)
{
    return finder->context->session->interface->calls[entry->call].name;
}

static bool contains_handle(GHashTable *set, uint64_t handle)
{
    return g_hash_table_contains(set, GSIZE_TO_POINTER(handle));
}

// Adds finder->name and finder->text, for a value that the code may hold as `size` bytes at `data`.
static void add_number(Finder *finder, const void *data, size_t size)
{
    g_autoptr(GBytes) content = g_bytes_new(data, size);
    add(finder->statics, finder->name->str, finder->text->str, content);
    finder->statics->affects_numbers = true;
}

static void add_object(Finder *finder, uint64_t object, bool is_reference)
{
    g_hash_table_insert(finder->origins, GSIZE_TO_POINTER(object),
                        g_strndup(finder->name->str, LONGEST_NAME));
    if (contains_handle(finder->literals, object) &&
        name_handle(finder->text, finder->context, object, NULL)) {
        finder->statics->affects_strings = true;
    } else {
        g_string_printf(finder->text, "the address 0x%" G_GINT64_MODIFIER "x", object);
    }
    // The deck stores any 8 bytes that look like an address as one.
    if (is_reference) {
        add(finder->statics, finder->name->str, finder->text->str, NULL);
    } else {
        add_number(finder, &object, sizeof object);
    }
}

// For an entry of getStaticFieldContent or getObjectContent. finder->name names the field or the object.
static void add_content(Finder *finder, const Entry *entry)
{
    uint64_t offset = value_of(finder, entry, "offset").word;
    if (offset) {
        g_string_append_printf(finder->name, "+%" G_GINT64_FORMAT, (int64_t)offset);
    }
    Value value = value_of(finder, entry, "value");
    GString *text = finder->text;
    bool is_reference = contains_handle(finder->reference_fields, entry->words[0]);
    if (value.form == VALUE_WORD) {
        add_object(finder, value.word, is_reference);
        return;
    }
    if (value.bytes.size > sizeof(uint64_t)) {
        g_string_append(text, "the bytes ");
        for (size_t i = 0; i < value.bytes.size; i++) {
            g_string_append_printf(text, "%02x", value.bytes.data[i]);
        }
    } else if (value.bytes.size > 0) {
        uint64_t number = 0;
        memcpy(&number, value.bytes.data, value.bytes.size);
        g_string_append_printf(text, "%" G_GUINT64_FORMAT, number);
        if (number > 9) {
            g_string_append_printf(text, " (0x%" G_GINT64_MODIFIER "x)", number);
        }
    }
    if (text->len > 0) {
        add_number(finder, value.bytes.data, value.bytes.size);
    }
}

// False for a literal of the IL.
static bool name_object(const Finder *finder, uint64_t object)
{
    const char *origin = g_hash_table_lookup(finder->origins, GSIZE_TO_POINTER(object));
    g_string_assign(finder->name, origin ? origin : "(an object)");
    return origin || !contains_handle(finder->literals, object);
}

static void read_field_entry(Finder *finder, const Entry *entry)
{
    if (strcmp(get_call_name(finder, entry), "getStaticFieldContent") != 0) {
        return;
    }
    if (!name_handle(finder->name, finder->context, entry->words[0], NULL)) {
        g_string_assign(finder->name, "(a field)");
    }
    if (!g_str_has_prefix(finder->name->str, CONSTANT_DATA_CLASS)) {
        add_content(finder, entry);
    }
}

static void read_object_entry(Finder *finder, const Entry *entry)
{
    if (!name_object(finder, entry->words[0])) {
        return;
    }
    const char *call = get_call_name(finder, entry);
    Value result = value_of(finder, entry, "result");
    if (strcmp(call, "getObjectContent") == 0) {
        add_content(finder, entry);
    } else if (strcmp(call, "getStringChar") == 0 && result.word) {
        g_string_append_printf(finder->name, "[%d]", (int)value_of(finder, entry, "index").word);
        uint16_t unit = (uint16_t)value_of(finder, entry, "character").word;
        if (unit < 0x80 && g_ascii_isprint(unit)) {
            g_string_printf(finder->text, "'%c'", (char)unit);
        } else {
            g_string_printf(finder->text, "'\\u%04x'", unit);
        }
        add_number(finder, &unit, sizeof unit);
    } else if (strcmp(call, "getArrayOrStringLength") == 0 && (int32_t)result.word >= 0) {
        int32_t length = (int32_t)result.word;
        g_string_append(finder->name, ".Length");
        g_string_printf(finder->text, "%d", length);
        add_number(finder, &length, sizeof length);
    } else if (strcmp(call, "printObjectDescription") == 0 && result.bytes.size > 0) {
        add(finder->statics, finder->name->str, (const char *)result.bytes.data, NULL);
        finder->statics->affects_strings = true;
    }
}

// The deck has the start of each string that the code refers to, and the parts that the JIT read.
static void read_module_entry(Finder *finder, const Entry *entry)
{
    const Interface *interface = finder->context->session->interface;
    if (!contains_handle(finder->generated_scopes, entry->words[0])) {
        return;
    }
    if (entry->call == interface->known.constructStringLiteral->id) {
        name_handle(finder->text, finder->context, value_of(finder, entry, "literal").word, NULL);
    } else if (entry->call == interface->known.getStringLiteral->id) {
        Bytes units = value_of(finder, entry, "text").bytes;
        if (units.size > 0) {
            name_literal(finder->text, units);
        }
    }
    if (finder->text->len > 0) {
        g_string_printf(finder->name, "a string in %s", finder->context->head.name);
        add(finder->statics, finder->name->str, finder->text->str, NULL);
    }
}

static void read_entry(Finder *finder, const Entry *entry)
{
    uint8_t kind = entry->key_count > 0 ? entry_kinds(entry)[0] : WORD_NUMBER;
    g_string_truncate(finder->name, 0);
    g_string_truncate(finder->text, 0);
    if (kind == WORD_FIELD) {
        read_field_entry(finder, entry);
    } else if (kind == WORD_OBJECT) {
        read_object_entry(finder, entry);
    } else if (kind == WORD_MODULE) {
        read_module_entry(finder, entry);
    }
}

// A dynamic method, or a method of a Reflection.Emit assembly. The runtime's own stubs and thunks hold no
// value of the application.
static bool is_generated_by_application(const Context *context, uint64_t method, uint64_t scope)
{
    const Interface *interface = context->session->interface;
    EntryList naming = context_naming(context, method);
    if (scope & DYNAMIC_SCOPE_BIT) {
        const Entry *token = entries_find_call(naming, interface->known.getMethodDefFromMethod);
        const Entry *name = entries_find_call(naming, interface->known.printMethodName);
        Bytes text = name ? entry_value(interface, name, "result").bytes : (Bytes){0};
        bool is_thunk = token && (entry_value(interface, token, "result").word & TOKEN_ROW_MASK) != 0;
        return !is_thunk && !(text.data && g_str_has_prefix((const char *)text.data, "IL_STUB_"));
    }
    // Only a module with an image has that record, and decks of format 1 have none.
    const Call *module_record = interface_call(interface, "methodModule");
    return module_record && !entries_find_call(naming, module_record);
}

// For an entry of compileMethod or getMethodInfo.
static void note_method_body(Finder *finder, const Entry *entry)
{
    size_t il_size = value_of(finder, entry, "il").bytes.size;
    uint64_t method = value_of(finder, entry, "ftn").word;
    uint64_t scope = value_of(finder, entry, "scope").word;
    if (il_size > 0 && is_generated_by_application(finder->context, method, scope)) {
        g_hash_table_add(finder->generated_scopes, GSIZE_TO_POINTER(scope));
        name_method(g_string_truncate(finder->name, 0), finder->context, method, NULL);
        g_string_printf(finder->text, "%zu bytes of generated IL, with its constants", il_size);
        add(finder->statics, finder->name->str, finder->text->str, NULL);
        finder->statics->affects_numbers = finder->statics->affects_strings = true;
    }
}

static void note_handles(Finder *finder, const Entry *entry)
{
    const Interface *interface = finder->context->session->interface;
    const char *call = get_call_name(finder, entry);
    if (entry->call == interface->known.constructStringLiteral->id) {
        g_hash_table_add(finder->literals, GSIZE_TO_POINTER(value_of(finder, entry, "literal").word));
    } else if (strcmp(call, "getRuntimeTypePointer") == 0) {
        g_hash_table_add(finder->literals, GSIZE_TO_POINTER(value_of(finder, entry, "result").word));
    } else if (strcmp(call, "getFieldInfo") == 0) {
        uint64_t type = type_from_version(interface, value_of(finder, entry, "fieldType").word);
        if (type == TYPE_CLASS || type == TYPE_STRING) {
            g_hash_table_add(finder->reference_fields,
                             GSIZE_TO_POINTER(value_of(finder, entry, "hField").word));
        }
    } else if (entry->call == interface->known.compileMethod->id || strcmp(call, "getMethodInfo") == 0) {
        note_method_body(finder, entry);
    }
}

static void for_each_entry(Finder *finder, void (*visit)(Finder *finder, const Entry *entry))
{
    const Context *context = finder->context;
    for (size_t list = 0; list <= context->session->variant_count; list++) {
        EntryList entries = list ? context->variants[list - 1] : context->asked;
        for (size_t i = 0; i < entries.count; i++) {
            visit(finder, entries.entries[i]);
        }
    }
}

void statics_add_context(Statics *statics, const Context *context)
{
    // An ahead-of-time compiler knows only what is in the assemblies.
    if (context->session->ahead_of_time) {
        return;
    }
    g_autoptr(GHashTable) origins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) literals = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) reference_fields = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) generated_scopes = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    Finder finder = {.statics = statics,
                     .context = context,
                     .origins = origins,
                     .literals = literals,
                     .reference_fields = reference_fields,
                     .generated_scopes = generated_scopes,
                     .name = name,
                     .text = text};
    for_each_entry(&finder, note_handles);
    for_each_entry(&finder, read_entry);
}
