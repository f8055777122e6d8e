#include "dotnet/assembly_files.h"

#include "dotnet/assembly.h"
#include "os/folder.h"

#include <string.h>

static bool is_assembly(const char *path)
{
    g_autoptr(Assembly) assembly = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? assembly_open(path) : NULL;
    return assembly != NULL;
}

// NAME.ni.dll is a compiled copy of NAME.dll.
static bool is_assembly_name(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return (g_str_has_suffix(lower, ".dll") || g_str_has_suffix(lower, ".exe")) && !strstr(lower, ".ni.");
}

static void add_folder(GPtrArray *found, const char *folder, bool recursive)
{
    g_auto(GStrv) names = folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (is_assembly_name(*name) && is_assembly(path)) {
            g_ptr_array_add(found, g_steal_pointer(&path));
        } else if (recursive && !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            add_folder(found, path, true);
        }
    }
}

bool assembly_files_add(GPtrArray *found, const char *path, bool recursive, Error *error)
{
    guint count = found->len;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        add_folder(found, path, recursive);
        return found->len > count || FAIL(error, "the folder %s holds no .NET assembly", path);
    }
    if (!is_assembly(path)) {
        return FAIL(error, "%s: %s", path,
                    g_file_test(path, G_FILE_TEST_EXISTS) ? "not a .NET assembly" : "no such file or folder");
    }
    g_ptr_array_add(found, g_strdup(path));
    return true;
}
