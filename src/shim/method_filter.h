// Applies --only and SuperPMIShimFilter inside the application, so that other methods never reach the disk.
#pragma once

#include "shim/namer.h"

// Once, before any compile. Every method matches a `pattern` that is NULL or empty.
void method_filter_prepare(const Session *session, const char *pattern);

// `namer` must have named `method`.
bool method_filter_matches(const Namer *namer, uint64_t method);

// Call it before namer_commit. The namer does not repeat a committed naming, and later methods' names need
// them.
void method_filter_add_namings(const Namer *namer);
