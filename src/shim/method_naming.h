// The naming of a method handle: its class, name, type arguments and signature.
#pragma once

#include "shim/name_queries.h"

// Adds the entries to queries->naming. The runtime may throw.
void name_method_handle(NameQueries *queries, NameRequest *request);
