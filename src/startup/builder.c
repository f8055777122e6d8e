#include "startup/builder.h"

#include "dotnet/bytes.h"

StartupBuilder *builder_new(uint32_t version)
{
    StartupBuilder *builder = g_new0(StartupBuilder, 1);
    builder->profile = startup_profile_new(version);
    builder->methods =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    return builder;
}

void builder_free(StartupBuilder *builder)
{
    if (builder) {
        startup_profile_free(builder->profile);
        g_hash_table_unref(builder->methods);
        g_free(builder);
    }
}

bool builder_add_module(StartupBuilder *builder, const StartupModule *module, uint16_t *index, Error *error)
{
    StartupProfile *profile = builder->profile;
    if (profile->modules->len == startup_profile_module_limit(profile)) {
        return FAIL(error, "a profile cannot hold more than %zu modules",
                    startup_profile_module_limit(profile));
    }
    *index = (uint16_t)profile->modules->len;
    StartupModule unused = *module;
    unused.use_count = 0;
    unused.load_level = 0;
    startup_profile_add_module(profile, &unused);
    return true;
}

static bool is_full(const StartupProfile *profile)
{
    return profile->entries->len >= startup_profile_entry_limit(profile);
}

void builder_add_dependency(StartupBuilder *builder, const StartupEntry *dependency)
{
    StartupModule *module = startup_module(builder->profile, dependency->module);
    if (dependency->level > module->load_level && !is_full(builder->profile)) {
        module->load_level = dependency->level;
        startup_profile_add_entry(builder->profile, dependency);
    }
}

static void count_use(StartupProfile *profile, uint16_t index)
{
    StartupModule *module = startup_module(profile, index);
    if (module->use_count < UINT16_MAX) {
        module->use_count++;
    }
}

static bool is_new_method(StartupBuilder *builder, const StartupEntry *method)
{
    GByteArray *key = g_byte_array_new();
    append_u16(key, method->module);
    append_u32(key, method->row);
    if (method->signature) {
        append_padded(key, g_bytes_get_data(method->signature, NULL), g_bytes_get_size(method->signature));
    }
    return g_hash_table_add(builder->methods, g_byte_array_free_to_bytes(key));
}

void builder_add_method(StartupBuilder *builder, const StartupEntry *method, const MethodSpec *spec)
{
    g_autoptr(GBytes) bytes = spec ? method_spec_encode(spec, method->module) : NULL;
    StartupEntry entry = *method;
    entry.signature = bytes;
    if (!is_new_method(builder, &entry)) {
        return;
    }
    if (is_full(builder->profile) || (bytes && g_bytes_get_size(bytes) > UINT16_MAX)) {
        builder->dropped_methods++;
        return;
    }
    startup_profile_add_entry(builder->profile, &entry);
    count_use(builder->profile, entry.module);
    for (guint i = 0; spec && i < spec->nodes->len; i++) {
        const TypeNode *node = method_spec_node(spec, i);
        if (type_node_has_module(node) && node->module != entry.module) {
            count_use(builder->profile, node->module);
        }
    }
}
