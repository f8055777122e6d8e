// A Multicore JIT profile in memory. docs/profile-format.md describes the file.
#pragma once

#include "base/error.h"
#include "dotnet/module_build.h"

#include <glib.h>
#include <stdint.h>

enum {
    PROFILE_VERSION_101 = 101, // .NET Core 3.1
    PROFILE_VERSION_102 = 102, // .NET 8 to 11
    PROFILE_SHORT_COUNTERS = 14,
    PROFILE_LONG_COUNTERS = 3,
    PROFILE_MAX_MODULES = 4096,
    METHOD_TOKEN_BASE = 0x06000000,
};

// What the runtime's player did in the run that wrote the profile: indexes of `short_counters`.
enum {
    COUNTER_METHODS_SEEN = 0,
    COUNTER_PREPARED = 3,
    COUNTER_FILTERED = 5,
};

typedef struct {
    char *name;
    char *display_name; // "NAME, Version=..., Culture=..., PublicKeyToken=..."
    ModuleBuild build;
    bool has_native_image;
    uint16_t use_count; // the runtime's player ignores a module where this is 0
    uint16_t record_flags;
    uint16_t load_level; // the highest that it reached
    uint16_t padding;    // the runtime does not clear it
} StartupModule;

typedef enum {
    ENTRY_DEPENDENCY,
    ENTRY_METHOD,
} EntryKind;

enum {
    METHOD_BY_APPLICATION = 1, // rather than by the player
};

typedef struct {
    EntryKind kind;
    uint16_t module;
    uint8_t level;     // dependency: how far the module had been loaded
    uint8_t dependent; // dependency, version 101: the module that needs it
    uint8_t flags;     // method
    uint32_t row;      // method: its row in the module's method table
    uint32_t offset;   // of its record, where it was read from a file
    GBytes *signature; // method: NULL unless it has a type argument other than __Canon
} StartupEntry;

typedef struct {
    uint32_t version;
    uint32_t time_stamp;
    uint16_t short_counters[PROFILE_SHORT_COUNTERS];
    uint32_t long_counters[PROFILE_LONG_COUNTERS];
    GArray *modules; // StartupModule
    GArray *entries; // StartupEntry, in the order of the recorded run

    // What the reader found in the file besides. From .NET 10, the runtime records async variants, which the
    // format cannot name.
    size_t async_record_count;    // method records with the token 0; the reader drops them
    size_t unlisted_method_count; // methods that the modules' use counts include and `entries` does not
} StartupProfile;

StartupProfile *startup_profile_new(uint32_t version);
void startup_profile_free(StartupProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StartupProfile, startup_profile_free)

static inline StartupModule *startup_module(const StartupProfile *profile, size_t index)
{
    return &g_array_index(profile->modules, StartupModule, index);
}

static inline StartupEntry *startup_entry(const StartupProfile *profile, size_t index)
{
    return &g_array_index(profile->entries, StartupEntry, index);
}

// Both copy what they are given.
void startup_profile_add_module(StartupProfile *profile, const StartupModule *module);
void startup_profile_add_entry(StartupProfile *profile, const StartupEntry *entry);

size_t startup_profile_method_count(const StartupProfile *profile);

// The major version of the .NET that the profile is for, or 0 where it does not tell.
unsigned startup_profile_runtime_major(const StartupProfile *profile);

// The most entries that this profile's runtime records. It ignores a profile with more methods than that.
size_t startup_profile_entry_limit(const StartupProfile *profile);

// Whether the recording reached that limit.
bool startup_profile_is_cut(const StartupProfile *profile);

size_t startup_profile_module_limit(const StartupProfile *profile);
