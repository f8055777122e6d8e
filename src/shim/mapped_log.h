// An append-only file that is written through a shared mapping. It keeps no descriptor, so the application
// can neither see one nor close and reuse it. An appended record is in the page cache, and survives `kill
// -9`.
#pragma once

#include "base/buffer.h"

#include <pthread.h>
#include <sys/types.h>

typedef struct {
    pthread_mutex_t lock;
    const char *path;
    dev_t device;
    ino_t inode;
    uint8_t *window; // maps the end of the file; NULL after mapped_log_close
    size_t window_offset;
    size_t window_size;
    size_t used_size; // the offset of the next record
    size_t file_size;
    size_t prefaulted_end; // an offset; the pages before it can be written until `prefault_expiry_time`
    uint64_t prefault_expiry_time;
} MappedLog;

// The functions that return int return 0 or an errno value. All but mapped_log_create are thread-safe.

// `path` must stay valid, and must name the file for as long as it grows. The length of `magic` is a multiple
// of 8.
int mapped_log_create(MappedLog *log, const char *path, mode_t mode, const char *magic);

// `record` starts with a SpoolRecord, whose `size` and `type` are stored last. Until then a reader sees zeros
// there.
int mapped_log_append(MappedLog *log, Bytes record);

// Removes the unused end of the file. Records may still be appended.
void mapped_log_trim(MappedLog *log);

// Later records are discarded.
void mapped_log_close(MappedLog *log);
