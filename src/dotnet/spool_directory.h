// The directory that holds the spools of one `collect`, from its creation to its removal.
#pragma once

#include "base/buffer.h"
#include "deck/control.h"

#include <sys/types.h>

typedef struct {
    char *path;
    char *parent;        // the temporary directory that holds only `path`; NULL if `path` is beside the deck
    char *name_template; // DECK.spool-XXXXXX, absolute
    pid_t monitor;       // see spool_directory_start_monitor; 0 if there is none
} SpoolDirectory;

// Creates it as DECK.spool-XXXXXX or, if `is_hidden`, in a temporary directory, where the application neither
// lists nor deletes it with its own output. Returns false with errno set.
bool spool_directory_create(SpoolDirectory *directory, const char *deck_path, bool is_hidden);

// Writes ORDERS_FILE and CONTROL_FILE, and maps the latter. Returns NULL with errno set.
Control *spool_directory_create_control(const SpoolDirectory *directory, Bytes orders);

// Starts a process that moves a hidden directory to DECK.spool-XXXXXX if this process is killed.
void spool_directory_start_monitor(SpoolDirectory *directory);

// Frees `directory`, which may be zeroed, and deletes it from the disk unless `keeps_files`.
void spool_directory_close(SpoolDirectory *directory, bool keeps_files);
