// The profile that a JIT was given for one method, as JSON.
#pragma once

#include "deck/context.h"

#include <jansson.h>

// `entry` is one of a call with HOOK_PROFILE. NULL where the runtime had no profile.
json_t *explanation_profile(const Context *context, const Entry *entry);

// A handle's name, or JSON's null for 0.
json_t *explanation_name(const Context *context, uint64_t handle);
