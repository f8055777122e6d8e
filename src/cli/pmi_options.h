// `collect --pmi`: its options, and what it tells the user.
#pragma once

#include "dotnet/pmi.h"

#include <jansson.h>

extern const GOptionEntry pmi_options[]; // for Verb.options

bool pmi_is_wanted(void);

// False where an option of --pmi is given without it.
bool pmi_options_check(Error *error);

// `references` may be NULL.
Pmi *pmi_from_options(char *const *paths, char *const *references, Error *error);

// Once the collector has finished: notes on standard error of what was compiled and what was left out.
// Returns STATUS_FAILED where the runtime crashed or hung, or an assembly was left out.
Status pmi_print_notes(const Pmi *pmi);

// Adds the same, with every skipped method, to a JSON object.
void pmi_add_json(const Pmi *pmi, json_t *summary);
