#include "deck/inspect/dump_profiles.h"

#include "deck/inspect/dump.h"
#include "deck/names.h"
#include "iface/profile.h"
#include "iface/visit.h"
#include "os/json_text.h"

enum {
    VALUE_COST = 64
};

typedef struct {
    const Context *context;
    json_t *items;
    json_t *item;
    bool holds_handles;
    GString *name;
    size_t cost;
} Builder;

static json_t *name_json(Builder *builder, uint64_t handle)
{
    if (!name_handle(g_string_truncate(builder->name, 0), builder->context, handle, NULL)) {
        g_string_printf(builder->name, "0x%" G_GINT64_MODIFIER "x", handle);
    }
    builder->cost += builder->name->len;
    return json_text(builder->name->str);
}

static void add_value(const Value *value, void *state)
{
    Builder *builder = state;
    if (value->form != VALUE_WORD || (builder->cost += VALUE_COST) >= DUMP_MAX_TEXT) {
        return;
    }
    if (strcmp(value->name, "kind") == 0) {
        const char *kind = profile_kind_name((uint32_t)value->word);
        builder->holds_handles = profile_holds_handles((uint32_t)value->word);
        builder->item = json_pack("{s:s, s:i, s:i, s:[]}", "kind", kind ? kind : "unknown", "il_offset", 0,
                                  "other", 0, "values");
        json_array_append_new(builder->items, builder->item);
    } else if (builder->item && (strcmp(value->name, "ilOffset") == 0 || strcmp(value->name, "other") == 0)) {
        json_object_set_new(builder->item, *value->name == 'i' ? "il_offset" : "other",
                            json_integer((json_int_t)value->word));
    } else if (builder->item && strcmp(value->name, "values") == 0) {
        // In a table of handles, 0 is an empty place, and other small numbers hide a type that can be
        // unloaded.
        json_array_append_new(json_object_get(builder->item, "values"),
                              word_is_handle((uint8_t)value->kind, value->word)
                                  ? name_json(builder, value->word)
                              : !builder->holds_handles ? json_integer((json_int_t)value->word)
                              : value->word             ? json_string("<not revealed>")
                                                        : json_null());
    }
}

json_t *dump_profile_items(const Context *context, const Entry *entry)
{
    g_autoptr(GString) name = g_string_new(NULL);
    Builder builder = {context, json_array(), .name = name};
    entry_visit(context->session->interface, entry, add_value, &builder);
    return builder.items;
}

json_t *dump_profiles_json(const Context *context)
{
    const Interface *interface = context->session->interface;
    g_autoptr(GString) name = g_string_new(NULL);
    Builder builder = {context, .name = name};
    json_t *profiles = json_array();
    for (size_t i = 0; i < context->asked.count && builder.cost < DUMP_MAX_TEXT; i++) {
        const Entry *entry = context->asked.entries[i];
        if (interface->calls[entry->call].hook != HOOK_PROFILE || entry->key_count == 0) {
            continue;
        }
        builder.items = json_array();
        builder.item = NULL;
        entry_visit(interface, entry, add_value, &builder);
        if (builder.item) {
            json_array_append_new(profiles,
                                  json_pack("{s:o, s:O}", "method", name_json(&builder, entry->words[0]),
                                            "items", builder.items));
        }
        json_decref(builder.items);
    }
    if (builder.cost >= DUMP_MAX_TEXT) {
        json_array_append_new(profiles, json_pack("{s:s, s:[]}", "method", DUMP_CUT_SHORT, "items"));
    }
    return profiles;
}

static int most_sampled_first(const void *left, const void *right, void *counts)
{
    size_t one = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, left));
    size_t other = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, right));
    return one != other ? (one < other ? 1 : -1) : strcmp(left, right);
}

static void put_values(GString *text, const json_t *values)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        if (!json_is_null(value)) {
            char *key = json_is_string(value)
                            ? g_strdup(json_string_value(value))
                            : g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
            g_hash_table_insert(counts, key,
                                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + 1));
        }
    }
    g_autoptr(GList) keys = g_list_sort_with_data(g_hash_table_get_keys(counts), most_sampled_first, counts);
    for (const GList *key = keys; key; key = key->next) {
        g_string_append_printf(text, "%s%s", key == keys ? "" : ", ", (const char *)key->data);
        if (json_array_size(values) > 1) {
            g_string_append_printf(text, " (x%zu)", GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key->data)));
        }
    }
    g_string_append(text, keys ? "\n" : "none\n");
}

void dump_profiles(GString *text, const Context *context)
{
    json_t *profiles = dump_profiles_json(context);
    for (size_t i = 0; i < json_array_size(profiles); i++) {
        const json_t *profile = json_array_get(profiles, i);
        const json_t *items = json_object_get(profile, "items");
        g_string_append_printf(text, "; profile of %s\n", json_text_at(profile, "method"));
        for (size_t j = 0; j < json_array_size(items); j++) {
            const json_t *item = json_array_get(items, j);
            const char *kind = json_text_at(item, "kind");
            unsigned other = (unsigned)json_integer_at(item, "other");
            g_string_append_printf(text, ";   IL_%04x", (unsigned)json_integer_at(item, "il_offset"));
            if (strcmp(kind, "edge counts") == 0) {
                g_string_append_printf(text, " to IL_%04x", other);
            }
            g_string_append_printf(text, " %s: ", kind);
            put_values(text, json_object_get(item, "values"));
        }
    }
    json_decref(profiles);
}
