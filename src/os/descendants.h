// Finds the processes that a command has left running, however they have detached from it.
#pragma once

#include <glib.h>

// Makes this process adopt its orphaned descendants. Returns the ids of its present children, as pid_t.
GArray *descendants_adopt_orphans(void);

// Waits up to `timeout_ms` for the children that are not in `known_children` to exit. Returns "NAME (process
// ID)" for each that has not, and stops adopting orphans.
GPtrArray *descendants_list_survivors(const GArray *known_children, unsigned timeout_ms);
