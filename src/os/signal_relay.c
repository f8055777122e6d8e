#include "os/signal_relay.h"

#include "os/clock.h"
#include "os/foreground.h"
#include "os/group_probe.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NANOSECONDS_PER_MILLISECOND = 1000 * 1000,
    // A service manager signals the processes of a service one at a time. Our copy of a signal and the
    // probe's count as one signal if they arrive within this interval, so forwarding is delayed by it.
    MATCH_INTERVAL_NS = 20 * NANOSECONDS_PER_MILLISECOND,
    // No event says that a shell has brought a running job to the foreground, or that the child has made a
    // group.
    FOREGROUND_CHECK_INTERVAL_MS = 100,
};

typedef struct {
    siginfo_t info;
    uint64_t deadline;
    bool was_sent_to_group;
} QueuedSignal;

struct SignalRelay {
    pid_t child;
    GroupProbe probe;
    sigset_t all_signals;
    int signal_descriptor;
    GArray *queue; // QueuedSignal, in order of arrival
    uint64_t
        unmatched_report_until[NSIG]; // for a report of the probe that came before our copy of the signal
    int requested_stop;               // the job control signal that we received after the last SIGCONT, or 0
    bool is_child_stopped;
    bool leads_terminal_job;       // we lead our process group, and have a controlling terminal
    bool is_terminal_used_by_peer; // by another process of our group, such as a pager later in the pipeline
};

SignalRelay *signal_relay_start(pid_t child)
{
    SignalRelay *relay = g_new0(SignalRelay, 1);
    relay->child = child;
    relay->probe = group_probe_start();
    sigfillset(&relay->all_signals);
    relay->signal_descriptor = signalfd(-1, &relay->all_signals, SFD_CLOEXEC);
    relay->queue = g_array_new(FALSE, FALSE, sizeof(QueuedSignal));
    relay->leads_terminal_job = getpgrp() == getpid() && foreground_get_group() >= 0;
    return relay;
}

// Whether the child has made its own group, as `timeout` does. Run alone, it would still lead our group.
static bool has_child_left_group(const SignalRelay *relay)
{
    return getpgrp() == getpid() && getpgid(relay->child) == relay->child;
}

// Whether the child's own group stands in for ours in job control.
static bool is_child_group_the_job(const SignalRelay *relay)
{
    return relay->leads_terminal_job && has_child_left_group(relay) && getsid(relay->child) == getsid(0);
}

static void give_terminal_to_child(const SignalRelay *relay)
{
    if (!relay->is_terminal_used_by_peer && is_child_group_the_job(relay)) {
        foreground_transfer(getpgrp(), relay->child);
    }
}

// Returns whether `info` says that a process of our group was stopped because the child's group had the
// terminal. That process then has the terminal, and runs again.
static bool give_terminal_to_peer(SignalRelay *relay, const siginfo_t *info)
{
    bool is_terminal_access =
        info->si_code == SI_KERNEL && (info->si_signo == SIGTTIN || info->si_signo == SIGTTOU);
    if (!is_terminal_access || !relay->leads_terminal_job || !foreground_transfer(relay->child, getpgrp())) {
        return false;
    }
    relay->is_terminal_used_by_peer = true;
    kill(0, SIGCONT);
    return true;
}

// The terminal's signals to the child's own group do not reach ours, which is the one that the shell waits
// for.
static void handle_child_stop(SignalRelay *relay, int signal_number)
{
    if (relay->requested_stop || !is_child_group_the_job(relay)) {
        return;
    }
    if (signal_number != SIGTTIN && signal_number != SIGTTOU) {
        if (foreground_get_group() == relay->child) {
            kill(0, SIGTSTP);
        }
    } else if (foreground_transfer(getpgrp(), relay->child) || foreground_get_group() == relay->child) {
        relay->is_terminal_used_by_peer = false;
        kill(-relay->child, SIGCONT);
    } else {
        kill(0, signal_number);
    }
}

static bool take_pending_signal(const sigset_t *signals, siginfo_t *info)
{
    return sigtimedwait(signals, info, &(struct timespec){0}) > 0;
}

// A signal that the child sends to its parent, and one that our own system call raises, are not for the
// child.
static bool is_for_child(const SignalRelay *relay, const siginfo_t *info)
{
    bool has_sender = info->si_code == SI_USER || info->si_code == SI_QUEUE || info->si_code == SI_TKILL;
    if (!has_sender) {
        return info->si_signo != SIGCHLD;
    }
    return info->si_pid != relay->child && info->si_pid != getpid();
}

// Returns whether the queue has a signal with that number. Standard signals merge while they are pending, so
// one report of the probe can stand for several.
static bool mark_as_sent_to_group(SignalRelay *relay, int signal_number)
{
    bool is_found = false;
    for (guint i = 0; i < relay->queue->len; i++) {
        QueuedSignal *queued = &g_array_index(relay->queue, QueuedSignal, i);
        if (queued->info.si_signo == signal_number && queued->info.si_code != SI_QUEUE) {
            queued->was_sent_to_group = true;
            is_found = true;
        }
    }
    return is_found;
}

static void queue_pending_signals(SignalRelay *relay)
{
    sigset_t reported;
    group_probe_read_signals(&relay->probe, &reported);
    siginfo_t info;
    while (take_pending_signal(&relay->all_signals, &info)) {
        if (give_terminal_to_peer(relay, &info)) {
            sigdelset(&reported, info.si_signo);
            continue;
        }
        if (info.si_signo == SIGTSTP || info.si_signo == SIGTTIN || info.si_signo == SIGTTOU) {
            relay->requested_stop = info.si_signo;
        } else if (info.si_signo == SIGCONT) {
            relay->requested_stop = 0;
        }
        if (!is_for_child(relay, &info)) {
            sigdelset(&reported, info.si_signo);
            continue;
        }
        uint64_t now = clock_nanoseconds();
        QueuedSignal queued = {.info = info,
                               .deadline = now + MATCH_INTERVAL_NS,
                               .was_sent_to_group = now < relay->unmatched_report_until[info.si_signo]};
        relay->unmatched_report_until[info.si_signo] = 0;
        g_array_append_val(relay->queue, queued);
    }
    for (int signal_number = 1; signal_number < NSIG; signal_number++) {
        if (sigismember(&reported, signal_number) == 1 && !mark_as_sent_to_group(relay, signal_number)) {
            relay->unmatched_report_until[signal_number] = clock_nanoseconds() + MATCH_INTERVAL_NS;
        }
    }
}

static void forward_signal(const SignalRelay *relay, const QueuedSignal *queued)
{
    int signal_number = queued->info.si_signo;
    if (queued->info.si_code == SI_QUEUE) {
        sigqueue(relay->child, signal_number, queued->info.si_value);
    } else if (!queued->was_sent_to_group) {
        kill(relay->child, signal_number);
    } else if (has_child_left_group(relay)) {
        kill(-relay->child, signal_number);
    }
}

// `checked_time` is from before the probe was last read.
static void forward_due_signals(SignalRelay *relay, uint64_t checked_time)
{
    guint due_count = 0;
    for (; due_count < relay->queue->len; due_count++) {
        const QueuedSignal *queued = &g_array_index(relay->queue, QueuedSignal, due_count);
        if (!queued->was_sent_to_group && queued->deadline > checked_time) {
            break;
        }
        forward_signal(relay, queued);
    }
    g_array_remove_range(relay->queue, 0, due_count);
}

static void wait_for_event(const SignalRelay *relay)
{
    int timeout_ms = relay->leads_terminal_job ? FOREGROUND_CHECK_INTERVAL_MS : -1;
    if (relay->signal_descriptor < 0) {
        timeout_ms = MATCH_INTERVAL_NS / NANOSECONDS_PER_MILLISECOND;
    }
    if (relay->queue->len > 0) {
        uint64_t deadline = g_array_index(relay->queue, QueuedSignal, 0).deadline;
        uint64_t now = clock_nanoseconds();
        timeout_ms = deadline > now ? (int)((deadline - now) / NANOSECONDS_PER_MILLISECOND) + 1 : 0;
    }
    struct pollfd inputs[] = {{.fd = relay->signal_descriptor, .events = POLLIN},
                              {.fd = relay->probe.socket, .events = POLLIN}};
    poll(inputs, G_N_ELEMENTS(inputs), timeout_ms);
}

static void reap_orphans(const SignalRelay *relay)
{
    int is_subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    while (getpid() == 1 || is_subreaper) {
        siginfo_t info = {0};
        waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT);
        if (info.si_pid == 0 || info.si_pid == relay->child || info.si_pid == relay->probe.process_id) {
            return;
        }
        waitpid(info.si_pid, NULL, 0);
    }
}

// Returns whether the child has exited, and then sets `status`.
static bool update_child_state(SignalRelay *relay, int *status)
{
    pid_t changed;
    while ((changed = waitpid(relay->child, status, WNOHANG | WUNTRACED | WCONTINUED)) != 0) {
        if (changed < 0 || WIFEXITED(*status) || WIFSIGNALED(*status)) {
            return true;
        }
        relay->is_child_stopped = WIFSTOPPED(*status);
        if (relay->is_child_stopped) {
            handle_child_stop(relay, WSTOPSIG(*status));
        }
    }
    return false;
}

static bool is_continue_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGCONT);
}

// The shell waits for us, not for the child. Returns after SIGCONT.
static void stop_with_child(SignalRelay *relay)
{
    if (!is_continue_pending()) {
        sigset_t stop_signal;
        sigemptyset(&stop_signal);
        sigaddset(&stop_signal, relay->requested_stop);
        raise(relay->requested_stop);
        sigprocmask(SIG_UNBLOCK, &stop_signal, NULL);
        sigprocmask(SIG_BLOCK, &stop_signal, NULL);
    }
    // The kernel does not stop an orphaned group, such as a session leader's, but the child's is not
    // orphaned.
    if (relay->requested_stop == SIGTSTP && !is_continue_pending() && is_child_group_the_job(relay)) {
        kill(-relay->child, SIGCONT);
    }
    relay->requested_stop = 0;
}

int signal_relay_wait_for_exit(SignalRelay *relay)
{
    int status = 0;
    while (!update_child_state(relay, &status)) {
        reap_orphans(relay);
        if (relay->requested_stop && relay->is_child_stopped && relay->queue->len == 0) {
            stop_with_child(relay);
        }
        wait_for_event(relay);
        uint64_t checked_time = clock_nanoseconds();
        queue_pending_signals(relay);
        give_terminal_to_child(relay);
        forward_due_signals(relay, checked_time);
    }
    if (relay->leads_terminal_job) {
        foreground_transfer(relay->child, getpgrp());
    }
    group_probe_stop(&relay->probe);
    // The Ctrl-C that ended the child may still be pending here.
    while (take_pending_signal(&relay->all_signals, NULL)) {
    }
    if (relay->signal_descriptor >= 0) {
        close(relay->signal_descriptor);
    }
    g_array_unref(relay->queue);
    g_free(relay);
    return status;
}
