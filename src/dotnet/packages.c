#include "dotnet/packages.h"

#include "dotnet/runtimes.h"
#include "dotnet/version.h"
#include "os/folder.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// It needs no package but the one asked for, whichever SDK reads it. NuGet looks for its settings from the
// user's working folder upwards, as `dotnet restore` would there.
static const char project_text[] =
    "<Project Sdk='Microsoft.NET.Sdk'>\n"
    "  <PropertyGroup>\n"
    "    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>\n"
    "    <DisableImplicitFrameworkReferences>true</DisableImplicitFrameworkReferences>\n"
    "    <NuGetAudit>false</NuGetAudit>\n"
    "    <RestoreRootConfigDirectory>$(JITDECK_FETCH_FROM)</RestoreRootConfigDirectory>\n"
    "  </PropertyGroup>\n"
    "  <ItemGroup>\n"
    "    <PackageDownload Include='$(JITDECK_FETCH_NAME)' Version='[$(JITDECK_FETCH_VERSION)]' />\n"
    "  </ItemGroup>\n"
    "</Project>\n";

static void (*notify_of_fetch)(const char *name, const char *version);

void packages_on_fetch(void (*notify)(const char *name, const char *version))
{
    notify_of_fetch = notify;
}

char *packages_runtime_name(void)
{
    return g_strconcat("Microsoft.NETCore.App.Runtime.", runtimes_host_rid(), NULL);
}

char *packages_crossgen_name(void)
{
    return g_strconcat("Microsoft.NETCore.App.Crossgen2.", runtimes_host_rid(), NULL);
}

static char *nuget_cache(void)
{
    const char *chosen = g_getenv("NUGET_PACKAGES");
    if (chosen && *chosen) {
        return g_canonicalize_filename(chosen, NULL);
    }
    return g_build_filename(g_get_home_dir(), ".nuget", "packages", NULL);
}

// A NuGet.config can move the cache, which only dotnet can tell. Links here remember where packages went.
static char *link_cache(void)
{
    return g_build_filename(g_get_user_cache_dir(), "jitdeck", "packages", NULL);
}

// With no version, the folder that holds every version.
static char *folder_in(const char *cache, const char *name, const char *version)
{
    g_autofree char *relative = g_build_filename(name, version, NULL);
    g_autofree char *lower = g_ascii_strdown(relative, -1);
    return g_build_filename(cache, lower, NULL);
}

static char *find_in(const char *cache, const char *name, const char *version)
{
    g_autofree char *folder = folder_in(cache, name, version);
    g_autofree char *written_last = g_build_filename(folder, ".nupkg.metadata", NULL);
    return g_file_test(written_last, G_FILE_TEST_EXISTS) ? realpath(folder, NULL) : NULL;
}

char *packages_find(const char *name, const char *version)
{
    g_autofree char *cache = nuget_cache();
    g_autofree char *links = link_cache();
    char *folder = find_in(cache, name, version);
    return folder ? folder : find_in(links, name, version);
}

static int newest_first(const void *left, const void *right)
{
    return version_compare(*(char *const *)right, *(char *const *)left);
}

static void add_versions(GPtrArray *versions, const char *cache, const char *name)
{
    g_autofree char *parent = folder_in(cache, name, NULL);
    g_auto(GStrv) names = folder_names(parent);
    for (char **version = names; *version; version++) {
        g_autofree char *folder = find_in(cache, name, *version);
        if (folder && !g_ptr_array_find_with_equal_func(versions, *version, g_str_equal, NULL)) {
            g_ptr_array_add(versions, g_strdup(*version));
        }
    }
}

char **packages_versions(const char *name)
{
    g_autofree char *cache = nuget_cache();
    g_autofree char *links = link_cache();
    GPtrArray *versions = g_ptr_array_new();
    add_versions(versions, cache, name);
    add_versions(versions, links, name);
    g_ptr_array_sort(versions, newest_first);
    g_ptr_array_add(versions, NULL);
    return (char **)g_ptr_array_free(versions, FALSE);
}

// Failing here only means asking dotnet again next time.
static bool remember(const char *folder, const char *name, const char *version)
{
    g_autofree char *links = link_cache();
    g_autofree char *link = folder_in(links, name, version);
    g_autofree char *parent = g_path_get_dirname(link);
    unlink(link);
    return g_mkdir_with_parents(parent, 0700) == 0 && symlink(folder, link) == 0;
}

static char *find_restored(const char *scratch, const char *name, const char *version)
{
    g_autofree char *assets_path = g_build_filename(scratch, "obj", "project.assets.json", NULL);
    json_auto_t *assets = json_load_file(assets_path, 0, NULL);
    json_t *caches = json_object_get(assets, "packageFolders");
    for (void *cache = json_object_iter(caches); cache; cache = json_object_iter_next(caches, cache)) {
        char *folder = find_in(json_object_iter_key(cache), name, version);
        if (folder) {
            remember(folder, name, version);
            return folder;
        }
    }
    return NULL;
}

static bool explain_failure(const char *output, const char *diagnostics, Error *error)
{
    const char *found = strstr(output, "error ");
    if (found) {
        found += strlen("error ");
        return FAIL(error, "%.*s", (int)strcspn(found, "\r\n"), found);
    }
    if (strstr(diagnostics, "SDK")) {
        return FAIL(error, "that takes the .NET SDK, and this dotnet has none");
    }
    found = *diagnostics ? diagnostics : output;
    return FAIL(error, "dotnet restore failed: %.*s", (int)strcspn(found, "\r\n"), found);
}

static bool restore(const char *scratch, const char *name, const char *version, Error *error)
{
    g_autofree char *found_host = runtimes_find_host(error);
    if (!found_host) {
        return false;
    }
    g_autofree char *host = g_canonicalize_filename(found_host, NULL);
    g_autofree char *working_folder = g_get_current_dir();
    g_auto(GStrv) environment = g_get_environ();
    environment = g_environ_setenv(environment, "JITDECK_FETCH_FROM", working_folder, TRUE);
    environment = g_environ_setenv(environment, "JITDECK_FETCH_NAME", name, TRUE);
    environment = g_environ_setenv(environment, "JITDECK_FETCH_VERSION", version, TRUE);
    environment = g_environ_setenv(environment, "DOTNET_CLI_UI_LANGUAGE", "en", TRUE);
    environment = g_environ_setenv(environment, "DOTNET_NOLOGO", "1", TRUE);
    // Build files in the folders above the scratch folder belong to someone else.
    char *words[] = {host,
                     "restore",
                     "fetch.csproj",
                     "--disable-build-servers",
                     "-noAutoResponse",
                     "-p:ImportDirectoryBuildProps=false",
                     "-p:ImportDirectoryBuildTargets=false",
                     "-p:ImportDirectoryPackagesProps=false",
                     NULL};

    g_autofree char *project = g_build_filename(scratch, "fetch.csproj", NULL);
    g_autofree char *sdk_choice = g_build_filename(scratch, "global.json", NULL);
    g_autofree char *output = NULL;
    g_autofree char *diagnostics = NULL;
    g_autoptr(GError) cause = NULL;
    int status;
    if (!g_file_set_contents(project, project_text, -1, &cause) ||
        !g_file_set_contents(sdk_choice, "{}", -1, &cause) ||
        !g_spawn_sync(scratch, words, environment, G_SPAWN_DEFAULT, NULL, NULL, &output, &diagnostics,
                      &status, &cause)) {
        return FAIL(error, "%s", cause->message);
    }
    return status == 0 || explain_failure(output, diagnostics, error);
}

static char *download(const char *name, const char *version, Error *error)
{
    if (!version_is_full(version)) {
        error_set(error, STATUS_BAD_INPUT, "a version looks like 11.0.0");
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    g_autofree char *scratch = g_dir_make_tmp("jitdeck-fetch-XXXXXX", &cause);
    if (!scratch) {
        error_set(error, STATUS_BAD_INPUT, "%s", cause->message);
        return NULL;
    }
    if (notify_of_fetch) {
        notify_of_fetch(name, version);
    }
    char *folder = NULL;
    if (restore(scratch, name, version, error)) {
        folder = find_restored(scratch, name, version);
        if (!folder) {
            error_set(error, STATUS_BAD_INPUT, "dotnet restore left it in none of NuGet's folders");
        }
    }
    folder_remove(scratch);
    return folder;
}

char *packages_fetch(const char *name, const char *version, Error *error)
{
    char *folder = packages_find(name, version);
    if (!folder) {
        folder = download(name, version, error);
    }
    if (!folder) {
        error_prefix(error, "cannot fetch %s %s", name, version);
    }
    return folder;
}
