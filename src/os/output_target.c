#include "os/output_target.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

// The standard output that this process inherited. output_target_reserve_stdout moves it.
static int original_stdout = STDOUT_FILENO;

static bool is_open_as(int descriptor, const struct stat *file)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

static bool is_in_procfs(const char *directory)
{
    struct statfs file_system;
    return statfs(directory, &file_system) == 0 && file_system.f_type == PROC_SUPER_MAGIC;
}

static bool lists_own_descriptors(const char *directory)
{
    g_autofree char *resolved = realpath(directory, NULL);
    g_autofree char *of_process = realpath("/proc/self/fd", NULL);
    g_autofree char *of_thread = realpath("/proc/thread-self/fd", NULL);
    return resolved && (g_strcmp0(resolved, of_process) == 0 || g_strcmp0(resolved, of_thread) == 0);
}

// `name` is an entry of /proc/self/fd.
static bool resolve_descriptor(OutputTarget *target, const char *name)
{
    guint64 number;
    // An inherited descriptor never has FD_CLOEXEC, and each that jitdeck opens has.
    if (!g_ascii_string_to_unsigned(name, 10, 0, G_MAXINT, &number, NULL) ||
        fcntl((int)number, F_GETFD) != 0 || (fcntl((int)number, F_GETFL) & O_ACCMODE) == O_RDONLY) {
        errno = EBADF;
        return false;
    }
    target->descriptor = number == STDOUT_FILENO ? original_stdout : (int)number;
    target->exists = fstat(target->descriptor, &target->status) == 0;
    return true;
}

bool output_target_resolve(OutputTarget *target, const char *path)
{
    enum {
        MAX_LINK_COUNT = 40 // as in the kernel
    };
    *target = (OutputTarget){.path = g_strdup(path), .descriptor = -1};
    // This also applies the kernel's rules for following links in directories such as /tmp.
    target->exists = stat(path, &target->status) == 0;
    if (!target->exists && errno != ENOENT) {
        return false;
    }
    target->is_stream = target->exists && !S_ISREG(target->status.st_mode);
    for (int link_count = 0; link_count < MAX_LINK_COUNT; link_count++) {
        g_autofree char *directory = g_path_get_dirname(target->path);
        if (is_in_procfs(directory)) {
            g_autofree char *name = g_path_get_basename(target->path);
            target->is_stream = true;
            return !lists_own_descriptors(directory) || resolve_descriptor(target, name);
        }
        g_autofree char *link = g_file_read_link(target->path, NULL);
        if (!link) {
            break;
        }
        g_free(target->path);
        target->path = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(directory, link, NULL);
    }
    const int standard_descriptors[] = {original_stdout, STDERR_FILENO};
    for (size_t i = 0; i < G_N_ELEMENTS(standard_descriptors); i++) {
        if (target->exists && !target->is_stream && is_open_as(standard_descriptors[i], &target->status)) {
            target->descriptor = standard_descriptors[i];
            target->is_stream = true;
        }
    }
    return true;
}

int output_target_open_stream(const OutputTarget *target)
{
    fflush(stdout);
    // A duplicate shares the file offset with the shell's descriptor. Opening the path again would not.
    if (target->descriptor >= 0) {
        return fcntl(target->descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    // The path may be another process's descriptor of a log file.
    int append_flag = target->exists && S_ISREG(target->status.st_mode) ? O_APPEND : 0;
    return open(target->path, O_WRONLY | O_CLOEXEC | O_NOCTTY | append_flag);
}

void output_target_reserve_stdout(const OutputTarget *target)
{
    if (original_stdout != STDOUT_FILENO || !target->exists || S_ISCHR(target->status.st_mode) ||
        !is_open_as(STDOUT_FILENO, &target->status)) {
        return;
    }
    int duplicate = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (duplicate >= 0) {
        original_stdout = duplicate;
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
}

void output_target_clear(OutputTarget *target)
{
    g_clear_pointer(&target->path, g_free);
}
