// Getting a word in before a fatal signal is handled as it would have been.
#pragma once

#include <stdbool.h>

// Call it after the runtime has set its own handlers. `before` runs in the handler, on the faulting thread,
// for every such signal, and that includes those that the runtime turns into exceptions. `is_fatal` is
// true where it cannot be one of those.
void crash_watch(void (*before)(bool is_fatal));
