// The profiles that the JIT was given in one compile: the method's own, and those of callees that it weighed.
#pragma once

#include "deck/context.h"

#include <glib.h>
#include <jansson.h>

// An array of {method, items: [{kind, il_offset, other, values}]}. Classes and methods are given by name.
json_t *dump_profiles_json(const Context *context);

// Appends a line for each item. A histogram shows how often each value was sampled.
void dump_profiles(GString *text, const Context *context);

// The `items` of one entry of a call with HOOK_PROFILE.
json_t *dump_profile_items(const Context *context, const Entry *entry);
