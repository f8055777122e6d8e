// .NET version numbers: 10.0.0, or 11.0.0-rc.1.26425.128.
#pragma once

#include <stdbool.h>

bool version_is_full(const char *text);

// "10" or "10.0".
bool version_is_partial(const char *text);

// Whether `version` is `wanted`, or one of the versions that a partial `wanted` stands for.
bool version_matches(const char *version, const char *wanted);

// Negative where `left` is older. A preview is older than its release.
int version_compare(const char *left, const char *right);
