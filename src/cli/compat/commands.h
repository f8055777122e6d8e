// Upstream's commands. Each is a link to the jitdeck executable, which tells them apart by name.
#pragma once

#define COMPAT(command, function) int function(int argc, char **argv);
#include "compat.inc"
#undef COMPAT
