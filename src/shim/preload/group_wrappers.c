// Run alone from a shell with job control, the command leads the foreground group, so setpgid(0, 0) changes
// nothing. Under `collect` it makes a new group, which must get the terminal before the call returns.
// os/signal_relay.c does the rest of the job control.
#include "os/foreground.h"
#include "shim/preload/preload.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc declares it with reserved names
PRELOAD_EXPORT int setpgid(pid_t process_id, pid_t group_id)
{
    pid_t previous_group = getpgrp();
    int result = (int)syscall(SYS_setpgid, process_id, group_id);
    const Control *control = preload_state.control;
    if (result == 0 && control && control->command_process_id == getpid() && previous_group == getppid() &&
        getpgrp() == getpid()) {
        int saved_errno = errno;
        foreground_transfer(previous_group, getpid());
        errno = saved_errno;
    }
    return result;
}

PRELOAD_EXPORT int setpgrp(void)
{
    return setpgid(0, 0);
}
