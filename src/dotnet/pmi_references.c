#include "dotnet/pmi_references.h"

#include "dotnet/assembly_files.h"
#include "dotnet/packages.h"
#include "dotnet/runtimes.h"
#include "dotnet/version.h"
#include "os/folder.h"
#include "os/json_text.h"
#include "os/text_file.h"

#include <jansson.h>
#include <stdlib.h>

#define MANIFEST_SUFFIX ".deps.json"

enum {
    MAX_MANIFEST_BYTES = 64 << 20
};

// A link to a file keeps its own name and neighbours.
static void add_file(GPtrArray *paths, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *name = g_path_get_basename(path);
    g_ptr_array_add(paths, g_build_filename(real ? real : folder, name, NULL));
}

bool pmi_add_files(GPtrArray *paths, const char *file_or_folder, Error *error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    bool has_some = assembly_files_add(found, file_or_folder, false, error);
    for (guint i = 0; i < found->len; i++) {
        add_file(paths, found->pdata[i]);
    }
    return has_some;
}

// An application has its packages' files beside it. A library's build leaves them in NuGet's cache.
static void add_asset(GPtrArray *paths, const char *folder, const char *local, const char *library,
                      const char *asset)
{
    g_auto(GStrv) identity = g_strsplit(library, "/", 2);
    g_autofree char *package = identity[0] && identity[1] ? packages_find(identity[0], identity[1]) : NULL;
    g_autofree char *beside = g_build_filename(folder, local, NULL);
    g_autofree char *cached = package ? g_build_filename(package, asset, NULL) : NULL;
    if (g_file_test(beside, G_FILE_TEST_IS_REGULAR)) {
        add_file(paths, beside);
    } else if (cached && g_file_test(cached, G_FILE_TEST_IS_REGULAR)) {
        add_file(paths, cached);
    }
}

static void add_library(GPtrArray *paths, const char *folder, const char *library, const json_t *assets)
{
    const char *asset;
    json_t *details;
    const char *const platforms[] = {runtimes_host_rid(), "linux", "unix"};
    for (size_t i = 0; i < G_N_ELEMENTS(platforms); i++) {
        json_object_foreach(json_object_get(assets, "runtimeTargets"), asset, details)
        {
            if (g_strcmp0(json_text_at(details, "rid"), platforms[i]) == 0) {
                add_asset(paths, folder, asset, library, asset);
            }
        }
    }
    json_object_foreach(json_object_get(assets, "runtime"), asset, details)
    {
        g_autofree char *name = g_path_get_basename(asset);
        add_asset(paths, folder, name, library, asset);
    }
}

static bool add_manifest(GPtrArray *paths, const char *path, Error *error)
{
    g_autofree char *text = text_file_read(path, MAX_MANIFEST_BYTES, error);
    if (!text) {
        return false;
    }
    json_error_t cause;
    json_auto_t *manifest = json_loads(text, 0, &cause);
    if (!manifest) {
        return FAIL(error, "%s, line %d: %s", path, cause.line, cause.text);
    }
    g_autofree char *folder = g_path_get_dirname(path);
    const char *target =
        json_string_value(json_object_get(json_object_get(manifest, "runtimeTarget"), "name"));
    const char *library;
    json_t *assets;
    json_object_foreach(json_object_get(json_object_get(manifest, "targets"), target), library, assets)
    {
        add_library(paths, folder, library, assets);
    }
    return true;
}

// The assembly's own, or else those of the applications that it is a part of.
static bool add_manifests(GPtrArray *paths, const char *assembly_path, const char *folder, Error *error)
{
    const char *suffix = strrchr(assembly_path + strlen(folder), '.');
    int stem = (int)(suffix ? (size_t)(suffix - assembly_path) : strlen(assembly_path));
    g_autofree char *own = g_strdup_printf("%.*s" MANIFEST_SUFFIX, stem, assembly_path);
    if (g_file_test(own, G_FILE_TEST_EXISTS)) {
        return add_manifest(paths, own, error);
    }
    g_auto(GStrv) manifests = folder_paths_ending(folder, MANIFEST_SUFFIX);
    for (char **manifest = manifests; *manifest; manifest++) {
        if (!add_manifest(paths, *manifest, error)) {
            return false;
        }
    }
    return true;
}

// Of each, such as Microsoft.AspNetCore.App, the newest that has the runtime's major version.
static void add_other_frameworks(GPtrArray *paths, const char *runtime_folder)
{
    g_autofree char *shared = g_canonicalize_filename("../..", runtime_folder);
    g_autofree char *major = g_path_get_basename(runtime_folder);
    major[strcspn(major, ".")] = 0;
    g_auto(GStrv) frameworks = g_str_has_suffix(shared, "/shared") ? folder_names(shared) : NULL;
    for (char **framework = frameworks; framework && *framework; framework++) {
        g_autofree char *parent = g_build_filename(shared, *framework, NULL);
        g_auto(GStrv) versions = folder_names(parent);
        const char *newest = NULL;
        for (char **version = versions; *version; version++) {
            if (version_matches(*version, major) && (!newest || version_compare(*version, newest) > 0)) {
                newest = *version;
            }
        }
        if (newest && strcmp(*framework, "Microsoft.NETCore.App") != 0) {
            g_autofree char *folder = g_build_filename(parent, newest, NULL);
            pmi_add_files(paths, folder, &(Error){0});
        }
    }
}

static void *copy_path(const void *path, void *unused)
{
    (void)unused;
    return g_strdup(path);
}

GPtrArray *pmi_references(const char *assembly_path, const GPtrArray *given, const GPtrArray *others,
                          const char *runtime_folder, Error *error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_path_get_dirname(assembly_path);
    g_ptr_array_extend(paths, (GPtrArray *)given, copy_path, NULL);
    if (!add_manifests(paths, assembly_path, folder, error)) {
        return NULL;
    }
    pmi_add_files(paths, folder, &(Error){0});
    g_ptr_array_extend(paths, (GPtrArray *)others, copy_path, NULL);
    add_other_frameworks(paths, runtime_folder);
    return g_steal_pointer(&paths);
}
