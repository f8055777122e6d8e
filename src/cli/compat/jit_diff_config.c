#include "cli/compat/jit_diff_config.h"

#include "dotnet/tags.h"
#include "os/json_text.h"
#include "os/output.h"
#include "os/text_file.h"

#include <string.h>

enum {
    MAX_CONFIG_BYTES = 1 << 20
};

// Jansson keeps no positions, so this takes the first place where the key is written.
static bool fail_at(const DiffConfig *config, const char *key, const char *wanted, Error *error)
{
    g_autofree char *pattern = g_strdup_printf("\"%s\"\\s*:", key);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int place = 0;
    if (g_regex_match(regex, config->text, 0, &match)) {
        g_match_info_fetch_pos(match, 0, &place, NULL);
    }
    int line = 1;
    for (int i = 0; i < place; i++) {
        line += config->text[i] == '\n';
    }
    return FAIL(error, "%s: line %d: \"%s\" must be %s", config->path, line, key, wanted);
}

// Takes `fresh`, which becomes the member where there is none.
static json_t *member_or(json_t *object, const char *key, json_t *fresh)
{
    if (json_object_get(object, key)) {
        json_decref(fresh);
    } else {
        json_object_set_new(object, key, fresh);
    }
    return json_object_get(object, key);
}

static bool find_sections(DiffConfig *config, Error *error)
{
    json_t *section = member_or(config->root, "asmdiff", json_object());
    if (!json_is_object(section)) {
        return fail_at(config, "asmdiff", "an object in an object", error);
    }
    config->defaults = member_or(section, "default", json_object());
    config->tools = member_or(section, "tools", json_array());
    if (!json_is_object(config->defaults)) {
        return fail_at(config, "default", "an object", error);
    }
    bool are_tools = json_is_array(config->tools);
    for (size_t i = 0; i < json_array_size(config->tools); i++) {
        are_tools &= diff_config_tool_text(config, i, "tag") && diff_config_tool_text(config, i, "path");
    }
    return are_tools ||
           fail_at(config, "tools", "a list of objects, each with a \"tag\" and a \"path\"", error);
}

bool diff_config_load(DiffConfig *config, Error *error)
{
    const char *folder = g_getenv("JIT_UTILS_ROOT");
    *config = (DiffConfig){.path = folder && *folder ? g_build_filename(folder, "config.json", NULL) : NULL};
    if (config->path && !g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        return FAIL(error, "JIT_UTILS_ROOT is %s, which is no folder", folder);
    }
    if (config->path && g_file_test(config->path, G_FILE_TEST_EXISTS) &&
        !(config->text = text_file_read(config->path, MAX_CONFIG_BYTES, error))) {
        return false;
    }
    bool is_blank = !config->text || !config->text[strspn(config->text, " \t\r\n")];
    json_error_t cause;
    config->root = json_loads(is_blank ? "{}" : config->text, JSON_REJECT_DUPLICATES, &cause);
    return config->root ? find_sections(config, error)
                        : FAIL(error, "%s: line %d: %s", config->path, cause.line, cause.text);
}

bool diff_config_save(const DiffConfig *config, Error *error)
{
    Output *output = output_open(config->path, 0666, error);
    if (output) {
        json_dumpf(config->root, output_stream(output), JSON_INDENT(2));
        fputc('\n', output_stream(output));
    }
    return output && output_commit(output, error);
}

void diff_config_clear(DiffConfig *config)
{
    g_free(config->path);
    g_free(config->text);
    json_decref(config->root);
}

// Upstream's own files write flags as strings.
static bool apply_flag(const json_t *value, gboolean *flag)
{
    const char *text =
        json_is_boolean(value) ? json_is_true(value) ? "true" : "false" : json_string_value(value);
    bool is_true = text && g_ascii_strcasecmp(text, "true") == 0;
    *flag |= is_true;
    return is_true || (text && g_ascii_strcasecmp(text, "false") == 0);
}

static bool apply_text(const json_t *value, char **text)
{
    if (!*text) {
        *text =
            json_is_integer(value) ? json_dumps(value, JSON_ENCODE_ANY) : g_strdup(json_string_value(value));
    }
    return json_is_integer(value) || json_is_string(value);
}

static bool apply_list(const json_t *value, char ***list)
{
    if (!*list && json_is_string(value)) {
        *list = g_strdupv((char *[]){(char *)json_string_value(value), NULL});
    }
    return json_is_string(value);
}

bool diff_config_apply(const DiffConfig *config, const GOptionEntry *options, Error *error)
{
    for (; options->long_name; options++) {
        const json_t *value = json_object_get(config->defaults, options->long_name);
        if (!value || json_is_null(value)) {
            continue;
        }
        if (options->arg == G_OPTION_ARG_NONE && !apply_flag(value, options->arg_data)) {
            return fail_at(config, options->long_name, "true or false", error);
        }
        if ((options->arg == G_OPTION_ARG_FILENAME && !apply_text(value, options->arg_data)) ||
            (options->arg == G_OPTION_ARG_FILENAME_ARRAY && !apply_list(value, options->arg_data))) {
            return fail_at(config, options->long_name, "a string", error);
        }
    }
    return true;
}

const char *diff_config_tool_text(const DiffConfig *config, size_t index, const char *key)
{
    return json_text_at(json_array_get(config->tools, index), key);
}

size_t diff_config_find_tool(const DiffConfig *config, const char *tag)
{
    for (size_t i = 0; tag && i < json_array_size(config->tools); i++) {
        if (g_str_equal(diff_config_tool_text(config, i, "tag"), tag)) {
            return i;
        }
    }
    return SIZE_MAX;
}

const char *diff_config_foreign_tool(const DiffConfig *config, const char *tag)
{
    const char *path = diff_config_tool_text(config, diff_config_find_tool(config, tag), "path");
    g_autofree char *copy = path ? tags_find(tag) : NULL;
    return g_strcmp0(path, copy) == 0 ? NULL : path;
}
