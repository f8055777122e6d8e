#include "cli/startup_options.h"

#include "cli/print.h"
#include "os/cores.h"
#include "os/json_text.h"
#include "os/output.h"
#include "os/terminal.h"
#include "startup/profile_file.h"
#include "startup/stock.h"

#include <string.h>

enum {
    MAX_THREADS = 256,
};

static char *output_path;
static char **app_folders;
static char *profile_path;
static char *threads_text;

const GOptionEntry startup_output_options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "Write the profile here", "PROFILE"},
    {NULL},
};

const GOptionEntry startup_app_options[] = {
    {"app", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &app_folders,
     "Look for the application's assemblies here; may be repeated", "DIR"},
    {NULL},
};

const GOptionEntry startup_playing_options[] = {
    {"profile", 0, 0, G_OPTION_ARG_FILENAME, &profile_path, "Play this profile", "PROFILE"},
    {"threads", 0, 0, G_OPTION_ARG_FILENAME, &threads_text,
     "Compile on N threads (default: one for each core but the first)", "N"},
    {NULL},
};

bool startup_check_output(Error *error)
{
    if (!output_path || !output_path[0]) {
        return FAIL(error, "name the profile to write with -o PROFILE");
    }
    return output_check_paths(&startup_profile_output_format, NULL, (const char *[]){output_path}, 1, error);
}

bool startup_output_spares(char *const *inputs, Error *error)
{
    for (; *inputs; inputs++) {
        if (output_would_replace(output_path, *inputs)) {
            return FAIL(error, "-o %s would replace the input %s", output_path, *inputs);
        }
    }
    return true;
}

// What the runtime needs to be given to find the file, once that has the name it looks for.
static char *deployed_prefix(const char *absolute)
{
    const char *ending = g_str_has_suffix(absolute, STOCK_SUFFIX) ? STOCK_SUFFIX
                         : g_str_has_suffix(absolute, ".prof")    ? ".prof"
                                                                  : "";
    return g_strndup(absolute, strlen(absolute) - strlen(ending));
}

// A line to paste into a shell: the words, with each path quoted.
static void print_shell_line(const char *words, const char *path, const char *second_path)
{
    g_autofree char *first = g_shell_quote(path);
    g_autofree char *second = second_path ? g_shell_quote(second_path) : NULL;
    g_autofree char *line = g_strconcat("  ", words, first, second ? " " : NULL, second, NULL);
    terminal_put(stderr, line);
    fputc('\n', stderr);
}

bool startup_save(const StartupProfile *profile, size_t dropped_methods, bool json, Error *error)
{
    if (!startup_profile_write(profile, output_path, error)) {
        return false;
    }
    g_autofree char *absolute = g_canonicalize_filename(output_path, NULL);
    g_autofree char *prefix = deployed_prefix(absolute);
    g_autofree char *deployed = g_strconcat(prefix, STOCK_SUFFIX, NULL);
    size_t methods = startup_profile_method_count(profile);
    size_t limit = startup_profile_entry_limit(profile);
    bool is_cut = startup_profile_is_cut(profile);
    if (dropped_methods > 0) {
        print_note("left out the last %zu methods: the runtime's limit is %zu entries", dropped_methods,
                   limit);
    } else if (is_cut) {
        print_note("the profile stops at the runtime's limit of %zu entries", limit);
    }
    if (json) {
        print_json(json_pack("{so sI sI sb s{so s{so ss}}}", "profile", json_text(absolute), "modules",
                             (json_int_t)profile->modules->len, "methods", (json_int_t)methods, "cut", is_cut,
                             "deploy", "file", json_text(deployed), "environment", STOCK_PREFIX_VARIABLE,
                             json_text(prefix), STOCK_READ_ONLY_VARIABLE, "1"));
        return true;
    }
    print_note("wrote %s: %zu methods in %u modules. To play it, read-only and without jitdeck:", output_path,
               methods, profile->modules->len);
    if (strcmp(absolute, deployed) != 0) {
        print_shell_line("cp ", absolute, deployed);
    }
    print_shell_line("export " STOCK_READ_ONLY_VARIABLE "=1 " STOCK_PREFIX_VARIABLE "=", prefix, NULL);
    return true;
}

bool startup_app_folders(char *const **folders, Error *error)
{
    *folders = app_folders;
    for (char **folder = app_folders; folder && *folder; folder++) {
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR)) {
            return FAIL(error, "--app %s is not a folder", *folder);
        }
    }
    return true;
}

const char *startup_profile_path(void)
{
    return profile_path;
}

bool startup_threads(unsigned *threads, Error *error)
{
    guint64 count = MIN(cores_available() - 1, (unsigned)MAX_THREADS);
    if (threads_text && !g_ascii_string_to_unsigned(threads_text, 10, 0, MAX_THREADS, &count, NULL)) {
        return FAIL(error, "--threads needs a number from 0 to %d, not '%s'", MAX_THREADS, threads_text);
    }
    *threads = (unsigned)count;
    return true;
}
