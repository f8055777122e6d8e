// The profile of one process that a deck recorded, made from its contexts in order.
#pragma once

#include "deck/context.h"
#include "startup/builder.h"
#include "startup/recorded_files.h"

typedef struct {
    StartupBuilder *builder;
    RecordedFiles *files;
    GPtrArray *modules;     // Assembly *, for each of the profile's
    GHashTable *missing;    // the names of assemblies with no file
    size_t unnamed_methods; // left out for want of those, or because a profile cannot name them
    WordMap needs;          // for each handle met so far, whether its assemblies were found
    bool failed;            // later contexts are then ignored
    Error failure;
} ProcessProfile;

// `folders` are as for recorded_files_new.
ProcessProfile *process_profile_new(const Session *session, char *const *folders);
void process_profile_free(ProcessProfile *process);

// Whether a context can be the first compile of its method, which is all that a player does.
bool process_profile_wants(const ContextHead *head);

void process_profile_add(ProcessProfile *process, const Context *context);

// Call it after the last context.
void process_profile_finish(ProcessProfile *process);
