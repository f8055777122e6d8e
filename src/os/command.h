// Running the user's command as if jitdeck were not there.
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct {
    int status; // as a shell shows it: the exit code, or 128 plus the signal
    int signal; // the signal that killed the command, or 0 where it exited
} CommandEnd;

// `status` is as from waitpid.
CommandEnd command_end_of(int status);

// Runs `words`, looked up in PATH, and waits for that one process, not for what it leaves running.
// A NULL environment means our own. The command inherits our open descriptors, signal mask and ignored
// signals. It receives each signal once, whether that was sent to us or to the process group, and none ends
// us meanwhile. Fails only where the command could not be started. Call it with no other thread running.
bool command_run(char *const *words, char *const *environment, CommandEnd *end, Error *error);

// Each field may be NULL.
typedef struct {
    char *const *environment;
    const char *log_path;                               // receives standard output and standard error
    void (*before_exec)(pid_t process_id, void *state); // runs in our process, once the command's exists
    void *callback_state;
} CommandOptions;

bool command_run_with_options(char *const *argv, const CommandOptions *options, CommandEnd *end,
                              Error *error);

// Whether it was asked to end, as by Ctrl-C, so that no further command should start.
bool command_was_stopped(CommandEnd end);

// For a verb's last line, `return command_end_likewise(end)`: dies of the signal that killed the command,
// so that a shell loop stops on Ctrl-C, or else returns its exit code.
int command_end_likewise(CommandEnd end);

// Becomes the command, and has `folder`, which may be NULL, removed once that has ended. With no parent that
// waits, the command's threads are spread over the cores sooner. Returns only where it could not be started.
void command_become(char *const *words, char *const *environment, const char *folder, Error *error);
