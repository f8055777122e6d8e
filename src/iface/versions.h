// The interface versions that this process trusts: the built-in ones, and those that the user adds.
// They last until the process ends. Not for use from several threads at once.
#pragma once

#include "iface/interface.h"

size_t versions_built_in_count(void);
const Interface *versions_built_in(size_t index, Error *error);

// The version added last wins where two share a GUID.
bool versions_add(const char *description, Error *error);

// NULL where no version has that GUID.
const Interface *versions_find(const char *guid);

// Whether a JIT of that version can be given what was recorded under the GUID: its own, or for an added
// version, that of a version which it extends, as far as the first built-in one. Built-in versions extend one
// another only to be brief, and number their helpers and flags differently.
bool versions_replays(const Interface *interface, const char *guid);
