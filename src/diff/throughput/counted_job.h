// What a process under Valgrind is to compile, and the compiling of it.
#pragma once

#include "replay/performer.h"

// The verb that calls counted_job_run.
#define COUNTED_JOB_VERB "tpdiff-count"

// The process calls this function of the C library, which no JIT needs, before its first counted compile and
// after each one.
#define COUNTED_JOB_MARK "getppid"

// `descriptions` are those of added interface versions, NULL-terminated.
void counted_job_write(Buffer *job, const Configuration *configuration, char *const *descriptions,
                       const uint32_t *numbers, size_t count);

// It is an error for a context not to compile.
bool counted_job_run(const char *job_path, const char *deck_path, Error *error);
