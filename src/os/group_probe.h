// The kernel does not say whether a signal was sent to one process or to its group. The probe is a child
// process in our group that reports each signal that it receives, so what it reports was sent to the group.
#pragma once

#include <signal.h>
#include <sys/types.h>

typedef struct {
    pid_t process_id; // 0 if there is no probe; it then reports nothing
    int socket;       // readable when there is a report; -1 if there is no probe
} GroupProbe;

// Call it with all signals blocked.
GroupProbe group_probe_start(void);

// Sets `signals` to those that the probe has received since the previous call, up to the time of this call.
void group_probe_read_signals(GroupProbe *probe, sigset_t *signals);

void group_probe_stop(GroupProbe *probe);
