#include "os/foreground.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static int open_terminal(void)
{
    return open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

pid_t foreground_get_group(void)
{
    int terminal = open_terminal();
    if (terminal < 0) {
        return -1;
    }
    pid_t group = tcgetpgrp(terminal);
    close(terminal);
    return group;
}

bool foreground_transfer(pid_t current_group, pid_t new_group)
{
    int terminal = open_terminal();
    if (terminal < 0) {
        return false;
    }
    // Unless SIGTTOU is blocked, tcsetpgrp stops a caller in a background group.
    sigset_t blocked;
    sigset_t previous;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    bool has_transferred = tcgetpgrp(terminal) == current_group && tcsetpgrp(terminal, new_group) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    close(terminal);
    return has_transferred;
}
