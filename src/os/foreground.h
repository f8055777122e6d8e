// The foreground process group of the controlling terminal. These functions keep no descriptor, and are safe
// after vfork.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// Returns -1 if this process has no controlling terminal.
pid_t foreground_get_group(void);

// Makes `new_group` the foreground group if `current_group` is. Returns whether it did.
bool foreground_transfer(pid_t current_group, pid_t new_group);
