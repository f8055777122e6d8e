// Listing, moving and removing folders.
#pragma once

#include <stdbool.h>

// The names in a folder, sorted; none where it cannot be read. NULL-terminated; free it with g_strfreev.
char **folder_names(const char *folder);

// Likewise, the paths of those whose names end so.
char **folder_paths_ending(const char *folder, const char *suffix);

// Removes a folder and all that is in it, following no symbolic link. Sets errno on failure.
bool folder_remove(const char *folder);

// Renames `from` to `to`. A folder that was at `to` is left at `from`. Sets errno on failure.
bool folder_swap_in(const char *from, const char *to);
