#include "os/watched.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Without those that we were told to ignore, as by nohup.
static sigset_t awaited_signals(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            sigaddset(&set, endings[i]);
        }
    }
    return set;
}

static void prepare_child(void *mask)
{
    sigprocmask(SIG_SETMASK, mask, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    // The JIT encodes an address according to its distance from the code. A container may deny this call.
    personality(ADDR_NO_RANDOMIZE);
}

static void read_last_words(int log, WatchedEnd *end)
{
    if (pread(log, end->last_words, sizeof end->last_words - 1, 0) > 0) {
        // The runtime ends its message with a stack trace.
        char *trace = strstr(end->last_words, "\n   at ");
        if (trace) {
            *trace = 0;
        }
        g_strstrip(g_strdelimit(end->last_words, "\r\n", ' '));
    }
}

void watched_group_begin(WatchedGroup *group)
{
    group->awaited = awaited_signals();
    sigprocmask(SIG_BLOCK, &group->awaited, &group->saved_mask);
    // Where SIGCHLD is ignored, the kernel discards the helper's status.
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &group->saved_child_action);
}

void watched_group_end(const WatchedGroup *group)
{
    sigaction(SIGCHLD, &group->saved_child_action, NULL);
    sigprocmask(SIG_SETMASK, &group->saved_mask, NULL);
}

int watched_group_wait(const WatchedGroup *group, unsigned milliseconds)
{
    struct timespec timeout = {.tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1000000L};
    int signal_number = sigtimedwait(&group->awaited, NULL, &timeout);
    return signal_number > 0 && signal_number != SIGCHLD ? signal_number : 0;
}

bool watched_start(const WatchedGroup *group, char **argv, char **environment, WatchedProcess *process,
                   Error *error)
{
    process->log = memfd_create("standard error", MFD_CLOEXEC);
    if (process->log < 0) {
        return FAIL(error, "cannot run %s: %s", argv[0], g_strerror(errno));
    }
    g_autoptr(GError) cause = NULL;
    sigset_t mask = group->saved_mask;
    if (!g_spawn_async_with_fds(NULL, argv, environment,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, prepare_child, &mask,
                                &process->pid, -1, -1, process->log, &cause)) {
        close(process->log);
        return FAIL(error, "%s", cause->message);
    }
    return true;
}

// Does not reap the process, so that its pid still identifies its process group.
bool watched_has_ended(const WatchedProcess *process)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void watched_finish(const WatchedProcess *process, WatchedEnd *end)
{
    kill(-process->pid, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    *end = (WatchedEnd){.end = command_end_of(status)};
    read_last_words(process->log, end);
    close(process->log);
}
