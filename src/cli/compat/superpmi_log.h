// The messages of superpmi and mcs, with the prefixes and on the streams where scripts look for them.
#pragma once

#include "base/error.h"

// Each is its letter for -verbosity.
typedef enum {
    LOG_ERROR = 'e',
    LOG_WARNING = 'w',
    LOG_MISSING = 'm',
    LOG_ISSUE = 'i',
    LOG_INFO = 'n',
    LOG_VERBOSE = 'v',
} LogKind;

bool log_set_verbosity(const char *letters, Error *error);

// The messages that are shown go to the file too. `path` is one of the command's `arguments`, and must not be
// the file of another.
bool log_set_file(const char *path, char *const *arguments, Error *error);

// One line.
void log_line(LogKind kind, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Returns the exit status.
int log_error(const Error *error);
