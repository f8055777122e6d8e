// Profiles to and from bytes and files.
#pragma once

#include "os/output.h"
#include "startup/profile.h"

// Accepts only what is safe to hand to the runtime's player. An error gives the offset of the damage.
StartupProfile *startup_profile_parse(const uint8_t *bytes, size_t size, Error *error);

// The bytes of a file or pipe, where they are few enough to be a profile.
GBytes *startup_profile_read_bytes(const char *path, Error *error);

// Both steps at once. An error starts with the path.
StartupProfile *startup_profile_read(const char *path, Error *error);

GByteArray *startup_profile_serialise(const StartupProfile *profile);

extern const OutputFormat startup_profile_output_format;

// The file appears whole or not at all.
bool startup_profile_write(const StartupProfile *profile, const char *path, Error *error);
