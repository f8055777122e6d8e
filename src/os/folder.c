#include "os/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char **folder_names(const char *folder)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

char **folder_paths_ending(const char *folder, const char *suffix)
{
    g_auto(GStrv) names = folder_names(folder);
    GPtrArray *paths = g_ptr_array_new();
    for (char **name = names; *name; name++) {
        if (g_str_has_suffix(*name, suffix)) {
            g_ptr_array_add(paths, g_build_filename(folder, *name, NULL));
        }
    }
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(paths, FALSE);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *position)
{
    return remove(path);
}

bool folder_remove(const char *folder)
{
    enum {
        MAX_OPEN_FOLDERS = 16
    };
    return nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}

bool folder_swap_in(const char *from, const char *to)
{
    return rename(from, to) == 0 || ((errno == ENOTEMPTY || errno == EEXIST) &&
                                     renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0);
}
