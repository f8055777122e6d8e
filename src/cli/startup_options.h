// What the startup verbs share.
#pragma once

#include "cli/verb.h"
#include "startup/profile.h"

extern const GOptionEntry startup_output_options[];  // -o
extern const GOptionEntry startup_app_options[];     // --app
extern const GOptionEntry startup_playing_options[]; // --profile, --threads

// Fails where -o is absent or cannot be written, so that no work is lost later.
bool startup_check_output(Error *error);

// Fails where -o is one of these files, which are NULL-terminated.
bool startup_output_spares(char *const *inputs, Error *error);

// Writes the profile to -o, then says so, and how to deploy it: on standard error, or as JSON.
bool startup_save(const StartupProfile *profile, size_t dropped_methods, bool json, Error *error);

// NULL-terminated, or NULL where there is no --app.
bool startup_app_folders(char *const **folders, Error *error);

const char *startup_profile_path(void);

// --threads, or else every core but the application's.
bool startup_threads(unsigned *threads, Error *error);
