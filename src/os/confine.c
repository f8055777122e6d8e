#include "os/confine.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// What the loader, the C and C++ libraries, the runtime's platform layer and the sanitizers use. By name,
// since each architecture has its own set.
static const char harmless_calls[] =
    "brk mmap munmap mremap mprotect madvise mincore msync mlock munlock membarrier get_mempolicy "
    "read readv pread64 write writev lseek close dup dup2 dup3 pipe pipe2 poll ppoll recvfrom "
    "fsync fdatasync stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 "
    "readlink readlinkat getdents64 getcwd "
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack restart_syscall pause "
    "futex rseq set_robust_list sched_yield sched_getaffinity getcpu exit exit_group "
    "clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit "
    "getpid getppid gettid getsid getuid geteuid getgid getegid getrandom uname sysinfo";

static bool keeps(const Confinement *confinement, int descriptor)
{
    for (size_t i = 0; i < confinement->descriptor_count; i++) {
        if (confinement->descriptors[i] == descriptor) {
            return true;
        }
    }
    return descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO;
}

static void close_others(const Confinement *confinement)
{
    int highest = STDERR_FILENO;
    for (size_t i = 0; i < confinement->descriptor_count; i++) {
        highest = MAX(highest, confinement->descriptors[i]);
    }
    for (int descriptor = 0; descriptor < highest; descriptor++) {
        if (!keeps(confinement, descriptor)) {
            close(descriptor);
        }
    }
    closefrom(highest + 1);
}

static bool allow_path(int ruleset, const char *path, Error *error)
{
    int descriptor = open(path, O_PATH | O_CLOEXEC);
    descriptor = descriptor >= 0 ? descriptor : open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    struct landlock_path_beneath_attr rule = {
        LANDLOCK_ACCESS_FS_WRITE_FILE |
            (descriptor >= 0 && g_file_test(path, G_FILE_TEST_IS_DIR) ? LANDLOCK_ACCESS_FS_MAKE_REG : 0),
        descriptor};
    // EBADFD is for pipes and the like, as behind /dev/stdout, which Landlock leaves alone.
    bool allowed = (descriptor >= 0 &&
                    (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0 ||
                     errno == EBADFD)) ||
                   FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
    close(descriptor);
    return allowed;
}

// A seccomp filter cannot see paths, so this part is Landlock's.
static bool limit_writing_to(const char *const *paths, Error *error)
{
    struct landlock_ruleset_attr handled = {LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0) {
        return FAIL(error,
                    "letting a JIT write only %s takes Landlock (Linux 5.13), which is not available: %s; "
                    "leave that option out, and the JIT prints to standard output",
                    *paths, g_strerror(errno));
    }
    bool limited = true;
    for (; limited && *paths; paths++) {
        limited = allow_path(ruleset, *paths, error);
    }
    limited = limited && ((prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                           syscall(SYS_landlock_restrict_self, ruleset, 0) == 0) ||
                          FAIL(error, "cannot confine a worker with Landlock: %s", g_strerror(errno)));
    close(ruleset);
    return limited;
}

// Each returns 0 or a negative errno, as libseccomp does.

static int allow_harmless_calls(scmp_filter_ctx filter)
{
    g_auto(GStrv) names = g_strsplit(harmless_calls, " ", -1);
    int result = 0;
    for (char **name = names; result == 0 && *name; name++) {
        result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(*name), 0);
    }
    return result;
}

static int allow_harmless_arguments(scmp_filter_ctx filter)
{
    scmp_datum_t self = (scmp_datum_t)getpid();
    const struct {
        int call;
        struct scmp_arg_cmp condition;
    } rules[] = {
        {SCMP_SYS(clone), {0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD}},
        {SCMP_SYS(kill), {0, SCMP_CMP_EQ, self}},
        {SCMP_SYS(tgkill), {0, SCMP_CMP_EQ, self}},
        {SCMP_SYS(prlimit64), {0, SCMP_CMP_EQ, 0}},
        {SCMP_SYS(sendto), {4, SCMP_CMP_EQ, 0}}, // with no address
        {SCMP_SYS(ftruncate), {0, SCMP_CMP_GT, STDERR_FILENO}},
        {SCMP_SYS(ioctl), {1, SCMP_CMP_EQ, TCGETS}},
        {SCMP_SYS(fcntl), {1, SCMP_CMP_LE, F_SETFL}}, // duplicating, and flags
    };
    // The filter cannot see clone3's flags, and glibc uses clone where the kernel has none.
    int result = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    for (size_t i = 0; result == 0 && i < COUNT_OF(rules); i++) {
        result = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, rules[i].call, 1, &rules[i].condition);
    }
    return result;
}

static int allow_opening(scmp_filter_ctx filter, scmp_datum_t mask, scmp_datum_t flags)
{
    int result =
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(open), 1, SCMP_A1(SCMP_CMP_MASKED_EQ, mask, flags));
    return result ? result
                  : seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(openat), 1,
                                     SCMP_A2(SCMP_CMP_MASKED_EQ, mask, flags));
}

static bool filter_calls(bool opens_for_writing, Error *error)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int result = filter ? seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1) : -ENOMEM;
    // Older kernels would otherwise turn on a Spectre mitigation, which slows the JIT.
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
    result = result ? result : allow_harmless_calls(filter);
    result = result ? result : allow_harmless_arguments(filter);
    result = result ? result : allow_opening(filter, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY);
    if (opens_for_writing) {
        result = result ? result : allow_opening(filter, O_ACCMODE, O_WRONLY);
        result = result ? result : allow_opening(filter, O_ACCMODE, O_RDWR);
    }
    result = result ? result : seccomp_load(filter);
    seccomp_release(filter);
    return result == 0 ||
           FAIL_WITH(error, STATUS_NO_JIT, "cannot confine a worker with seccomp: %s", g_strerror(-result));
}

bool confine_process(const Confinement *confinement, Error *error)
{
    bool writes = *confinement->writable_paths != NULL;
    close_others(confinement);
    return (!writes || limit_writing_to(confinement->writable_paths, error)) && filter_calls(writes, error);
}
