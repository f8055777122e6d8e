// Two files or folders of listings, read and paired.
#pragma once

#include "diff/listing/listing.h"

typedef struct {
    const char *base; // a file or a folder
    const char *diff;
    bool recursive;
    const char *file_pattern; // which files of a folder, with * and ?; NULL for "*.dasm"
} AnalysisInput;

typedef struct {
    char *name;    // the path within the folders
    Listing *base; // NULL for a file on the other side only
    Listing *diff;
} FilePair;

// The FilePairs, by name. It is an error if a side has no method. Free it with g_ptr_array_unref.
GPtrArray *analysis_read(const AnalysisInput *input, Error *error);

// The paths of all the files; free it with g_strfreev.
char **analysis_paths(const GPtrArray *files);

typedef struct {
    const ListedMethod *base; // NULL for a method on the other side only
    const ListedMethod *diff;
} MethodPair;

// The MethodPairs of a file, in the base's order and then the diff's. Among methods of one name, equal ones
// pair first, and the rest in order.
GArray *analysis_pair_methods(const FilePair *file);
