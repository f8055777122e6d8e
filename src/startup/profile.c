#include "startup/profile.h"

#include "dotnet/bytes.h"

#include <string.h>

static void clear_module(void *pointer)
{
    StartupModule *module = pointer;
    g_free(module->name);
    g_free(module->display_name);
}

static void clear_entry(void *pointer)
{
    g_bytes_unref(((StartupEntry *)pointer)->signature);
}

StartupProfile *startup_profile_new(uint32_t version)
{
    StartupProfile *profile = g_new0(StartupProfile, 1);
    profile->version = version;
    profile->modules = g_array_new(FALSE, FALSE, sizeof(StartupModule));
    profile->entries = g_array_new(FALSE, FALSE, sizeof(StartupEntry));
    g_array_set_clear_func(profile->modules, clear_module);
    g_array_set_clear_func(profile->entries, clear_entry);
    return profile;
}

void startup_profile_free(StartupProfile *profile)
{
    if (profile) {
        g_array_unref(profile->modules);
        g_array_unref(profile->entries);
        g_free(profile);
    }
}

void startup_profile_add_module(StartupProfile *profile, const StartupModule *module)
{
    StartupModule copy = *module;
    copy.name = g_strdup(module->name);
    copy.display_name = g_strdup(module->display_name);
    g_array_append_val(profile->modules, copy);
}

void startup_profile_add_entry(StartupProfile *profile, const StartupEntry *entry)
{
    if (entry->signature) {
        g_bytes_ref(entry->signature);
    }
    g_array_append_vals(profile->entries, entry, 1);
}

size_t startup_profile_method_count(const StartupProfile *profile)
{
    size_t count = 0;
    for (guint i = 0; i < profile->entries->len; i++) {
        count += startup_entry(profile, i)->kind == ENTRY_METHOD;
    }
    return count;
}

static const StartupModule *find_core_library(const StartupProfile *profile)
{
    for (guint i = 0; i < profile->modules->len; i++) {
        if (strcmp(startup_module(profile, i)->name, CORE_LIBRARY_NAME) == 0) {
            return startup_module(profile, i);
        }
    }
    return NULL;
}

unsigned startup_profile_runtime_major(const StartupProfile *profile)
{
    const StartupModule *core = find_core_library(profile);
    return core && profile->version == PROFILE_VERSION_102 ? core->build.version[0] : 0;
}

size_t startup_profile_entry_limit(const StartupProfile *profile)
{
    return startup_profile_runtime_major(profile) >= 11 ? 65535 : 16384;
}

bool startup_profile_is_cut(const StartupProfile *profile)
{
    return profile->entries->len + profile->unlisted_method_count >= startup_profile_entry_limit(profile);
}

size_t startup_profile_module_limit(const StartupProfile *profile)
{
    return profile->version == PROFILE_VERSION_101 ? 256 : PROFILE_MAX_MODULES;
}
