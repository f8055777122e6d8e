// Overrides the functions of libc that start a program, and adds the recorder's variables to its environment.
// So a child is recorded whatever environment its parent gives it.
#include "base/memory.h"
#include "shim/preload/exec_check.h"
#include "shim/preload/preload.h"
#include "shim/shim.h"

#include <alloca.h>
#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static struct {
    __typeof__(execve) *execve;
    __typeof__(execvpe) *execvpe;
    __typeof__(fexecve) *fexecve;
    __typeof__(execveat) *execveat;
    __typeof__(posix_spawn) *posix_spawn;
    __typeof__(posix_spawnp) *posix_spawnp;
    __typeof__(system) *system;
    __typeof__(popen) *popen;
} real;

void exec_wrappers_prepare(void)
{
    if (!real.popen) {
        *(void **)&real.execve = preload_find_next_symbol("execve");
        *(void **)&real.execvpe = preload_find_next_symbol("execvpe");
        *(void **)&real.fexecve = preload_find_next_symbol("fexecve");
        *(void **)&real.execveat = preload_find_next_symbol("execveat");
        *(void **)&real.posix_spawn = preload_find_next_symbol("posix_spawn");
        *(void **)&real.posix_spawnp = preload_find_next_symbol("posix_spawnp");
        *(void **)&real.system = preload_find_next_symbol("system");
        *(void **)&real.popen = preload_find_next_symbol("popen");
    }
}

static char *const empty_environment[] = {NULL};

static size_t get_environment_size(char *const *environment)
{
    if (!preload_state.control) {
        return 1;
    }
    return recorder_environment_get_size(environment ? environment : empty_environment, &preload_state.paths);
}

// The variables that made a single-file application load the shim would keep a .NET child from starting.
static void remove_alternative_jit(char **environment)
{
    bool is_ours = false;
    for (char **entry = environment; *entry; entry++) {
        is_ours |= strcmp(*entry, ALTERNATIVE_JIT_NAME "=" ALTERNATIVE_JIT_FILE) == 0;
    }
    char **kept = environment;
    for (char **entry = environment; *entry; entry++) {
        if (!is_ours || (!environment_entry_get_value(*entry, ALTERNATIVE_JIT_NAME) &&
                         !environment_entry_get_value(*entry, ALTERNATIVE_JIT_METHODS))) {
            *kept++ = *entry;
        }
    }
    *kept = NULL;
}

// `memory` has get_environment_size(environment) bytes. The callers take it from the stack, because they may
// run after vfork. Another library's constructor may call them before ours has run.
static char *const *make_child_environment(const char *program, bool searches_path, char *const *environment,
                                           void *memory)
{
    exec_wrappers_prepare();
    if (!preload_state.control) {
        return environment;
    }
    int saved_errno = errno;
    environment = environment ? environment : empty_environment;
    char **result = memory;
    bool is_32_bit = false;
    if (!preload_state.control->closed &&
        exec_check_is_recordable(program, searches_path, environment, &is_32_bit)) {
        result = recorder_environment_add(environment, &preload_state.paths, is_32_bit, memory);
    } else {
        for (size_t i = 0; (result[i] = environment[i]) != NULL; i++) {
        }
    }
    remove_alternative_jit(result);
    errno = saved_errno;
    return result;
}

#define CHILD_ENVIRONMENT(program, searches_path, environment)                                               \
    make_child_environment(program, searches_path, environment, alloca(get_environment_size(environment)))

static int exec_program(const char *program, bool searches_path, char *const *argv, char *const *environment)
{
    char *const *child_environment = CHILD_ENVIRONMENT(program, searches_path, environment);
    return (searches_path ? real.execvpe : real.execve)(program, argv, child_environment);
}

// `arguments` has those after `first`, then NULL, then the environment if `has_environment`.
static int exec_argument_list(const char *program, bool searches_path, bool has_environment,
                              const char *first, va_list arguments)
{
    size_t count = 0;
    va_list counted;
    va_copy(counted, arguments);
    for (const char *argument = first; argument; argument = va_arg(counted, const char *)) {
        count++;
    }
    va_end(counted);
    char **argv = alloca((count + 1) * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++) {
        argv[i] = va_arg(arguments, char *);
    }
    return exec_program(program, searches_path, argv, has_environment ? va_arg(arguments, char **) : environ);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc declares them with reserved names

PRELOAD_EXPORT int execve(const char *path, char *const argv[], char *const environment[])
{
    return exec_program(path, false, argv, environment);
}

PRELOAD_EXPORT int execv(const char *path, char *const argv[])
{
    return exec_program(path, false, argv, environ);
}

PRELOAD_EXPORT int execvpe(const char *file, char *const argv[], char *const environment[])
{
    return exec_program(file, true, argv, environment);
}

PRELOAD_EXPORT int execvp(const char *file, char *const argv[])
{
    return exec_program(file, true, argv, environ);
}

#define DEFINE_LIST_WRAPPER(name, searches_path, has_environment)                                            \
    PRELOAD_EXPORT int name(const char *program, const char *first, ...)                                     \
    {                                                                                                        \
        va_list arguments;                                                                                   \
        va_start(arguments, first);                                                                          \
        int result = exec_argument_list(program, searches_path, has_environment, first, arguments);          \
        va_end(arguments);                                                                                   \
        return result;                                                                                       \
    }

DEFINE_LIST_WRAPPER(execl, false, false)
DEFINE_LIST_WRAPPER(execle, false, true)
DEFINE_LIST_WRAPPER(execlp, true, false)

PRELOAD_EXPORT int fexecve(int descriptor, char *const argv[], char *const environment[])
{
    char *const *child_environment = CHILD_ENVIRONMENT(NULL, false, environment);
    return real.fexecve(descriptor, argv, child_environment);
}

PRELOAD_EXPORT int execveat(int directory, const char *path, char *const argv[], char *const environment[],
                            int flags)
{
    char *const *child_environment = CHILD_ENVIRONMENT(NULL, false, environment);
    return real.execveat(directory, path, argv, child_environment, flags);
}

PRELOAD_EXPORT int posix_spawn(pid_t *restrict child, const char *restrict path,
                               const posix_spawn_file_actions_t *restrict actions,
                               const posix_spawnattr_t *restrict attributes, char *const argv[restrict],
                               char *const environment[restrict])
{
    char *const *child_environment = CHILD_ENVIRONMENT(path, false, environment);
    return real.posix_spawn(child, path, actions, attributes, argv, child_environment);
}

PRELOAD_EXPORT int posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                                const posix_spawnattr_t *attributes, char *const argv[],
                                char *const environment[])
{
    char *const *child_environment = CHILD_ENVIRONMENT(file, true, environment);
    return real.posix_spawnp(child, file, actions, attributes, argv, child_environment);
}

// system and popen take no environment, so `environ` is replaced while any call to them is in progress.
static struct {
    pthread_mutex_t lock;
    size_t call_count;
    char **original;
    char **replacement; // not freed until the next replacement, because getenv in another thread may read it
    char **initial_entries; // of `replacement`, to detect setenv and unsetenv
    size_t array_size;
} shell_calls = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void begin_shell_call(void)
{
    exec_wrappers_prepare();
    pthread_mutex_lock(&shell_calls.lock);
    if (shell_calls.call_count++ == 0 && preload_state.control) {
        free((void *)shell_calls.replacement);
        size_t size = shell_calls.array_size = get_environment_size(environ);
        char **memory = shell_calls.replacement = memory_zeroed(2, align_up(size, sizeof *memory));
        shell_calls.original = environ;
        environ = (char **)make_child_environment("/bin/sh", false, environ, (void *)memory);
        shell_calls.initial_entries =
            memcpy((char *)memory + align_up(size, sizeof *memory), (void *)memory, size);
    }
    pthread_mutex_unlock(&shell_calls.lock);
}

static void end_shell_call(void)
{
    pthread_mutex_lock(&shell_calls.lock);
    if (--shell_calls.call_count == 0 && shell_calls.replacement) {
        if (environ == shell_calls.replacement &&
            memcmp((void *)environ, (void *)shell_calls.initial_entries, shell_calls.array_size) == 0) {
            environ = shell_calls.original;
        } else if (environ) {
            // Another thread has changed the environment, which may now point into `replacement`.
            shell_calls.replacement = NULL;
            environ = recorder_environment_remove(environ, &preload_state.paths,
                                                  memory_zeroed(1, get_environment_size(environ)));
        }
    }
    pthread_mutex_unlock(&shell_calls.lock);
}

PRELOAD_EXPORT int system(const char *command)
{
    begin_shell_call();
    int status = real.system(command);
    end_shell_call();
    return status;
}

PRELOAD_EXPORT FILE *popen(const char *command, const char *mode)
{
    begin_shell_call();
    FILE *stream = real.popen(command, mode);
    end_shell_call();
    return stream;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

void *exec_wrappers_find(const char *name)
{
#define WRAPPER(function)                                                                                    \
    {                                                                                                        \
#function, (void *)(function)                                                                        \
    }
    static const struct {
        const char *name;
        void *function;
    } wrappers[] = {
        WRAPPER(execve),       WRAPPER(execv),  WRAPPER(execvpe), WRAPPER(execvp),   WRAPPER(execl),
        WRAPPER(execle),       WRAPPER(execlp), WRAPPER(fexecve), WRAPPER(execveat), WRAPPER(posix_spawn),
        WRAPPER(posix_spawnp), WRAPPER(system), WRAPPER(popen),
    };
    // A sanitizer calls dlsym before it is initialized, when its replacement for strcmp is not yet usable.
    for (size_t i = 0; preload_state.control && i < COUNT_OF(wrappers); i++) {
        if (strcmp(name, wrappers[i].name) == 0) {
            return wrappers[i].function;
        }
    }
    return NULL;
}
