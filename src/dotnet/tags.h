// JITs that the user has installed under a name. Each tag is a folder of copies in the XDG data folder.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Every tag, sorted. NULL-terminated; free it with g_strfreev.
char **tags_names(void);

// The tag's folder, or NULL where there is no such tag. Free it with g_free.
char *tags_find(const char *tag);

// The .NET version that the tag was installed from, or NULL. Free it with g_free.
char *tags_version(const char *tag);

typedef struct {
    char *source; // a path
    char *name;   // of the copy
} TagFile;

// The tag appears whole or not at all. An existing tag with other contents is an error, unless `replace`.
// `version` may be NULL.
bool tags_create(const char *tag, const TagFile *files, size_t count, const char *version, bool replace,
                 Error *error);

bool tags_remove(const char *tag, Error *error);
