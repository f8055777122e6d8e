#include "dotnet/jits.h"

#include "dotnet/crossgen_target.h"
#include "dotnet/packages.h"
#include "dotnet/runtimes.h"
#include "dotnet/tags.h"
#include "dotnet/version.h"
#include "os/elf_file.h"
#include "os/folder.h"

#include <string.h>

bool jits_is_library_name(const char *name)
{
    return g_str_has_prefix(name, "libclrjit") && g_str_has_suffix(name, ".so");
}

static char *package_name(JitOrigin origin)
{
    return origin == JIT_FROM_CROSSGEN ? packages_crossgen_name() : packages_runtime_name();
}

static char *folder_in_package(JitOrigin origin, const char *package)
{
    if (origin == JIT_FROM_CROSSGEN) {
        return g_build_filename(package, "tools", NULL);
    }
    return g_build_filename(package, "runtimes", runtimes_host_rid(), "native", NULL);
}

static void jit_file_free(void *pointer)
{
    JitFile *jit = pointer;
    g_free(jit->path);
    g_free(jit->version);
    g_free(jit->tag);
    g_free(jit->build_id);
    g_free(jit);
}

static void add_folder(GPtrArray *jits, JitOrigin origin, const char *folder, const char *version,
                       const char *tag)
{
    g_auto(GStrv) names = folder_names(folder);
    for (char **name = names; *name; name++) {
        if (!jits_is_library_name(*name)) {
            continue;
        }
        JitFile *jit = g_new(JitFile, 1);
        jit->origin = origin;
        jit->path = g_build_filename(folder, *name, NULL);
        jit->library = jit->path + strlen(jit->path) - strlen(*name);
        jit->version = g_strdup(version);
        jit->tag = g_strdup(tag);
        jit->build_id = elf_file_build_id(jit->path);
        g_ptr_array_add(jits, jit);
    }
}

static void add_packages(GPtrArray *jits, JitOrigin origin)
{
    g_autofree char *name = package_name(origin);
    g_auto(GStrv) versions = packages_versions(name);
    for (char **version = versions; *version; version++) {
        g_autofree char *package = packages_find(name, *version);
        if (package) {
            g_autofree char *folder = folder_in_package(origin, package);
            add_folder(jits, origin, folder, *version, NULL);
        }
    }
}

GPtrArray *jits_list(void)
{
    GPtrArray *jits = g_ptr_array_new_with_free_func(jit_file_free);
    g_autoptr(GPtrArray) runtimes = runtimes_installed();
    for (guint i = 0; i < runtimes->len; i++) {
        const Runtime *runtime = runtimes->pdata[i];
        add_folder(jits, JIT_FROM_RUNTIME, runtime->folder, runtime->version, NULL);
    }
    g_auto(GStrv) tags = tags_names();
    for (char **tag = tags; *tag; tag++) {
        g_autofree char *folder = tags_find(*tag);
        g_autofree char *version = tags_version(*tag);
        if (folder) {
            add_folder(jits, JIT_FROM_TAG, folder, version, *tag);
        }
    }
    add_packages(jits, JIT_FROM_RUNTIME_PACK);
    add_packages(jits, JIT_FROM_CROSSGEN);
    return jits;
}

// The first target that a JIT of that file name compiles for; NULL where the name does not tell.
static const CrossgenTarget *target_of(const char *library)
{
    const CrossgenTarget *host =
        g_str_equal(library, JIT_LIBRARY) ? crossgen_target_find(NULL, &(Error){0}) : NULL;
    return crossgen_target_of_library(host ? crossgen_target_library(host) : library);
}

// A runtime's JIT can stand in for crossgen2's for this machine.
static char *library_in(const char *folder, const char *library)
{
    g_autofree char *path = g_build_filename(folder, library, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return g_steal_pointer(&path);
    }
    bool has_stand_in = !g_str_equal(library, JIT_LIBRARY) && target_of(library) == target_of(JIT_LIBRARY);
    return has_stand_in ? library_in(folder, JIT_LIBRARY) : NULL;
}

// Another target's JIT has the same interface, and would only miss or fail.
static bool check_target(const char *path, const char *library, Error *error)
{
    const CrossgenTarget *found = target_of(basename(path));
    const CrossgenTarget *wanted = target_of(library);
    return !found || !wanted || found == wanted ||
           FAIL(error, "%s compiles for %s; this takes a JIT such as %s", path, found->rid, library);
}

// A path with ".." after a symbolic link must not be tidied as text.
static char *resolve_path(const char *name, const char *library)
{
    g_autofree char *working_folder = g_get_current_dir();
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(working_folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : library_in(path, library);
}

static char *newest_on_this_machine(const char *version, const char *library)
{
    g_autoptr(GPtrArray) jits = jits_list();
    const JitFile *best = NULL;
    for (guint i = 0; i < jits->len; i++) {
        const JitFile *jit = jits->pdata[i];
        if (jit->version && version_matches(jit->version, version) && g_str_equal(jit->library, library) &&
            (!best || version_compare(jit->version, best->version) > 0)) {
            best = jit;
        }
    }
    return best ? g_strdup(best->path) : NULL;
}

static char *resolve_version(const char *version, const char *library, Error *error)
{
    char *path = newest_on_this_machine(version, library);
    if (path) {
        return path;
    }
    if (version_is_partial(version)) {
        error_set(error, STATUS_BAD_INPUT,
                  "this machine has no %s of .NET %s: give a full version, such as %s%s.0, to fetch it",
                  library, version, version, strchr(version, '.') ? "" : ".0");
        return NULL;
    }
    JitOrigin origin = g_str_equal(library, JIT_LIBRARY) ? JIT_FROM_RUNTIME_PACK : JIT_FROM_CROSSGEN;
    g_autofree char *name = package_name(origin);
    g_autofree char *package = packages_fetch(name, version, error);
    if (!package) {
        return NULL;
    }
    g_autofree char *folder = folder_in_package(origin, package);
    path = library_in(folder, library);
    if (!path) {
        error_set(error, STATUS_BAD_INPUT, "%s %s holds no %s", name, version, library);
    }
    return path;
}

static char *resolve_tag(const char *tag, const char *folder, const char *library, Error *error)
{
    char *path = library_in(folder, library);
    if (path) {
        return path;
    }
    g_autofree char *version = tags_version(tag);
    if (version) {
        return resolve_version(version, library, error);
    }
    error_set(error, STATUS_BAD_INPUT, "the tag '%s' holds no %s", tag, library);
    return NULL;
}

char *jits_resolve(const char *name, const char *library, Error *error)
{
    bool is_for_target = library != NULL;
    library = library ? library : JIT_LIBRARY;
    g_autofree char *path = *name ? resolve_path(name, library) : NULL;
    g_autofree char *tag_folder = tags_find(name);
    if (path && tag_folder) {
        error_set(error, STATUS_BAD_INPUT,
                  "'%s' is both a tag and a path: write ./%s for the path, or %s for the tag", name, name,
                  tag_folder);
    } else if (path) {
        return !is_for_target || check_target(path, library, error) ? g_steal_pointer(&path) : NULL;
    } else if (tag_folder) {
        return resolve_tag(name, tag_folder, library, error);
    } else if (version_is_full(name) || version_is_partial(name)) {
        return resolve_version(name, library, error);
    } else if (g_file_test(name, G_FILE_TEST_IS_DIR)) {
        error_set(error, STATUS_BAD_INPUT, "the folder %s holds no %s", name, library);
    } else if (strchr(name, '/') || g_str_has_suffix(name, ".so")) {
        error_set(error, STATUS_BAD_INPUT, "cannot find the JIT %s: no such file or folder", name);
    } else {
        error_set(error, STATUS_BAD_INPUT,
                  "cannot find the JIT '%s': it is no file, folder, .NET version or tag (see `jitdeck jits "
                  "list`)",
                  name);
    }
    return NULL;
}
