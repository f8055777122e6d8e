#include "shim/crash.h"

#include "base/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
static struct sigaction previous[NSIG];
static void (*before_handling)(bool is_fatal);

// The runtime makes exceptions only of managed code's arithmetic faults and null references.
static bool may_be_survived(int number, const siginfo_t *info)
{
    enum {
        NULL_AREA_SIZE = 1 << 16
    };
    return number != SIGABRT && (number != SIGSEGV || (uintptr_t)info->si_addr < NULL_AREA_SIZE);
}

static void handle(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    before_handling(!may_be_survived(number, info));
    errno = saved_errno;
    const struct sigaction *next = &previous[number];
    if (next->sa_handler == SIG_DFL) {
        sigaction(number, next, NULL);
        raise(number);
    } else if (next->sa_flags & SA_SIGINFO) {
        next->sa_sigaction(number, info, context);
    } else {
        next->sa_handler(number);
    }
}

void crash_watch(void (*before)(bool is_fatal))
{
    before_handling = before;
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        int number = fatal_signals[i];
        if (sigaction(number, NULL, &previous[number]) == 0 && previous[number].sa_handler != SIG_IGN) {
            // The same mask and stack as the runtime asked for.
            struct sigaction action = previous[number];
            action.sa_sigaction = handle;
            action.sa_flags |= SA_SIGINFO;
            sigaction(number, &action, NULL);
        }
    }
}
