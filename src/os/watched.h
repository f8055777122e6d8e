// Running jitdeck's own helper processes, which may crash or hang.
#pragma once

#include "os/command.h"

#include <signal.h>
#include <sys/types.h>

// Between watched_group_begin and watched_group_end, SIGCHLD and the termination signals are blocked, and
// only watched_group_wait receives them.
typedef struct {
    sigset_t awaited;
    sigset_t saved_mask;
    struct sigaction saved_child_action;
} WatchedGroup;

void watched_group_begin(WatchedGroup *group);
void watched_group_end(const WatchedGroup *group);

// Waits until a child exits or `milliseconds` have passed. Returns the termination signal received, or 0.
int watched_group_wait(const WatchedGroup *group, unsigned milliseconds);

typedef struct {
    pid_t pid;
    int log; // its standard error
} WatchedProcess;

typedef struct {
    CommandEnd end;
    char last_words[512]; // the start of what it wrote to standard error, as one line
} WatchedEnd;

// Starts `argv` with no input, output, core dump or address space randomization. On success, the caller must
// call watched_finish.
bool watched_start(const WatchedGroup *group, char **argv, char **environment, WatchedProcess *process,
                   Error *error);

bool watched_has_ended(const WatchedProcess *process);

// Kills the process group of `process` and reaps `process`.
void watched_finish(const WatchedProcess *process, WatchedEnd *end);
