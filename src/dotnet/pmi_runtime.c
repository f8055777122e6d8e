#include "dotnet/pmi_runtime.h"

#include "dotnet/module_build.h"
#include "dotnet/runtimes.h"
#include "dotnet/version.h"
#include "os/folder.h"
#include "os/parts.h"

#include <stdlib.h>

#define FRAMEWORK_NAME "Microsoft.NETCore.App"

// The program that starts the runtime in the folder, or NULL.
static char *launcher_of(const char *folder)
{
    g_autofree char *core_library = g_build_filename(folder, CORE_LIBRARY, NULL);
    g_autofree char *corerun = g_build_filename(folder, "corerun", NULL);
    g_autofree char *host = g_canonicalize_filename("../../../dotnet", folder);
    g_autofree char *parent = g_path_get_dirname(folder);
    if (!g_file_test(core_library, G_FILE_TEST_EXISTS)) {
        return NULL;
    }
    if (g_str_has_suffix(parent, "/shared/" FRAMEWORK_NAME) && g_file_test(host, G_FILE_TEST_IS_REGULAR)) {
        return g_steal_pointer(&host);
    }
    return g_file_test(corerun, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&corerun) : NULL;
}

bool pmi_runtime_is_in(const char *folder)
{
    g_autofree char *launcher = launcher_of(folder);
    return launcher != NULL;
}

static char *newest_under(const char *root)
{
    g_autofree char *shared = g_build_filename(root, "shared", FRAMEWORK_NAME, NULL);
    g_auto(GStrv) versions = folder_names(shared);
    const char *newest = NULL;
    for (char **version = versions; *version; version++) {
        g_autofree char *folder = g_build_filename(shared, *version, NULL);
        if (pmi_runtime_is_in(folder) && (!newest || version_compare(*version, newest) > 0)) {
            newest = *version;
        }
    }
    return newest ? g_build_filename(shared, newest, NULL) : NULL;
}

static char *installed_folder(const char *version)
{
    g_autoptr(GPtrArray) runtimes = runtimes_installed();
    for (guint i = 0; i < runtimes->len; i++) {
        const Runtime *runtime = runtimes->pdata[i];
        if (!version || version_matches(runtime->version, version)) {
            return g_strdup(runtime->folder);
        }
    }
    return NULL;
}

static char *folder_at(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real) {
        return NULL;
    }
    g_autofree char *folder =
        g_file_test(real, G_FILE_TEST_IS_DIR) ? g_strdup(real) : g_path_get_dirname(real);
    return pmi_runtime_is_in(folder) ? g_steal_pointer(&folder) : newest_under(folder);
}

static char *find_folder(const char *name, Error *error)
{
    char *folder = NULL;
    if (!name) {
        g_autofree char *host = runtimes_find_host(error);
        // The host in PATH may be a script that starts the real one.
        if (host && !(folder = folder_at(host)) && !(folder = installed_folder(NULL))) {
            error_set(error, STATUS_BAD_INPUT, "%s has no runtime", host);
        }
    } else if (!g_file_test(name, G_FILE_TEST_EXISTS) &&
               (version_is_full(name) || version_is_partial(name))) {
        if (!(folder = installed_folder(name))) {
            error_set(error, STATUS_BAD_INPUT, ".NET %s is not installed", name);
        }
    } else if (!(folder = folder_at(name))) {
        error_set(error, STATUS_BAD_INPUT,
                  "%s is not a runtime: that is a dotnet host, a corerun, a folder of either, or a version",
                  name);
    }
    return folder;
}

bool pmi_runtime_find(PmiRuntime *runtime, const char *name, Error *error)
{
    g_autofree char *helper = parts_find(HELPER_ASSEMBLY ".dll", error);
    g_autofree char *folder = helper ? find_folder(name, error) : NULL;
    if (!folder) {
        return false;
    }
    g_autofree char *launcher = launcher_of(folder);
    g_autofree char *version = g_path_get_basename(folder);
    if (!launcher) {
        return FAIL(error, "the runtime in %s is incomplete", folder);
    }
    runtime->words = g_str_has_suffix(launcher, "/corerun")
                         ? g_strdupv((char *[]){launcher, "--clr-path", folder, helper, NULL})
                         : g_strdupv((char *[]){launcher, "exec", "--fx-version", version, helper, NULL});
    runtime->folder = g_steal_pointer(&folder);
    return true;
}

void pmi_runtime_clear(PmiRuntime *runtime)
{
    g_clear_pointer(&runtime->folder, g_free);
    g_clear_pointer(&runtime->words, g_strfreev);
}
