#include "shim/recording.h"

#include "os/address_space.h"
#include "shim/mapped_log.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static struct {
    const char *directory; // collect's, or NULL where the process records alone
    char path[PATH_MAX];
    Control *control;
    const char *orders;
    MappedLog log;
    pid_t owner;
    bool is_forked_child; // it has the parent's mapping, and would overwrite the parent's records
    atomic_bool is_on;
} spool;

bool recording_connect(const char *spool_directory, Control *control)
{
    spool.directory = spool_directory;
    spool.control = control;
    if (control->closed) {
        return false;
    }
    spool.orders = control_map_file(spool_directory, ORDERS_FILE, 1, false);
    if (!spool.orders) {
        recording_report(PROBLEM_LOST, "%s ran unrecorded: cannot read %s/%s: %s",
                         program_invocation_short_name, spool_directory, ORDERS_FILE, strerror(errno));
    }
    return spool.orders != NULL;
}

void recording_stand_alone(const char *path, const char *only_pattern)
{
    Buffer orders = {0};
    buffer_put_text(&orders, ORDER_ONLY);
    buffer_put_text(&orders, only_pattern);
    buffer_put_text(&orders, "");
    spool.orders = (const char *)orders.data;
    spool.control = memory_zeroed(1, sizeof *spool.control);
    snprintf(spool.path, sizeof spool.path, "%s", path);
}

bool recording_next_order(const char **key, const char **value)
{
    *key = *key ? *value + strlen(*value) + 1 : spool.orders;
    *value = **key ? *key + strlen(*key) + 1 : NULL;
    return **key != 0;
}

const char *recording_order(const char *wanted)
{
    const char *key = NULL;
    const char *value = NULL;
    while (recording_next_order(&key, &value) && strcmp(key, wanted) != 0) {
    }
    return value;
}

void recording_report(ProblemKind kind, const char *format, ...)
{
    char message[CONTROL_PROBLEM_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    control_add_problem(spool.control, kind, message);
    if (!spool.directory) {
        dprintf(STDERR_FILENO, "jitdeck: %s\n", message);
    }
}

void recording_use_variant(unsigned place)
{
    spool.control->used_variants |= 1U << place;
}

static void stop_on_error(int cause)
{
    if (cause != 0 && atomic_exchange(&spool.is_on, false)) {
        recording_report(PROBLEM_LOST, "cannot write to %s: %s",
                         spool.directory ? spool.directory : spool.path, strerror(cause));
    }
}

static void note_fork(void)
{
    spool.is_forked_child = true;
}

void recording_start(const Session *session)
{
    mode_t mode = 0600;
    if (spool.directory) {
        snprintf(spool.path, sizeof spool.path, "%s/%08u-%016" PRIx64 "%s", spool.directory,
                 ++spool.control->process_count, session->process, SPOOL_SUFFIX);
        // The process must still be able to extend the file after it has dropped its privileges. Other users
        // can neither list the directory nor guess the name.
        mode = geteuid() == 0 ? 0622 : mode;
    }
    spool.owner = getpid();
    pthread_atfork(NULL, NULL, note_fork);
    spool.is_on = true;
    const char *only = recording_order(ORDER_ONLY);
    SpoolScratch scratch = {0};
    stop_on_error(mapped_log_create(&spool.log, spool.path, mode, SPOOL_MAGIC));
    recording_append(spool_start(&scratch, session, only ? only : ""));
    spool_scratch_free(&scratch);
}

bool recording_is_on(void)
{
    if (spool.is_on && spool.control->closed && atomic_exchange(&spool.is_on, false) &&
        !spool.is_forked_child) {
        mapped_log_close(&spool.log); // the file has been deleted, and this frees its disk space
    }
    return spool.is_on;
}

void recording_append(Bytes record)
{
    if (!spool.is_on) {
        return;
    }
    if (!spool.is_forked_child) {
        stop_on_error(record.size == 0 ? ENOMEM : mapped_log_append(&spool.log, record));
    } else if (atomic_exchange(&spool.is_on, false)) {
        recording_report(PROBLEM_UNRECORDED, "a child that %s forked without exec ran unrecorded",
                         program_invocation_short_name);
    }
}

void recording_end(void)
{
    if (!recording_is_on() || spool.owner != getpid()) {
        return;
    }
    Buffer assemblies = {0};
    SpoolScratch scratch = {0};
    address_space_list_assemblies(&assemblies);
    recording_append(spool_exit(&scratch, buffer_bytes(&assemblies)));
    spool_scratch_free(&scratch);
    buffer_free(&assemblies);
    if (spool.is_on) {
        mapped_log_trim(&spool.log);
    }
}
