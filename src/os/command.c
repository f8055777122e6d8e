#include "os/command.h"

#include "os/folder.h"
#include "os/signal_relay.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIGNAL_STATUS_BASE = 128
};

// Our signal state as the caller left it, which is what the command must start with.
typedef struct {
    sigset_t mask;
    struct sigaction on_child;
} SignalState;

static void restore_signals(const SignalState *state)
{
    sigaction(SIGCHLD, &state->on_child, NULL);
    sigprocmask(SIG_SETMASK, &state->mask, NULL);
}

static bool redirect_output(const char *path)
{
    int log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    return log >= 0 && dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0;
}

// Runs in the child. It waits until the parent shuts down its side of `socket`, and sends errno if exec
// fails. GLib's and libc's spawn functions each reset some signals.
static _Noreturn void exec_command(char *const *argv, const CommandOptions *options, const SignalState *state,
                                   int socket)
{
    int cause;
    TEMP_FAILURE_RETRY(read(socket, &cause, sizeof cause));
    restore_signals(state);
    if (!options->log_path || redirect_output(options->log_path)) {
        execvpe(argv[0], argv, options->environment ? options->environment : environ);
    }
    cause = errno;
    _exit(write(socket, &cause, sizeof cause) < 0);
}

// Returns 0, or the errno value that kept the command from starting.
static int run_and_wait(char *const *argv, const CommandOptions *options, const SignalState *state,
                        CommandEnd *end)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        return errno;
    }
    pid_t child = fork();
    if (child == 0) {
        close(sockets[0]);
        exec_command(argv, options, state, sockets[1]);
    }
    int cause = child < 0 ? errno : 0;
    close(sockets[1]);
    if (child > 0) {
        SignalRelay *relay = signal_relay_start(child);
        if (options->before_exec) {
            options->before_exec(child, options->callback_state);
        }
        shutdown(sockets[0], SHUT_WR);
        *end = command_end_of(signal_relay_wait_for_exit(relay));
        recv(sockets[0], &cause, sizeof cause, MSG_DONTWAIT);
    }
    close(sockets[0]);
    return cause;
}

CommandEnd command_end_of(int status)
{
    if (WIFSIGNALED(status)) {
        return (CommandEnd){.status = SIGNAL_STATUS_BASE + WTERMSIG(status), .signal = WTERMSIG(status)};
    }
    return (CommandEnd){.status = WEXITSTATUS(status)};
}

static void explain_failure(const char *program, Error *error)
{
    bool not_in_path = errno == ENOENT && !strchr(program, '/');
    error_set(error, STATUS_BAD_INPUT, "cannot run %s: %s", program,
              not_in_path ? "command not found" : g_strerror(errno));
}

// A grandchild in its own session does it, so the command neither sees it nor takes it along when it is
// killed.
static void remove_at_exit(const char *folder)
{
    int process = (int)syscall(SYS_pidfd_open, getpid(), 0);
    pid_t child = process < 0 ? -1 : fork();
    if (child == 0) {
        setsid();
        if (fork() == 0) {
            dup2(process, STDIN_FILENO);
            closefrom(STDIN_FILENO + 1);
            TEMP_FAILURE_RETRY(poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1));
            folder_remove(folder);
        }
        _exit(0);
    }
    if (child > 0) {
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    }
}

void command_become(char *const *words, char *const *environment, const char *folder, Error *error)
{
    fflush(NULL);
    if (folder) {
        remove_at_exit(folder);
    }
    execvpe(words[0], words, environment ? environment : environ);
    explain_failure(words[0], error);
}

bool command_run(char *const *words, char *const *environment, CommandEnd *end, Error *error)
{
    return command_run_with_options(words, &(CommandOptions){.environment = environment}, end, error);
}

bool command_run_with_options(char *const *argv, const CommandOptions *options, CommandEnd *end, Error *error)
{
    fflush(NULL);
    sigset_t all_signals;
    sigfillset(&all_signals);
    SignalState state;
    sigprocmask(SIG_BLOCK, &all_signals, &state.mask);
    // Where SIGCHLD is ignored, the kernel discards the command's status.
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &state.on_child);

    int cause = run_and_wait(argv, options, &state, end);
    restore_signals(&state);
    if (cause != 0) {
        errno = cause;
        explain_failure(argv[0], error);
    }
    return cause == 0;
}

bool command_was_stopped(CommandEnd end)
{
    // .NET exits with the signal's status in place of dying of it.
    int number = end.status - SIGNAL_STATUS_BASE;
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

int command_end_likewise(CommandEnd end)
{
    if (end.signal != 0) {
        fflush(NULL);
        prctl(PR_SET_DUMPABLE, 0); // our core dump would replace the command's
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, end.signal);
        signal(end.signal, SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
        raise(end.signal);
    }
    return end.status;
}
