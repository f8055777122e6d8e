// A thread that inspects the compiles that take long. A signal handler could not do that work: the signal
// that ends a hanging process may be SIGKILL, and a handler for any other would change how the application
// receives it.
#pragma once

#include <stdint.h>

typedef struct WatchedCompile WatchedCompile;

struct WatchedCompile {
    WatchedCompile *next;
    uint64_t next_inspection_time; // as clock_nanoseconds
};

// Runs on the watchdog's thread while the compile continues on its own. Returns the least number of
// nanoseconds until the next call for `compile`.
typedef uint64_t InspectFunction(WatchedCompile *compile);

// Once, before any compile.
void watchdog_start(InspectFunction *inspect);

void watchdog_add_compile(WatchedCompile *compile, uint64_t start_time);

// Waits for an inspection that is in progress. Does nothing if `compile` was not added.
void watchdog_remove_compile(WatchedCompile *compile);
