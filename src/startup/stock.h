// The runtime's own recorder and player, which environment variables switch on.
#pragma once

#include "startup/profile.h"

// The runtime is given a prefix, and uses the file whose path is that and this.
#define STOCK_SUFFIX "_clrhost_clrhost_1.prof"
#define STOCK_PREFIX_VARIABLE "DOTNET_MultiCoreJitProfile"
#define STOCK_READ_ONLY_VARIABLE "DOTNET_MultiCoreJitNoProfileGather"
#define STOCK_SINGLE_FILE_ADVICE "before .NET 11, a single-file application cannot be recorded"

enum {
    STOCK_TIME_LIMIT_SECONDS = 60,
    STOCK_BATCH = 128, // it compiles runs of this many methods backwards
};

// Reorders a profile for a player that runs alone, and whose modules are all safe to load early.
void stock_lengthen_runs(StartupProfile *profile);

// A private folder for one run's files, so that parallel runs share none.
typedef struct {
    char *folder;
    char *profile_path; // where the runtime reads and writes
    char **environment; // for the command: ours, with no profile set
} Launch;

Launch *launch_new(Error *error);
void launch_free(Launch *launch); // removes the folder
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

void launch_set(Launch *launch, const char *variable, const char *value);

// Writes a file in the folder, without the cost of making it durable.
bool launch_write(const char *path, const GByteArray *bytes, Error *error);

// Has the runtime play the profile, which may be NULL. Where `records`, it writes a new one when it exits.
bool launch_use_stock(Launch *launch, const StartupProfile *profile, bool records, Error *error);

// What the runtime wrote. It fails with advice where that is nothing, or has no methods.
StartupProfile *launch_take_recording(const Launch *launch, Error *error);
