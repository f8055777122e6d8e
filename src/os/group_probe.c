#include "os/group_probe.h"

#include "os/process_title.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <stdint.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// The probe sends one byte for each signal. It echoes FLUSH_MARKER after all signals that are pending.
enum {
    FLUSH_MARKER = 0,
    STOPPED_CHECK_INTERVAL_MS = 100,
};

static void send_byte(int socket, uint8_t byte)
{
    send(socket, &byte, 1, MSG_NOSIGNAL);
}

static _Noreturn void run_probe(int socket)
{
    // A signal that is sent by name to both processes would not be forwarded.
    process_title_set("signal-probe");
    socket = dup2(socket, STDIN_FILENO);
    closefrom(socket + 1);
    sigset_t all_signals;
    sigfillset(&all_signals);
    int signals = signalfd(-1, &all_signals, SFD_NONBLOCK);
    struct pollfd inputs[] = {{.fd = socket, .events = POLLIN}, {.fd = signals, .events = POLLIN}};
    while (TEMP_FAILURE_RETRY(poll(inputs, G_N_ELEMENTS(inputs), -1)) > 0) {
        uint8_t request;
        ssize_t request_size = recv(socket, &request, 1, MSG_DONTWAIT);
        if (request_size == 0) {
            break;
        }
        struct signalfd_siginfo info;
        while (read(signals, &info, sizeof info) == sizeof info) {
            if ((pid_t)info.ssi_pid != getppid()) {
                send_byte(socket, (uint8_t)info.ssi_signo);
            }
        }
        if (request_size > 0) {
            send_byte(socket, FLUSH_MARKER);
        }
    }
    _exit(0);
}

GroupProbe group_probe_start(void)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        return (GroupProbe){.socket = -1};
    }
    pid_t child = fork();
    if (child == 0) {
        run_probe(sockets[1]);
    }
    close(sockets[1]);
    if (child < 0) {
        close(sockets[0]);
        return (GroupProbe){.socket = -1};
    }
    return (GroupProbe){.process_id = child, .socket = sockets[0]};
}

// SIGSTOP to the group and then SIGCONT to us alone leave the probe stopped.
static void wait_for_report(const GroupProbe *probe)
{
    while (poll(&(struct pollfd){.fd = probe->socket, .events = POLLIN}, 1, STOPPED_CHECK_INTERVAL_MS) == 0) {
        siginfo_t state = {0};
        if (waitid(P_PID, (id_t)probe->process_id, &state, WSTOPPED | WNOHANG) == 0 && state.si_pid != 0) {
            kill(probe->process_id, SIGCONT);
        }
    }
}

void group_probe_read_signals(GroupProbe *probe, sigset_t *signals)
{
    sigemptyset(signals);
    if (probe->process_id != 0) {
        send_byte(probe->socket, FLUSH_MARKER);
    }
    while (probe->process_id != 0) {
        wait_for_report(probe);
        uint8_t signal_number;
        if (recv(probe->socket, &signal_number, 1, 0) != 1) {
            group_probe_stop(probe);
        } else if (signal_number == FLUSH_MARKER) {
            return;
        } else {
            sigaddset(signals, signal_number);
        }
    }
}

void group_probe_stop(GroupProbe *probe)
{
    if (probe->process_id != 0) {
        kill(probe->process_id, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(probe->process_id, NULL, 0));
        close(probe->socket);
    }
    *probe = (GroupProbe){.socket = -1};
}
