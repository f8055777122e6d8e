#include "startup/merge.h"

#include <string.h>

// The earliest occurrence of an entry in any input. Its modules have their merged indexes.
typedef struct {
    StartupEntry entry;
    guint position; // within its input
    guint input_index;
} Occurrence;

struct ProfileMerger {
    StartupBuilder *builder; // NULL before the first input; it has only modules until merger_finish
    char *first_label;
    GPtrArray *module_sources; // the label of the input that each merged module first came from
    GHashTable *occurrences;   // a set of Occurrence *
    guint input_count;
};

static guint hash_occurrence(const void *pointer)
{
    const StartupEntry *entry = &((const Occurrence *)pointer)->entry;
    guint hash = (entry->row * 31 + entry->module) * 31 + entry->level;
    return entry->signature ? hash ^ g_bytes_hash(entry->signature) : hash;
}

static gboolean have_same_entry(const void *left, const void *right)
{
    const StartupEntry *a = &((const Occurrence *)left)->entry;
    const StartupEntry *b = &((const Occurrence *)right)->entry;
    if (a->kind != b->kind || a->module != b->module || a->row != b->row || a->level != b->level) {
        return false;
    }
    return a->signature && b->signature ? g_bytes_equal(a->signature, b->signature)
                                        : a->signature == b->signature;
}

static void free_occurrence(void *pointer)
{
    g_bytes_unref(((Occurrence *)pointer)->entry.signature);
    g_free(pointer);
}

ProfileMerger *merger_new(void)
{
    ProfileMerger *merger = g_new0(ProfileMerger, 1);
    merger->module_sources = g_ptr_array_new_with_free_func(g_free);
    merger->occurrences = g_hash_table_new_full(hash_occurrence, have_same_entry, free_occurrence, NULL);
    return merger;
}

void merger_free(ProfileMerger *merger)
{
    builder_free(merger->builder);
    g_free(merger->first_label);
    g_ptr_array_unref(merger->module_sources);
    g_hash_table_unref(merger->occurrences);
    g_free(merger);
}

// One run may load two builds of a module, or one build twice, so only the modules of earlier inputs count,
// and each of those only once.
static bool map_modules(ProfileMerger *merger, const char *label, const StartupProfile *profile,
                        uint16_t *merged_index, Error *error)
{
    StartupBuilder *builder = merger->builder;
    const guint earlier = builder->profile->modules->len;
    bool taken[PROFILE_MAX_MODULES] = {false};
    for (guint i = 0; i < profile->modules->len; i++) {
        const StartupModule *module = startup_module(profile, i);
        guint same = earlier;
        guint namesake = earlier;
        for (guint k = 0; k < earlier && same == earlier; k++) {
            const StartupModule *known = startup_module(builder->profile, k);
            if (!taken[k] && strcmp(known->name, module->name) == 0) {
                namesake = k;
                same = module_builds_equal(&known->build, &module->build) ? k : earlier;
            }
        }
        if (same < earlier) {
            taken[same] = true;
            merged_index[i] = (uint16_t)same;
        } else if (namesake < earlier) {
            return FAIL(error,
                        "%s and %s were recorded on different builds of %s; record them on the same one",
                        (const char *)merger->module_sources->pdata[namesake], label, module->name);
        } else if (builder_add_module(builder, module, &merged_index[i], error)) {
            g_ptr_array_add(merger->module_sources, g_strdup(label));
        } else {
            return false;
        }
    }
    return true;
}

static void add_occurrence(ProfileMerger *merger, const StartupProfile *profile, const uint16_t *merged_index,
                           guint position)
{
    const StartupEntry *original = startup_entry(profile, position);
    Occurrence occurrence = {.entry = *original, .position = position, .input_index = merger->input_count};
    StartupEntry *entry = &occurrence.entry;
    entry->module = merged_index[original->module];
    entry->dependent = (uint8_t)merged_index[original->dependent];
    g_autoptr(MethodSpec) spec = method_spec_of_entry(profile, original);
    for (guint i = 0; spec && i < spec->nodes->len; i++) {
        TypeNode *node = method_spec_node(spec, i);
        node->module = merged_index[node->module];
    }
    entry->signature = spec ? method_spec_encode(spec, entry->module) : NULL;
    const Occurrence *earlier = g_hash_table_lookup(merger->occurrences, &occurrence);
    if (earlier && earlier->position <= position) {
        g_bytes_unref(entry->signature);
    } else {
        g_hash_table_add(merger->occurrences, g_memdup2(&occurrence, sizeof occurrence));
    }
}

bool merger_add(ProfileMerger *merger, const char *label, const StartupProfile *profile, Error *error)
{
    if (!merger->builder) {
        merger->builder = builder_new(profile->version);
        merger->first_label = g_strdup(label);
    }
    uint32_t version = merger->builder->profile->version;
    if (profile->version != version) {
        return FAIL(error, "%s is version %u and %s is version %u: they are for different runtimes",
                    merger->first_label, version, label, profile->version);
    }
    uint16_t merged_index[PROFILE_MAX_MODULES] = {0};
    if (!map_modules(merger, label, profile, merged_index, error)) {
        return false;
    }
    for (guint position = 0; position < profile->entries->len; position++) {
        add_occurrence(merger, profile, merged_index, position);
    }
    merger->input_count++;
    return true;
}

static int compare_occurrences(const void *left, const void *right)
{
    const Occurrence *a = left;
    const Occurrence *b = right;
    if (a->position != b->position) {
        return a->position < b->position ? -1 : 1;
    }
    return (a->input_index > b->input_index) - (a->input_index < b->input_index);
}

StartupBuilder *merger_finish(ProfileMerger *merger)
{
    StartupBuilder *builder = g_steal_pointer(&merger->builder);
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(merger->occurrences), compare_occurrences);
    for (const GList *link = sorted; link; link = link->next) {
        const StartupEntry *entry = &((const Occurrence *)link->data)->entry;
        if (entry->kind == ENTRY_DEPENDENCY) {
            builder_add_dependency(builder, entry);
        } else {
            g_autoptr(MethodSpec) spec = method_spec_of_entry(builder->profile, entry);
            builder_add_method(builder, entry, spec);
        }
    }
    return builder;
}
