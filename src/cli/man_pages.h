// Man pages, from the verb tables.
#pragma once

#include "base/error.h"

// Writes jitdeck.1, and jitdeck-VERB.1 for each verb, into a folder that exists.
bool man_pages_write(const char *folder, Error *error);
