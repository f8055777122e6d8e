// Why a profile would do less than it should.
#pragma once

#include "startup/application.h"

typedef struct {
    const char *kind; // "corrupt", "empty", "cut", "stale" or "missing"
    char *module;     // NULL where it is about the whole profile
    char *message;
    const char *remedy;
} CheckProblem;

// Both return an array of CheckProblem. Where `wants_every_module` is false, one that is not found is no
// problem.
GArray *check_profile(const StartupProfile *profile, const Application *application, bool wants_every_module);
GArray *check_unparsed(size_t file_size, const Error *cause);

// An array of CheckProblem, of the kinds "async" and "name": where the runtime's player stops in a profile
// that `startup run` plays whole. `profile` may be NULL.
GArray *check_list_warnings(const StartupProfile *profile);

// Finds damage that only the current modules can show. The runtime's player may crash on it.
bool check_against_assemblies(const StartupProfile *profile, const Application *application, Error *error);
