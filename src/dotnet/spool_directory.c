#include "dotnet/spool_directory.h"

#include "os/folder.h"
#include "os/output.h"
#include "os/process_title.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#define PARENT_PREFIX "jitdeck-"

// A descendant of root may change its user. Then everyone may create files in the directory, but nobody may
// list it or its parent, and only the descendants know its random name.
static bool is_shared(const SpoolDirectory *directory)
{
    return directory->parent && geteuid() == 0;
}

static bool is_within(const char *path, const char *directory)
{
    g_autofree char *real_path = realpath(path, NULL);
    g_autofree char *real_directory = realpath(directory, NULL);
    if (!real_path || !real_directory || !g_str_has_prefix(real_path, real_directory)) {
        return false;
    }
    char following = real_path[strlen(real_directory)];
    return following == 0 || following == '/';
}

static bool has_ample_space(const char *directory)
{
    enum {
        MIN_FREE_BYTES = 256 << 20
    };
    struct statvfs disk;
    return statvfs(directory, &disk) == 0 && disk.f_bavail * disk.f_frsize >= MIN_FREE_BYTES;
}

// publish_directory leaves a link for the processes that still run. It is useless once its target is deleted.
static void remove_if_stale(const char *parent)
{
    struct stat file;
    if (lstat(parent, &file) != 0 || !S_ISDIR(file.st_mode) || file.st_uid != geteuid()) {
        return;
    }
    g_auto(GStrv) names = folder_names(parent);
    if (g_strv_length(names) != 1) {
        return;
    }
    g_autofree char *link = g_build_filename(parent, names[0], NULL);
    g_autofree char *target = g_file_read_link(link, NULL);
    g_autofree char *expected_suffix = g_strconcat(SPOOL_SUFFIX, strrchr(parent, '-'), NULL);
    if (target && g_str_has_suffix(target, expected_suffix) && stat(link, &file) != 0 && errno == ENOENT &&
        unlink(link) == 0) {
        rmdir(parent);
    }
}

static void remove_stale_parents(const char *temp_directory)
{
    g_auto(GStrv) names = folder_names(temp_directory);
    for (char **name = names; *name; name++) {
        if (g_str_has_prefix(*name, PARENT_PREFIX)) {
            g_autofree char *parent = g_build_filename(temp_directory, *name, NULL);
            remove_if_stale(parent);
        }
    }
}

static bool create_hidden(SpoolDirectory *directory, const char *temp_directory)
{
    remove_stale_parents(temp_directory);
    g_autofree char *parent_template = g_build_filename(temp_directory, PARENT_PREFIX "XXXXXX", NULL);
    g_autofree char *parent = g_canonicalize_filename(parent_template, NULL);
    uint64_t secret[2];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret || !g_mkdtemp(parent)) {
        return false;
    }
    g_autofree char *path = g_strdup_printf("%s/%016" PRIx64 "%016" PRIx64, parent, secret[0], secret[1]);
    if (mkdir(path, 0700) != 0) {
        folder_remove(parent);
        return false;
    }
    directory->parent = g_steal_pointer(&parent);
    directory->path = g_steal_pointer(&path);
    if (is_shared(directory)) {
        chmod(directory->parent, 0711);
        chmod(directory->path, S_ISVTX | 0733);
    }
    return true;
}

bool spool_directory_create(SpoolDirectory *directory, const char *deck_path, bool is_hidden)
{
    if (g_file_test(deck_path, G_FILE_TEST_IS_DIR)) {
        errno = EISDIR;
        return false;
    }
    bool is_stream = output_is_stream(deck_path);
    g_autofree char *stem =
        is_stream ? g_build_filename(g_get_tmp_dir(), "jitdeck", NULL) : g_strdup(deck_path);
    g_autofree char *current = g_get_current_dir();
    g_autofree char *absolute_stem = g_build_filename(g_path_is_absolute(stem) ? "/" : current, stem, NULL);
    directory->name_template = g_strconcat(absolute_stem, SPOOL_SUFFIX "-XXXXXX", NULL);

    // This also shows, before the command runs, that the deck's directory is writable.
    g_autofree char *path = g_strdup(directory->name_template);
    if (!g_mkdtemp(path)) {
        return false;
    }
    g_autofree char *deck_directory = g_path_get_dirname(path);
    // /var/tmp is on a disk where /tmp is often in memory.
    const char *candidates[] = {g_getenv("TMPDIR"), "/var/tmp", "/tmp", "/dev/shm"};
    for (size_t i = 0; is_hidden && i < G_N_ELEMENTS(candidates); i++) {
        const char *candidate = candidates[i];
        bool is_usable = i == 0 ? candidate && *candidate : has_ample_space(candidate);
        if (is_usable && !is_within(candidate, deck_directory) && create_hidden(directory, candidate)) {
            rmdir(path);
            return true;
        }
    }
    directory->path = g_steal_pointer(&path);
    return true;
}

static bool write_file(const SpoolDirectory *directory, const char *name, Bytes content, mode_t shared_mode)
{
    g_autofree char *path = g_build_filename(directory->path, name, NULL);
    return g_file_set_contents_full(path, (const char *)content.data, (gssize)content.size,
                                    G_FILE_SET_CONTENTS_NONE, 0600, NULL) &&
           (!is_shared(directory) || chmod(path, shared_mode) == 0);
}

Control *spool_directory_create_control(const SpoolDirectory *directory, Bytes orders)
{
    g_autofree uint8_t *zeros = g_malloc0(sizeof(Control));
    if (!write_file(directory, ORDERS_FILE, orders, 0644) ||
        !write_file(directory, CONTROL_FILE, (Bytes){.data = zeros, .size = sizeof(Control)}, 0666)) {
        return NULL;
    }
    return control_map_file(directory->path, CONTROL_FILE, sizeof(Control), true);
}

// The processes keep using the old path, so a link to the new one replaces it atomically. Where the two are
// on different file systems, the directory stays and DECK.spool-XXXXXX is the link.
static void publish_directory(const SpoolDirectory *directory)
{
    char *path = directory->name_template;
    size_t suffix_length = strlen("XXXXXX");
    memcpy(strchr(path, 0) - suffix_length, strchr(directory->parent, 0) - suffix_length, suffix_length);
    if (symlink(path, path) != 0) {
        return;
    }
    chmod(directory->path, 0700);
    if (renameat2(AT_FDCWD, directory->path, AT_FDCWD, path, RENAME_EXCHANGE) != 0 && unlink(path) == 0) {
        _exit(symlink(directory->path, path) != 0);
    }
}

void spool_directory_start_monitor(SpoolDirectory *directory)
{
    pid_t owner = getpid();
    pid_t child = directory->parent ? fork() : -1;
    if (child == 0) {
        sigset_t all_signals;
        sigfillset(&all_signals);
        sigprocmask(SIG_BLOCK, &all_signals, NULL);
        setsid();
        closefrom(0);
        process_title_set("spool-monitor");
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        while (getppid() == owner) {
            sigwaitinfo(&all_signals, NULL);
        }
        publish_directory(directory);
        _exit(0);
    }
    directory->monitor = MAX(child, 0);
}

void spool_directory_close(SpoolDirectory *directory, bool keeps_files)
{
    if (directory->monitor != 0 && waitpid(directory->monitor, NULL, WNOHANG) == 0) {
        kill(directory->monitor, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(directory->monitor, NULL, 0));
    }
    if (directory->path && !keeps_files) {
        folder_remove(directory->parent ? directory->parent : directory->path);
    }
    g_free(directory->path);
    g_free(directory->parent);
    g_free(directory->name_template);
    *directory = (SpoolDirectory){0};
}
