#include "replay/worker.h"

#include "os/confine.h"
#include "os/resident.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DESK_OUTCOME_ROOM = 1 << 20
};

struct Desk {
    _Atomic uint64_t range; // the worker raises the low half, and the supervisor may lower the high one
    atomic_bool is_compiling;
    bool has_failed;
    Error error;
    char guid[GUID_TEXT_SIZE];
    // Outcomes gather here, which takes no system call. One that does not fit goes to Worker.results instead.
    atomic_size_t outcome_size;
    uint8_t outcomes[DESK_OUTCOME_ROOM];
};

static uint64_t pack_range(Range range)
{
    return (uint64_t)range.end << 32 | range.next;
}

static Range unpack_range(uint64_t packed)
{
    return (Range){(uint32_t)packed, (uint32_t)(packed >> 32)};
}

static void take_file(int descriptor, Buffer *content)
{
    off_t size = lseek(descriptor, 0, SEEK_END);
    if (size > 0) {
        ssize_t got = pread(descriptor, buffer_reserve(content, (size_t)size), (size_t)size, 0);
        content->size += got > 0 ? (size_t)got : 0;
        if (ftruncate(descriptor, 0) != 0) {
            abort();
        }
    }
}

static void send_byte(int channel)
{
    TEMP_FAILURE_RETRY(send(channel, "", 1, MSG_NOSIGNAL));
}

static bool receive_byte(int channel)
{
    char byte;
    return TEMP_FAILURE_RETRY(recv(channel, &byte, 1, 0)) == 1;
}

// In the worker.

static bool claim_next(Desk *desk, uint32_t *index)
{
    uint64_t packed = desk->range;
    do {
        *index = unpack_range(packed).next;
        if (*index >= unpack_range(packed).end) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&desk->range, &packed, packed + 1));
    return true;
}

// False where the desk is full.
static bool hand_in(const Worker *worker, const Buffer *outcome)
{
    Desk *desk = worker->desk;
    if (outcome->size > DESK_OUTCOME_ROOM - desk->outcome_size) {
        if (write(worker->results, outcome->data, outcome->size) != (ssize_t)outcome->size) {
            abort();
        }
        return false;
    }
    memcpy(desk->outcomes + desk->outcome_size, outcome->data, outcome->size);
    atomic_store_explicit(&desk->outcome_size, desk->outcome_size + outcome->size, memory_order_release);
    return true;
}

static bool any_option(const Configuration *configuration, bool (*test)(const char *setting))
{
    for (Settings option = configuration->options; option && *option; option++) {
        if (test(*option)) {
            return true;
        }
    }
    return false;
}

static void replay_range(const Worker *worker, Performer *performer, const Assignment *assignment)
{
    static Buffer printed;
    static Buffer written;
    Desk *desk = worker->desk;
    bool prints = any_option(worker->configuration, setting_only_prints);
    uint32_t index;
    for (bool has_room = true; has_room && claim_next(desk, &index);) {
        ContextRef ref = assignment->contexts[index];
        Outcome outcome;
        atomic_store_explicit(&desk->is_compiling, true, memory_order_release);
        desk->has_failed = !performer_replay(performer, assignment->decks->pdata[ref.deck], ref.number,
                                             assignment->wanted, &outcome, &desk->error);
        if (desk->has_failed) {
            return;
        }
        if (prints) {
            fflush(NULL);
            printed.size = 0;
            take_file(worker->printed, &printed);
            buffer_put_text(&printed, "");
            outcome.printed = (const char *)printed.data;
        }
        written.size = 0;
        outcome_write(&outcome, &written);
        has_room = hand_in(worker, &written);
        atomic_store_explicit(&desk->is_compiling, false, memory_order_release);
    }
}

static void leave_supervisor(const Worker *worker, pid_t supervisor)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != supervisor) {
        _exit(0);
    }
    // Ctrl-C is for the supervisor, which would otherwise see crashes.
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    for (int number = SIGILL; number <= SIGSEGV; number++) {
        signal(number, SIG_DFL);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(any_option(worker->configuration, setting_only_prints) ? worker->printed : STDERR_FILENO,
         STDOUT_FILENO);
}

static bool confine(const Worker *worker, const Assignment *assignment, const Meter *meter, Error *error)
{
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_append_vals(kept, (int[]){worker->channel, worker->results, worker->printed}, 3);
    if (meter) {
        g_array_append_val(kept, meter->descriptor);
    }
    for (guint i = 0; assignment && i < assignment->decks->len; i++) {
        const Deck *deck = assignment->decks->pdata[i];
        if (deck->descriptor >= 0) {
            g_array_append_val(kept, deck->descriptor);
        }
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (Settings option = worker->configuration->options; option && *option; option++) {
        char *value = strchr(*option, '=') + 1;
        if (setting_names_file(*option) && *value) {
            g_ptr_array_add(paths, value);
        }
    }
    g_ptr_array_add(paths, NULL);
    return confine_process(&(Confinement){(int *)kept->data, kept->len, (Settings)paths->pdata}, error);
}

static _Noreturn void work(const Worker *worker, const Assignment *assignment, pid_t supervisor)
{
    static Performer performer;
    Desk *desk = worker->desk;
    leave_supervisor(worker, supervisor);
    Meter *meter = assignment && assignment->wanted.meter ? &(Meter){0} : NULL;
    desk->has_failed = (meter && !meter_open(meter, assignment->wanted.meter, &desk->error)) ||
                       !confine(worker, assignment, meter, &desk->error) ||
                       !performer_start(&performer, worker->configuration, &desk->error);
    performer.meter = meter;
    memcpy(desk->guid, performer.jit.guid, sizeof desk->guid);
    send_byte(worker->channel);
    while (receive_byte(worker->channel) && assignment) {
        replay_range(worker, &performer, assignment);
        send_byte(worker->channel);
    }
    if (!desk->has_failed && any_option(worker->configuration, setting_names_file)) {
        performer_end(&performer);
    }
    fflush(NULL);
    _exit(0);
}

// In the supervisor.

static bool fork_worker(Worker *worker, const Assignment *assignment)
{
    void *desk = mmap(NULL, sizeof(Desk), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    worker->desk = desk == MAP_FAILED ? NULL : desk;
    worker->results = memfd_create("results", MFD_CLOEXEC);
    worker->printed = memfd_create("printed", MFD_CLOEXEC);
    int ends[2];
    if (!worker->desk || fcntl(worker->results, F_SETFL, O_APPEND) != 0 ||
        fcntl(worker->printed, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return false;
    }
    pid_t supervisor = getpid();
    fflush(NULL);
    pid_t process = fork();
    int cause = errno;
    worker->channel = ends[process == 0];
    close(ends[process != 0]);
    if (process == 0) {
        work(worker, assignment, supervisor);
    }
    madvise(desk, sizeof(Desk), MADV_DONTFORK); // out of later workers' reach
    worker->process = MAX(process, 0);
    errno = cause;
    return process > 0;
}

static bool await_start(Worker *worker, double timeout, Error *error)
{
    const char *path = worker->configuration->jit_path;
    struct pollfd channel = {worker->channel, POLLIN, 0};
    enum {
        LEAST_SECONDS = 30
    };
    if (TEMP_FAILURE_RETRY(poll(&channel, 1, (int)(CLAMP(timeout, LEAST_SECONDS, 1e6) * 1000))) <= 0) {
        return FAIL_WITH(error, STATUS_NO_JIT, "%s hung while it started", path);
    }
    WorkerNews news = worker_news(worker, error);
    if (news == WORKER_DIED) {
        g_autofree char *end = worker_kill(worker);
        error_set(error, STATUS_NO_JIT, "%s %s while it started", path, end);
    }
    return news == WORKER_PAUSED;
}

bool worker_start(Worker *worker, const Configuration *configuration, const Assignment *assignment,
                  double timeout, char guid[GUID_TEXT_SIZE], Error *error)
{
    // Where SIGCHLD is ignored, the kernel discards a worker's status.
    signal(SIGCHLD, SIG_DFL);
    *worker = (Worker){.configuration = configuration, .channel = -1};
    bool started = fork_worker(worker, assignment)
                       ? await_start(worker, timeout, error)
                       : FAIL_WITH(error, STATUS_NO_JIT, "cannot start a worker: %s", g_strerror(errno));
    if (started) {
        g_strlcpy(guid, worker->desk->guid, GUID_TEXT_SIZE);
        worker->bytes_at_start = worker_added_bytes(worker);
    } else {
        g_free(worker_kill(worker));
        worker_stop(worker);
    }
    return started;
}

void worker_assign(Worker *worker, Range range)
{
    worker->desk->range = pack_range(range);
    send_byte(worker->channel);
}

Range worker_remaining(const Worker *worker)
{
    return unpack_range(worker->desk->range);
}

Range worker_split(Worker *worker, uint32_t least)
{
    uint64_t packed = worker->desk->range;
    Range kept;
    Range taken;
    do {
        kept = unpack_range(packed);
        if (kept.end < kept.next + least) {
            return (Range){0};
        }
        taken = (Range){kept.next + (kept.end - kept.next) / 2, kept.end};
        kept.end = taken.next;
    } while (!atomic_compare_exchange_weak(&worker->desk->range, &packed, pack_range(kept)));
    return taken;
}

bool worker_is_compiling(const Worker *worker)
{
    return worker->desk->is_compiling;
}

uint64_t worker_added_bytes(const Worker *worker)
{
    uint64_t bytes = resident_bytes(worker->process);
    return bytes > worker->bytes_at_start ? bytes - worker->bytes_at_start : 0;
}

WorkerNews worker_news(Worker *worker, Error *error)
{
    if (!receive_byte(worker->channel)) {
        return WORKER_DIED;
    }
    if (worker->desk->has_failed) {
        *error = worker->desk->error;
        return WORKER_GAVE_UP;
    }
    return WORKER_PAUSED;
}

void worker_take_outcomes(Worker *worker, Buffer *outcomes, Buffer *printed)
{
    Desk *desk = worker->desk;
    size_t size = atomic_exchange(&desk->outcome_size, 0);
    buffer_put(outcomes, desk->outcomes, MIN(size, DESK_OUTCOME_ROOM));
    take_file(worker->results, outcomes);
    take_file(worker->printed, printed);
}

char *worker_kill(Worker *worker)
{
    int status = 0;
    if (worker->process) {
        kill(worker->process, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(worker->process, &status, 0));
        worker->process = 0;
    }
    const char *name = WIFSIGNALED(status) ? sigabbrev_np(WTERMSIG(status)) : NULL;
    return WIFSIGNALED(status) ? g_strdup_printf("crashed with SIG%s", name ? name : "?")
                               : g_strdup_printf("exited with status %d", WEXITSTATUS(status));
}

void worker_stop(Worker *worker)
{
    if (!worker->configuration) {
        return;
    }
    if (worker->process) {
        // The worker ends on this, and its end of the channel then closes.
        shutdown(worker->channel, SHUT_WR);
        enum {
            PATIENCE_MILLISECONDS = 10000
        };
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){worker->channel, POLLIN, 0}, 1, PATIENCE_MILLISECONDS));
        g_free(worker_kill(worker));
    }
    close(worker->channel);
    close(worker->results);
    close(worker->printed);
    if (worker->desk) {
        munmap(worker->desk, sizeof(Desk));
    }
    *worker = (Worker){0};
}
