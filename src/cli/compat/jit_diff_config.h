// $JIT_UTILS_ROOT/config.json: the defaults and the tools of jit-diff.
#pragma once

#include "base/error.h"

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

typedef struct {
    char *path; // NULL where JIT_UTILS_ROOT is not set
    char *text; // NULL where there is no file yet
    json_t *root;
    json_t *defaults; // an object; each of the two is a part of `root`
    json_t *tools;    // an array of objects, each with the strings "tag" and "path"
} DiffConfig;

// A mistake is an error that names its line.
bool diff_config_load(DiffConfig *config, Error *error);
bool diff_config_save(const DiffConfig *config, Error *error);
void diff_config_clear(DiffConfig *config);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DiffConfig, diff_config_clear)

// Gives each option that the command line left unset the default of its name.
bool diff_config_apply(const DiffConfig *config, const GOptionEntry *options, Error *error);

// The index of the tool with that tag, or SIZE_MAX.
size_t diff_config_find_tool(const DiffConfig *config, const char *tag);

// `key` is "tag" or "path".
const char *diff_config_tool_text(const DiffConfig *config, size_t index, const char *key);

// The path of the tool with that tag. NULL where there is none, or it is jitdeck's own copy of that tag.
const char *diff_config_foreign_tool(const DiffConfig *config, const char *tag);
