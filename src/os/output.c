#include "os/output.h"

#include "os/output_target.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

struct Output {
    char *path;
    char *temporary; // NULL where the target is written directly, or the file has no name yet
    bool is_nameless;
    FILE *stream;
    pid_t owner; // a forked worker must not remove its parent's files
    Output *volatile next;
};

static Output *volatile open_outputs;

static void remove_outputs_and_die(int signal_number)
{
    for (const Output *output = open_outputs; output; output = output->next) {
        if (output->temporary && output->owner == getpid()) {
            unlink(output->temporary);
        }
    }
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void clean_up_on_signals(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
        struct sigaction current;
        if (sigaction(fatal[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL) {
            sigaction(fatal[i], &(struct sigaction){.sa_handler = remove_outputs_and_die}, NULL);
        }
    }
}

static void output_free(Output *output)
{
    Output *volatile *link = &open_outputs;
    while (*link && *link != output) {
        link = &(*link)->next;
    }
    if (*link) {
        *link = output->next;
    }
    g_free(output->path);
    g_free(output->temporary);
    g_free(output);
}

// A file without a name vanishes even under SIGKILL. Not every file system has those: NFS does not.
static int open_beside(Output *output, mode_t mode)
{
    g_autofree char *folder = g_path_get_dirname(output->path);
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    output->is_nameless = descriptor >= 0;
    clean_up_on_signals();
    if (output->is_nameless) {
        return descriptor;
    }
    output->temporary = g_strconcat(output->path, ".partial-XXXXXX", NULL);
    return g_mkstemp_full(output->temporary, O_RDWR | O_CLOEXEC, (int)mode);
}

// Linking cannot replace a file, so it takes a rename as well.
static bool give_temporary_name(Output *output)
{
    g_autofree char *source = g_strdup_printf("/proc/self/fd/%d", fileno(output->stream));
    output->temporary = g_strdup_printf("%s.partial-%08x", output->path, g_random_int());
    return linkat(AT_FDCWD, source, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
}

// Narrows the permissions of the new file to those of the file that it will replace.
static void restrict_permissions(int descriptor, const OutputTarget *replaced)
{
    static const char acl_name[] = "system.posix_acl_access";
    struct stat created;
    if (fstat(descriptor, &created) != 0) {
        return;
    }
    // The group bits apply to the file's group and to the entries of its ACL, so those must carry over.
    char acl[1 << 12];
    ssize_t acl_size = getxattr(replaced->path, acl_name, acl, sizeof acl);
    bool has_same_acl = acl_size < 0 && (errno == ENODATA || errno == ENOTSUP);
    fremovexattr(descriptor, acl_name);
    if (acl_size > 0) {
        has_same_acl = fsetxattr(descriptor, acl_name, acl, (size_t)acl_size, 0) == 0;
    }
    gid_t group = replaced->status.st_gid;
    bool has_same_group = created.st_gid == group || fchown(descriptor, (uid_t)-1, group) == 0;
    mode_t allowed = has_same_acl && has_same_group ? ACCESSPERMS : S_IRWXU;
    fchmod(descriptor, created.st_mode & replaced->status.st_mode & allowed);
}

static bool fail_to_write(const char *path, Error *error)
{
    return FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
}

Output *output_open(const char *path, mode_t mode, Error *error)
{
    Output *output = g_new0(Output, 1);
    g_auto(OutputTarget) target = {0};
    int descriptor = -1;
    if (output_target_resolve(&target, path)) {
        output->path = g_strdup(target.is_stream ? path : target.path);
        descriptor = target.is_stream ? output_target_open_stream(&target) : open_beside(output, mode);
    }
    if (descriptor >= 0 && target.exists && !target.is_stream) {
        restrict_permissions(descriptor, &target);
    }
    output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!output->stream) {
        fail_to_write(path, error);
        output_free(output);
        return NULL;
    }
    output->owner = getpid();
    output->next = open_outputs;
    open_outputs = output;
    return output;
}

FILE *output_stream(Output *output)
{
    return output->stream;
}

bool output_commit(Output *output, Error *error)
{
    bool written = fflush(output->stream) == 0 && !ferror(output->stream);
    if (written && (output->temporary || output->is_nameless)) {
        written = fsync(fileno(output->stream)) == 0 &&
                  (!output->is_nameless || give_temporary_name(output)) &&
                  rename(output->temporary, output->path) == 0;
    }
    if (!written) {
        fail_to_write(output->path, error);
        output_discard(output);
        return false;
    }
    fclose(output->stream);
    output_free(output);
    return true;
}

void output_discard(Output *output)
{
    if (!output) {
        return;
    }
    fclose(output->stream);
    if (output->temporary) {
        unlink(output->temporary);
    }
    output_free(output);
}

bool output_write_file(const char *path, const void *bytes, size_t size, mode_t mode, Error *error)
{
    Output *output = output_open(path, mode, error);
    if (!output) {
        return false;
    }
    if (size > 0) {
        fwrite(bytes, 1, size, output->stream);
    }
    return output_commit(output, error);
}

bool output_would_replace(const char *path, const char *input)
{
    struct stat target;
    struct stat source;
    return stat(path, &target) == 0 && stat(input, &source) == 0 && target.st_dev == source.st_dev &&
           target.st_ino == source.st_ino;
}

bool output_is_stream(const char *path)
{
    g_auto(OutputTarget) target = {0};
    return output_target_resolve(&target, path) && target.is_stream;
}

// Every binary format that jitdeck reads, assemblies and libraries too, has a zero byte in its header.
static bool is_text_file(const char *path)
{
    char start[64] = "";
    FILE *file = fopen(path, "rbe");
    size_t size = file ? fread(start, 1, sizeof start, file) : 0;
    g_clear_pointer(&file, fclose);
    return !memchr(start, 0, size) || g_str_has_prefix(start, "\xFF\xFE");
}

const OutputFormat output_text_format = {.name = "text", .matches_file = is_text_file};

bool output_check_format(const OutputFormat *format, const char *path, Error *error)
{
    g_auto(OutputTarget) target = {0};
    if (!output_target_resolve(&target, path)) {
        // Any other failure is reported when the file is created.
        return errno != EBADF || fail_to_write(path, error);
    }
    bool has_content = target.exists && S_ISREG(target.status.st_mode) && target.status.st_size > 0;
    if (has_content && !target.is_stream && !format->matches_file(target.path)) {
        return FAIL(error,
                    "cannot write %s: it would replace a file that is not %s; remove it, or choose "
                    "another name",
                    path, format->name);
    }
    if (has_content && target.is_stream && format->is_binary) {
        return FAIL(error,
                    "cannot write %s: it refers to a file that is not empty, and %s cannot be appended", path,
                    format->name);
    }
    if (format->is_binary) {
        output_target_reserve_stdout(&target);
    }
    return true;
}

FILE *output_open_log(const char *path, Error *error)
{
    g_auto(OutputTarget) target = {0};
    if (!output_check_format(&output_text_format, path, error)) {
        return NULL;
    }
    FILE *stream = NULL;
    if (output_target_resolve(&target, path)) {
        int descriptor = target.is_stream ? output_target_open_stream(&target)
                                          : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    }
    if (!stream) {
        fail_to_write(path, error);
    }
    return stream;
}

static char *resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved ? resolved : g_canonicalize_filename(path, NULL);
}

bool output_check_paths(const OutputFormat *format, char *const *inputs, const char *const *outputs,
                        size_t output_count, Error *error)
{
    g_autoptr(GHashTable) input_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) replaced_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; inputs && *inputs; inputs++) {
        if (g_file_test(*inputs, G_FILE_TEST_IS_REGULAR)) {
            g_hash_table_add(input_paths, resolve(*inputs));
        }
    }
    for (size_t i = 0; i < output_count; i++) {
        const char *path = outputs[i];
        if (!path) {
            continue;
        }
        g_auto(OutputTarget) target = {0};
        if (!output_target_resolve(&target, path)) {
            return fail_to_write(path, error);
        }
        // A stream is not tried: opening and closing a FIFO would end its reader.
        bool is_replaced = !target.is_stream || S_ISDIR(target.status.st_mode);
        g_autofree char *resolved = resolve(path);
        if (g_hash_table_contains(input_paths, resolved) ||
            (is_replaced && !g_hash_table_add(replaced_paths, g_strdup(resolved)))) {
            return FAIL(error, "cannot write %s: it is an input or another output", path);
        }
        if (!output_check_format(format, path, error)) {
            return false;
        }
        Output *trial = is_replaced ? output_open(path, 0666, error) : NULL;
        if (is_replaced && !trial) {
            return false;
        }
        output_discard(trial);
    }
    return true;
}
