// The assembly files of a process that a deck recorded, as they can be found now.
#pragma once

#include "deck/session.h"
#include "dotnet/assembly.h"
#include "startup/profile.h"

typedef struct {
    GHashTable *assemblies; // Assembly *, by name
    GHashTable *rebuilt;    // paths, by name: the file there is not the recorded one
    GPtrArray *folders;
    GPtrArray *bundles;  // Bundle *, where the deck lists no assemblies
    GPtrArray *programs; // the names of those that the deck lists and that have an entry point
    // The deck lists none for a process that was killed, or a single-file application. They are then found by
    // name, and may be other builds.
    bool are_listed;
} RecordedFiles;

// `folders` is NULL-terminated, or NULL. They are searched for what is no longer at its recorded path.
RecordedFiles *recorded_files_new(const Session *session, char *const *folders);
void recorded_files_free(RecordedFiles *files);

// NULL where no file has the recorded build. The assembly lasts as long as `files`.
Assembly *recorded_files_find(RecordedFiles *files, const char *name);
