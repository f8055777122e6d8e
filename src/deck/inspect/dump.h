// A context's questions and answers, by name, as text or as JSON. Text holds users' names as they are.
#pragma once

#include "deck/context.h"

#include <glib.h>
#include <jansson.h>

// For one context. Names can make a small one print without end.
enum {
    DUMP_MAX_TEXT = 1 << 26
};
#define DUMP_CUT_SHORT "(the rest is past the limit of 64 MiB for one context)"

// Appends a line for each entry. Profiles are left to deck/inspect/dump_profiles.h.
void dump_calls(GString *text, const Context *context);

// An array of {call, question, answer}, with `variant` and `turn` where they apply. A handle is {handle,
// name}.
json_t *dump_calls_json(const Context *context);
