// How code below the command line says what went wrong.
#pragma once

#include <stdbool.h>

// Exit statuses, the same as upstream's.
typedef enum {
    STATUS_CLEAN = 0,
    STATUS_FAILED = 1,
    STATUS_DIFFERENCES = 2,
    STATUS_MISSES = 3,
    STATUS_NO_JIT = 254,
    STATUS_BAD_INPUT = 255,
} Status;

typedef struct {
    Status status;
    char message[2048]; // one line that names the cause
} Error;

void error_set(Error *error, Status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

// Puts "PREFIX: " before the message.
void error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool error_is_failure(void)
{
    return false;
}

// Both are false, for `return FAIL(error, ...)`. They are macros so that static analysis sees that.
#define FAIL_WITH(error, status, ...) (error_set(error, status, __VA_ARGS__), error_is_failure())
#define FAIL(error, ...) FAIL_WITH(error, STATUS_BAD_INPUT, __VA_ARGS__)
