// Gives the calls of an interface their unrolled forms (iface/unrolled.h).
#pragma once

#include "iface/interface.h"

// Sets Call.unrolled and Call.codec where a built-in call has the same traits.
void adopt_unrolled_calls(Interface *interface);
