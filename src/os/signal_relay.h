// Delivers each signal to a child process exactly once. The child stays in our process group, so that job
// control and terminal input work, and receives the group's signals directly. Those sent only to us are
// forwarded. If we lead the group and the child makes its own, that group gets the terminal in place of ours.
#pragma once

#include <sys/types.h>

typedef struct SignalRelay SignalRelay;

// All signals must be blocked from before `child` is forked until signal_relay_wait_for_exit returns.
SignalRelay *signal_relay_start(pid_t child);

// Relays signals until the child exits, frees `relay`, and returns the status from waitpid. Stops this
// process while job control has stopped the child. As process 1 or a subreaper, it also reaps orphans.
int signal_relay_wait_for_exit(SignalRelay *relay);
