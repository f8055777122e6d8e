// Decides whether a program that is about to start can load the recorder.
#pragma once

#include <stdbool.h>

// If it cannot, reports the cause to `collect`, which marks the deck incomplete. `program` is NULL if
// unknown, and is looked up in PATH if `searches_path`. Sets `is_32_bit` if the program is. Call it only
// while connected. Safe after vfork.
bool exec_check_is_recordable(const char *program, bool searches_path, char *const *environment,
                              bool *is_32_bit);
