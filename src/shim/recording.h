// The process's link to `collect`: its orders, and the spool that it writes.
#pragma once

#include "deck/control.h"
#include "deck/spool.h"

// False if `collect` has ended, or its orders cannot be read. Both arguments must stay valid.
bool recording_connect(const char *spool_directory, Control *control);

// In place of that: the spool will be `path`, and problems go to standard error.
void recording_stand_alone(const char *path, const char *only_pattern);

// Steps through the orders; *key starts as NULL.
bool recording_next_order(const char **key, const char **value);

// The value of the first order with that key, or NULL.
const char *recording_order(const char *wanted);

void recording_report(ProblemKind kind, const char *format, ...) __attribute__((format(printf, 2, 3)));

// `place` counts the variants in the orders.
void recording_use_variant(unsigned place);

// Creates the spool.
void recording_start(const Session *session);

// False before the start, once `collect` has ended, and after a failure.
bool recording_is_on(void);

// Safe from any thread.
void recording_append(Bytes record);

// At exit.
void recording_end(void);
