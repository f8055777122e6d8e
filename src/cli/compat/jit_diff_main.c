// jit-diff's commands, and those of them that keep its tools: list, install and uninstall.
#include "cli/compat/commands.h"
#include "cli/compat/jit_dasm_command.h"
#include "cli/compat/jit_diff.h"
#include "cli/print.h"
#include "dotnet/jit_install.h"
#include "dotnet/tags.h"
#include "os/json_text.h"
#include "os/terminal.h"

static char *tag;
static char *build_job;
static gboolean force;
static gboolean ignored;

static const GOptionEntry verbose_option[] = {
    {"verbose", 'v', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored, NULL, NULL},
    {NULL},
};

static const GOptionEntry tag_option[] = {
    {"tag", 't', 0, G_OPTION_ARG_FILENAME, &tag, "The JIT's name for --base and --diff", "TAG"},
    {NULL},
};

static const GOptionEntry install_options[] = {
    {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Replace what has that tag", NULL},
    {"job", 'j', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &build_job, NULL, NULL},
    {"number", 'n', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &build_job, NULL, NULL},
    {"branch", 'b', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &build_job, NULL, NULL},
    {"last_successful", 'l', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored, NULL, NULL},
    {NULL},
};

static void put_pair(const char *name, const char *value, const char *remark)
{
    g_autofree char *line = g_strconcat(name, ": ", value, remark, NULL);
    putchar('\t');
    terminal_put(stdout, line);
    putchar('\n');
}

static bool list(char ***words, DiffConfig *config, Error *error)
{
    if (!dasm_parse(words, "list", "Prints the defaults of config.json, and every tag.",
                    (const GOptionEntry *[]){verbose_option, NULL}, error)) {
        return false;
    }
    if ((*words)[1]) {
        return FAIL(error, "unexpected '%s'", (*words)[1]);
    }
    puts("Defaults:");
    for (void *item = json_object_iter(config->defaults); item;
         item = json_object_iter_next(config->defaults, item)) {
        const json_t *value = json_object_iter_value(item);
        g_autofree char *written = json_dumps(value, JSON_ENCODE_ANY);
        put_pair(json_object_iter_key(item), json_is_string(value) ? json_string_value(value) : written, "");
    }
    puts("Installed tools:");
    for (size_t i = 0; i < json_array_size(config->tools); i++) {
        const char *path = diff_config_tool_text(config, i, "path");
        put_pair(diff_config_tool_text(config, i, "tag"), path,
                 g_file_test(path, G_FILE_TEST_EXISTS) ? "" : " (not found)");
    }
    g_auto(GStrv) tags = tags_names();
    for (char **name = tags; *name; name++) {
        g_autofree char *folder = tags_find(*name);
        if (diff_config_find_tool(config, *name) == SIZE_MAX) {
            put_pair(*name, folder, "");
        }
    }
    return true;
}

static bool install(char ***words, DiffConfig *config, Error *error)
{
    if (!dasm_parse(words, "install JIT",
                    "Keeps a copy of a JIT under a tag: a .NET version, a folder or a library.",
                    (const GOptionEntry *[]){tag_option, install_options, verbose_option, NULL}, error)) {
        return false;
    }
    if (build_job || g_strv_length(*words) != 2) {
        return FAIL(error, "%sinstall takes one .NET version, folder or library",
                    build_job ? "upstream's build server no longer exists; " : "");
    }
    const char *name = (*words)[1];
    if (!force && diff_config_foreign_tool(config, tag ? tag : name)) {
        return FAIL(error, "%s has the tag '%s' for another JIT: add --force to replace it", config->path,
                    tag ? tag : name);
    }
    g_autofree char *installed = jit_install(name, tag, force, error);
    if (!installed) {
        return false;
    }
    g_autofree char *folder = tags_find(installed);
    json_array_remove(config->tools, diff_config_find_tool(config, installed));
    json_array_append_new(config->tools,
                          json_pack("{s:o, s:o}", "tag", json_text(installed), "path", json_text(folder)));
    puts("Installed:");
    put_pair(installed, folder, "");
    return !config->path || diff_config_save(config, error);
}

// Only a copy that jitdeck made is deleted.
static bool uninstall(char ***words, DiffConfig *config, Error *error)
{
    if (!dasm_parse(words, "uninstall --tag TAG", "Forgets a tag.",
                    (const GOptionEntry *[]){tag_option, NULL}, error)) {
        return false;
    }
    if (!tag || (*words)[1]) {
        return FAIL(error, "uninstall takes --tag TAG, and nothing else");
    }
    bool is_copy = !diff_config_foreign_tool(config, tag);
    bool was_listed = json_array_remove(config->tools, diff_config_find_tool(config, tag)) == 0;
    return (!was_listed || diff_config_save(config, error)) && (!is_copy || tags_remove(tag, error));
}

static const char usage[] =
    "Usage: jit-diff COMMAND [OPTION...]\n"
    "\n"
    "  diff       List whole assemblies under two JITs, and summarise the differences\n"
    "  list       Print the defaults of $JIT_UTILS_ROOT/config.json, and every tag\n"
    "  install    Keep a copy of a JIT under a tag\n"
    "  uninstall  Forget a tag\n"
    "\n"
    "Each command has --help.";

int jit_diff_main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (g_strv_contains((const char *[]){"-h", "--help", "-?", "help", NULL}, name)) {
        puts(usage);
        return STATUS_CLEAN;
    }
    bool (*command)(char ***, DiffConfig *, Error *) = g_str_equal(name, "list")        ? list
                                                       : g_str_equal(name, "install")   ? install
                                                       : g_str_equal(name, "uninstall") ? uninstall
                                                                                        : NULL;
    if (!command && !g_str_equal(name, "diff")) {
        return print_usage_error("the command is diff, list, install or uninstall; see 'jit-diff --help'");
    }
    Error error;
    g_auto(DiffConfig) config = {0};
    if (!diff_config_load(&config, &error)) {
        return print_error(&error);
    }
    if (!command) {
        return jit_diff_run(argv + 1, &config);
    }
    g_auto(GStrv) words = g_strdupv(argv + 1);
    return command(&words, &config, &error) ? STATUS_CLEAN : print_error(&error);
}
