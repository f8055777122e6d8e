// Compilers and the runtime name lambdas, closures, state machines and their like by an ordinal, a line
// number, a path hash or a GUID. An unrelated edit, or another run, changes that part. The rest is the name's
// stem.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    NAME_IS_PLAIN,
    NAME_IS_GENERATED,  // it is unique in its type or assembly, and code may refer to it
    NAME_IS_PER_PROCESS // each process numbers such dynamic methods from the start
} NameKind;

// Appends `name` with '#' in place of each variable part.
NameKind append_name_stem(GString *text, const char *name);
