#include "jit/settings.h"

#include "base/hash.h"
#include "base/memory.h"

#include <errno.h>
#include <strings.h>

static size_t name_length(const char *setting)
{
    return strcspn(setting, "=");
}

static const char *value_of(const char *setting)
{
    const char *equals = setting + name_length(setting);
    return *equals ? equals + 1 : equals;
}

size_t settings_count(Settings settings)
{
    size_t count = 0;
    while (settings && settings[count]) {
        count++;
    }
    return count;
}

const char *settings_find(Settings settings, const char *name)
{
    size_t length = name_length(name);
    const char *value = NULL;
    for (; settings && *settings; settings++) {
        if (strncasecmp(*settings, name, length) == 0 && (*settings)[length] == '=') {
            value = *settings + length + 1;
        }
    }
    return value;
}

bool setting_to_number(const char *value, uint32_t *number)
{
    char *end;
    errno = 0;
    long long parsed = strtoll(value, &end, 16);
    *number = (uint32_t)parsed;
    return end != value && *end == 0 && errno == 0 && parsed >= INT32_MIN && parsed <= UINT32_MAX;
}

static bool name_ends_with(const char *setting, const char *suffix)
{
    size_t length = name_length(setting);
    return length >= strlen(suffix) &&
           strncasecmp(setting + length - strlen(suffix), suffix, strlen(suffix)) == 0;
}

bool setting_names_file(const char *setting)
{
    return name_ends_with(setting, "File") || name_ends_with(setting, "Csv") ||
           name_ends_with(setting, "Dir") || name_ends_with(setting, "Path") ||
           name_ends_with(setting, "LateDisasmTo");
}

bool setting_only_prints(const char *setting)
{
    static const char *const prefixes[] = {"JitDisasm",    "JitDump",         "JitLateDisasm",
                                           "JitMemStats",  "JitRLCSEVerbose", "JitGCDump",
                                           "JitDebugDump", "JitUnwindDump",   "JitEHDump"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (strncasecmp(setting, prefixes[i], strlen(prefixes[i])) == 0) {
            return true;
        }
    }
    return setting_names_file(setting);
}

static int compare_settings(const void *left, const void *right)
{
    return strcasecmp(*(const char *const *)left, *(const char *const *)right);
}

const char **settings_for_replay(Settings recorded, Settings options)
{
    const char **merged =
        memory_zeroed(settings_count(recorded) + settings_count(options) + 1, sizeof *merged);
    size_t count = 0;
    for (; recorded && *recorded; recorded++) {
        if (!setting_only_prints(*recorded) && !settings_find(options, *recorded)) {
            merged[count++] = *recorded;
        }
    }
    for (; options && *options; options++) {
        if (!settings_find(options + 1, *options)) {
            merged[count++] = *options;
        }
    }
    qsort((void *)merged, count, sizeof *merged, compare_settings);
    return merged;
}

uint64_t configuration_hash(uint64_t jit_hash, Settings settings)
{
    uint64_t hash = jit_hash;
    for (; settings && *settings; settings++) {
        if (setting_only_prints(*settings)) {
            continue;
        }
        for (const char *letter = *settings; *letter && *letter != '='; letter++) {
            hash = hash_mix(hash, (uint8_t)*letter | 0x20);
        }
        // A pattern such as "Add" reads as a number too, so only values that start with a digit are taken as
        // one.
        const char *value = value_of(*settings);
        uint32_t number;
        bool is_number = *value >= '0' && *value <= '9' && setting_to_number(value, &number);
        hash = is_number ? XXH3_64bits_withSeed(&number, sizeof number, ~hash)
                         : XXH3_64bits_withSeed(value, strlen(value), hash);
    }
    return hash;
}
