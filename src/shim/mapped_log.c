#include "shim/mapped_log.h"

#include "deck/spool.h"
#include "os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    GROWTH_STEP = 1 << 18,
    // Writeback protects a page again, and on a copy-on-write file system the next store needs a new block.
    PREFAULT_LIFETIME_NS = 100 * 1000 * 1000,
    PREFAULT_STEP = 1 << 17,
    // Recording stops before the disk is full, so that the application can still write and the deck still
    // fits.
    MIN_FREE_BYTES = 1 << 21,
    SPOOL_BYTES_PER_DECK_BYTE = 8,
};

static size_t get_minimum(size_t one, size_t other)
{
    return one < other ? one : other;
}

static size_t round_down_to_page(size_t offset)
{
    return offset & ~((size_t)getpagesize() - 1);
}

static bool is_log_file(const MappedLog *log, const struct stat *file)
{
    return file->st_dev == log->device && file->st_ino == log->inode;
}

// Fails if `path` no longer names the mapped file.
static int set_file_size(MappedLog *log, size_t size)
{
    struct stat file;
    if (stat(log->path, &file) != 0) {
        return errno;
    }
    if (!is_log_file(log, &file)) {
        return ESTALE;
    }
    if (TEMP_FAILURE_RETRY(truncate(log->path, (off_t)size)) != 0) {
        return errno;
    }
    log->file_size = size;
    log->prefaulted_end = get_minimum(log->prefaulted_end, size);
    return 0;
}

// Makes the file at least `min_size` bytes long. The new part is a hole.
static int extend_file(MappedLog *log, size_t min_size)
{
    size_t size = align_up(min_size, GROWTH_STEP);
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        size = limit.rlim_cur; // a larger size would raise SIGXFSZ, which ends the process
    }
    if (size < min_size) {
        return EFBIG;
    }
    struct statfs disk;
    size_t required_bytes = MIN_FREE_BYTES + (size - log->used_size) + size / SPOOL_BYTES_PER_DECK_BYTE;
    if (statfs(log->path, &disk) == 0 && disk.f_blocks > 0 &&
        disk.f_bavail * (size_t)disk.f_bsize < required_bytes) {
        return ENOSPC;
    }
    return set_file_size(log, size);
}

// Makes the window reach from the last used page to the end of the file. mremap needs no descriptor.
static int move_window(MappedLog *log)
{
    size_t finished_size = round_down_to_page(log->used_size - 1) - log->window_offset;
    if (finished_size > 0) {
        munmap(log->window, finished_size);
        log->window += finished_size;
        log->window_offset += finished_size;
        log->window_size -= finished_size;
    }
    size_t size = log->file_size - log->window_offset;
    void *window = mremap(log->window, log->window_size, size, MREMAP_MAYMOVE);
    if (window == MAP_FAILED) {
        return errno;
    }
    log->window = window;
    log->window_size = size;
    return 0;
}

// On a full disk, a store to a hole raises SIGBUS. A write fault that the kernel takes returns an error
// instead.
static bool prefault_pages(uint8_t *start, size_t size)
{
    if (madvise(start, size, MADV_POPULATE_WRITE) == 0) {
        return true;
    }
    // Linux before 5.14 lacks that advice. This futex operation makes the kernel OR a word with 0.
    for (uint8_t *page = start; page < start + size; page += getpagesize()) {
        if (syscall(SYS_futex, page, FUTEX_WAKE_OP, 0, NULL, page,
                    FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) < 0) {
            return false;
        }
    }
    return true;
}

// Makes the `size` bytes after the used part writable.
static int reserve_bytes(MappedLog *log, size_t size)
{
    size_t end = log->used_size + size;
    int cause = end > log->file_size ? extend_file(log, end) : 0;
    if (cause == 0 && end > log->window_offset + log->window_size) {
        cause = move_window(log);
    }
    uint64_t now = clock_nanoseconds();
    if (cause != 0 || (end <= log->prefaulted_end && now < log->prefault_expiry_time)) {
        return cause;
    }
    size_t start = round_down_to_page(log->used_size);
    size_t mapped_end = get_minimum(log->file_size, log->window_offset + log->window_size);
    size_t prefaulted_end = get_minimum(align_up(end, PREFAULT_STEP), mapped_end);
    if (!prefault_pages(log->window + (start - log->window_offset), prefaulted_end - start)) {
        return ENOSPC;
    }
    log->prefaulted_end = prefaulted_end;
    log->prefault_expiry_time = now + PREFAULT_LIFETIME_NS;
    return 0;
}

// Stores the identity of the file that `path` names, and returns whether `descriptor` refers to that file.
static bool identify_file(MappedLog *log, int descriptor)
{
    struct stat file;
    if (stat(log->path, &file) != 0) {
        return false;
    }
    log->device = file.st_dev;
    log->inode = file.st_ino;
    return fstat(descriptor, &file) == 0 && is_log_file(log, &file);
}

// Another thread may close the descriptor and reuse its number at any time. If it still refers to our file
// after mmap, then that is the file that was mapped.
static int map_first_page(MappedLog *log, int open_flags)
{
    int descriptor = open(log->path, O_RDWR | O_CLOEXEC | open_flags, 0600);
    if (descriptor < 0) {
        return errno;
    }
    log->window_size = (size_t)getpagesize();
    void *window = mmap(NULL, log->window_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    int cause = window == MAP_FAILED ? errno : 0;
    if (identify_file(log, descriptor)) {
        close(descriptor);
        log->window = cause == 0 ? window : NULL;
        return cause;
    }
    if (cause == 0) {
        munmap(window, log->window_size);
    }
    return EBADF;
}

int mapped_log_create(MappedLog *log, const char *path, mode_t mode, const char *magic)
{
    *log = (MappedLog){.lock = PTHREAD_MUTEX_INITIALIZER, .path = path};
    int cause = map_first_page(log, O_CREAT | O_EXCL);
    if (cause == EBADF) {
        cause = map_first_page(log, 0);
    }
    size_t magic_size = strlen(magic);
    if (cause == 0) {
        chmod(path, mode);
        cause = reserve_bytes(log, magic_size);
    }
    if (log->window && cause == 0) {
        memcpy(log->window, magic,
               magic_size); // NOLINT(bugprone-not-null-terminated-result): as the format has it
        log->used_size = magic_size;
    }
    return cause;
}

static void store_record(uint8_t *destination, Bytes record)
{
    enum {
        COMMIT_OFFSET = offsetof(SpoolRecord, size)
    };
    memcpy(destination, record.data, COMMIT_OFFSET);
    memcpy(destination + sizeof(SpoolRecord), record.data + sizeof(SpoolRecord),
           record.size - sizeof(SpoolRecord));
    uint64_t size_and_type;
    memcpy(&size_and_type, record.data + COMMIT_OFFSET, sizeof size_and_type);
    __atomic_store_n((uint64_t *)(destination + COMMIT_OFFSET), size_and_type, __ATOMIC_RELEASE);
}

int mapped_log_append(MappedLog *log, Bytes record)
{
    pthread_mutex_lock(&log->lock);
    int cause = log->window ? reserve_bytes(log, record.size) : 0;
    if (log->window && cause == 0) {
        store_record(log->window + (log->used_size - log->window_offset), record);
        log->used_size += record.size;
    }
    pthread_mutex_unlock(&log->lock);
    return cause;
}

void mapped_log_trim(MappedLog *log)
{
    pthread_mutex_lock(&log->lock);
    if (log->window) {
        set_file_size(log, log->used_size);
    }
    pthread_mutex_unlock(&log->lock);
}

void mapped_log_close(MappedLog *log)
{
    pthread_mutex_lock(&log->lock);
    if (log->window) {
        munmap(log->window, log->window_size);
        log->window = NULL;
    }
    pthread_mutex_unlock(&log->lock);
}
