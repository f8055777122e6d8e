#include "dotnet/jit_install.h"

#include "dotnet/jits.h"
#include "dotnet/tags.h"
#include "dotnet/version.h"
#include "os/elf_file.h"
#include "os/folder.h"

static void tag_file_clear(void *pointer)
{
    TagFile *file = pointer;
    g_free(file->source);
    g_free(file->name);
}

static bool add_library(GArray *files, const char *path, const char *name, Error *error)
{
    if (!elf_file_exports(path, "getJit")) {
        return FAIL(error, "%s is no JIT: it does not export getJit", path);
    }
    TagFile library = {g_strdup(path), g_strdup(name)};
    g_array_append_val(files, library);

    // The library finds its symbols by this file's name.
    g_autofree char *symbols = g_strconcat(path, ".dbg", NULL);
    if (g_file_test(symbols, G_FILE_TEST_IS_REGULAR)) {
        TagFile file = {g_strdup(symbols), g_path_get_basename(symbols)};
        g_array_append_val(files, file);
    }
    return true;
}

static bool add_folder(GArray *files, const char *folder, Error *error)
{
    g_auto(GStrv) names = folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (jits_is_library_name(*name) && !add_library(files, path, *name, error)) {
            return false;
        }
    }
    return true;
}

static bool add_resolved(GArray *files, const char *name, Error *error)
{
    g_autofree char *path = jits_resolve(name, NULL, error);
    if (!path) {
        return false;
    }
    g_autofree char *file_name = g_path_get_basename(path);
    bool names_a_target =
        g_regex_match_simple("^libclrjit_(win|unix|universal)_\\w+_\\w+\\.so$", file_name, G_REGEX_RAW, 0);
    return add_library(files, path, names_a_target ? file_name : JIT_LIBRARY, error);
}

static char *version_of(const char *path)
{
    g_autoptr(GPtrArray) jits = jits_list();
    for (guint i = 0; i < jits->len; i++) {
        const JitFile *jit = jits->pdata[i];
        if (g_str_equal(jit->path, path)) {
            return g_strdup(jit->version);
        }
    }
    return NULL;
}

static char *default_tag(const char *name, const char *path, const char *version, Error *error)
{
    if (version && version_matches(version, name)) {
        return g_strdup(version);
    }
    g_autofree char *id = elf_file_build_id(path);
    if (!id) {
        error_set(error, STATUS_BAD_INPUT, "%s has no build id to name it by: give --tag", path);
        return NULL;
    }
    return g_strdup_printf("jit-%.8s", id);
}

char *jit_install(const char *name, const char *tag, bool replace, Error *error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(TagFile));
    g_array_set_clear_func(files, tag_file_clear);
    g_autofree char *is_also_a_tag = tags_find(name);
    if ((!is_also_a_tag && !add_folder(files, name, error)) ||
        (files->len == 0 && !add_resolved(files, name, error))) {
        return NULL;
    }
    const TagFile *first = &g_array_index(files, TagFile, 0);
    g_autofree char *version = version_of(first->source);
    g_autofree char *chosen = tag ? g_strdup(tag) : default_tag(name, first->source, version, error);
    if (!chosen) {
        return NULL;
    }
    if ((version_is_full(chosen) || version_is_partial(chosen)) && g_strcmp0(chosen, version) != 0) {
        error_set(error, STATUS_BAD_INPUT, "the tag '%s' would hide the .NET version of that number", chosen);
        return NULL;
    }
    return tags_create(chosen, first, files->len, version, replace, error) ? g_steal_pointer(&chosen) : NULL;
}
