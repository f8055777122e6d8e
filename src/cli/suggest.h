// "Did you mean ...?"
#pragma once

#include <glib.h>

// The string in `known` that `typed` is most likely a slip for, or NULL where none is close.
const char *suggest_nearest(const char *typed, const GPtrArray *known);
