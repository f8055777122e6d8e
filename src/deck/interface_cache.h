// The parsed descriptions of the open decks. Decks with equal descriptions share one. Thread-safe.
#pragma once

#include "iface/interface.h"

// Like interface_parse with no ancestors. Pass the result to interface_cache_release, which accepts NULL.
Interface *interface_cache_acquire(const char *text, Error *error);
void interface_cache_release(Interface *interface);
