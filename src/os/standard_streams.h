// Standard streams that the parent process closed, or that lose their reader.
#pragma once

#include "base/error.h"

// Occupies each closed standard descriptor, so that no file that is opened later gets its number. Using the
// descriptor still fails with EBADF, and it is closed again in an executed program.
void standard_streams_reserve_closed(void);

// Fails if standard output is closed. Otherwise the first write to a pipe with no reader ends the process,
// even if the parent ignores or blocks SIGPIPE.
bool standard_streams_require_output(Error *error);
