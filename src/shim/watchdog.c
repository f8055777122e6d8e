#include "shim/watchdog.h"

#include "os/clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

enum {
    POLL_INTERVAL_NS = 100 * 1000 * 1000,
    FIRST_INSPECTION_DELAY_NS = 150 * 1000 * 1000,
    THREAD_STACK_SIZE = 1 << 18,
};

static struct {
    InspectFunction *inspect;
    pthread_mutex_t lock;
    pthread_cond_t compile_added;
    WatchedCompile *compiles;
} watchdog = {.lock = PTHREAD_MUTEX_INITIALIZER, .compile_added = PTHREAD_COND_INITIALIZER};

// It wakes at most once in each interval, and not at all in a process that has stopped compiling.
static void *run_watchdog(void *unused)
{
    (void)unused;
    pthread_setname_np(pthread_self(), "jitdeck");
    for (;;) {
        pthread_mutex_lock(&watchdog.lock);
        if (!watchdog.compiles) {
            pthread_cond_wait(&watchdog.compile_added, &watchdog.lock);
        }
        uint64_t now = clock_nanoseconds();
        for (WatchedCompile *compile = watchdog.compiles; compile; compile = compile->next) {
            if (now >= compile->next_inspection_time) {
                compile->next_inspection_time = now + watchdog.inspect(compile);
            }
        }
        pthread_mutex_unlock(&watchdog.lock);
        nanosleep(&(struct timespec){.tv_nsec = POLL_INTERVAL_NS}, NULL);
    }
    return NULL;
}

void watchdog_start(InspectFunction *inspect)
{
    watchdog.inspect = inspect;
    sigset_t all_signals;
    sigfillset(&all_signals);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &all_signals);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    pthread_create(&thread, &attributes, run_watchdog, NULL);
    pthread_attr_destroy(&attributes);
}

void watchdog_add_compile(WatchedCompile *compile, uint64_t start_time)
{
    pthread_mutex_lock(&watchdog.lock);
    *compile = (WatchedCompile){.next = watchdog.compiles,
                                .next_inspection_time = start_time + FIRST_INSPECTION_DELAY_NS};
    watchdog.compiles = compile;
    pthread_mutex_unlock(&watchdog.lock);
    pthread_cond_signal(&watchdog.compile_added);
}

void watchdog_remove_compile(WatchedCompile *compile)
{
    pthread_mutex_lock(&watchdog.lock);
    for (WatchedCompile **link = &watchdog.compiles; *link; link = &(*link)->next) {
        if (*link == compile) {
            *link = compile->next;
            break;
        }
    }
    pthread_mutex_unlock(&watchdog.lock);
}
