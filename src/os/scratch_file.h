// Files without a name, which are gone once closed. Only their owner can read them.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

// In $TMPDIR, for what may be large.
FILE *scratch_file_on_disk(Error *error);
FILE *scratch_file_in_memory(Error *error);

// Adds a part of another file to the end of one that is not written through its stream.
bool scratch_file_append(FILE *file, int source, uint64_t offset, uint64_t size, Error *error);
