// A JIT's listing that can be set beside one from another process, build or .NET version.
#pragma once

#include "deck/symbols.h"

// Addresses and tokens become the symbols that they stand for, in angle brackets, and callees are spelt as by
// the JIT of `spelling`. `symbols` has the context loaded. Free the text with g_free.
char *symbolic_listing(const char *listing, Symbols *symbols, const Context *context,
                       const Interface *spelling);
