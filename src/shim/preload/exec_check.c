#include "shim/preload/exec_check.h"

#include "os/program_class.h"
#include "shim/preload/preload.h"

#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool is_executable_file(const char *path, struct stat *file)
{
    return stat(path, file) == 0 && S_ISREG(file->st_mode) && access(path, X_OK) == 0;
}

// Searches `directories` as execvp does. `path` has room for any of them, a slash and `program`.
static bool find_in_directories(const char *program, const char *directories, char *path, struct stat *file)
{
    for (const char *start = directories, *end;; start = end + 1) {
        end = strchrnul(start, ':');
        char *name = mempcpy(path, start, (size_t)(end - start));
        if (end > start) {
            *name++ = '/';
        }
        memcpy(name, program, strlen(program) + 1);
        if (is_executable_file(path, file)) {
            return true;
        }
        if (*end == 0) {
            return false;
        }
    }
}

// The loader ignores our LD_PRELOAD for such a program.
static bool gains_privileges(const char *path, const struct stat *file)
{
    uid_t user = file->st_mode & S_ISUID ? file->st_uid : geteuid();
    gid_t group = file->st_mode & S_ISGID ? file->st_gid : getegid();
    return user != getuid() || group != getgid() ||
           (user != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

__attribute__((noinline)) static void report_unrecorded(const char *program, const char *cause,
                                                        const char *path)
{
    char message[CONTROL_PROBLEM_SIZE];
    snprintf(message, sizeof message, "%s and its children ran unrecorded: %s%s",
             program ? basename(program) : "a program", cause, path);
    control_add_problem(preload_state.control, PROBLEM_UNRECORDED, message);
}

static bool check_environment(const char *program, char *const *environment)
{
    for (; *environment; environment++) {
        const char *directory = environment_entry_get_value(*environment, SPOOL_DIRECTORY_VARIABLE);
        if (directory && strcmp(directory, preload_state.paths.spool_directory) != 0) {
            report_unrecorded(program, "another `collect` records them", "");
        }
        if (directory) {
            return false;
        }
    }
    return true;
}

bool exec_check_is_recordable(const char *program, bool searches_path, char *const *environment,
                              bool *is_32_bit)
{
    const char *path = program;
    struct stat file;
    if (program && searches_path && !strchr(program, '/')) {
        const char *directories = getenv("PATH");
        directories = directories ? directories : "/bin:/usr/bin";
        char *found_path = alloca(strlen(directories) + strlen(program) + 2);
        if (!find_in_directories(program, directories, found_path, &file)) {
            return true; // exec will fail
        }
        path = found_path;
    } else if (program && !is_executable_file(program, &file)) {
        return true;
    }
    const RecorderPaths *paths = &preload_state.paths;
    if (program && gains_privileges(path, &file)) {
        report_unrecorded(program, "the loader ignores LD_PRELOAD for a program that gains privileges", "");
    } else if (access(paths->library_path, R_OK) != 0) {
        report_unrecorded(program, "they cannot read ", paths->library_path);
    } else if (access(paths->spool_directory, W_OK | X_OK) != 0) {
        report_unrecorded(program, "they cannot write to ", paths->spool_directory);
    } else {
        *is_32_bit = program && program_is_32_bit(path);
        return check_environment(program, environment);
    }
    return false;
}
