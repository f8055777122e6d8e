// JIT settings, as NULL-terminated lists of "NAME=VALUE". Names ignore case, and numbers are hexadecimal.
// NULL is an empty list.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef const char *const *Settings;

size_t settings_count(Settings settings);

// The last value given to the name, or NULL.
const char *settings_find(Settings settings, const char *name);

// Accepts "1f", "0x1f" and "-1".
bool setting_to_number(const char *value, uint32_t *number);

// Whether the JIT takes the setting's value as a file to write.
bool setting_names_file(const char *setting);

// Whether the setting only makes the JIT print, to a file or to standard output.
bool setting_only_prints(const char *setting);

// What a replay runs under: the options, and those recorded settings that they do not replace, less any that
// only name files or print. Sorted. The list points to the given strings; free it with free.
const char **settings_for_replay(Settings recorded, Settings options);

// Stands for one JIT under one such list. Spelling does not count.
uint64_t configuration_hash(uint64_t jit_hash, Settings settings);
