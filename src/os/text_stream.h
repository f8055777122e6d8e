// Text files in UTF-8, or in UTF-16 with a byte order mark. os/text_file.h reads them by line.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

#define UTF8_BOM "\xEF\xBB\xBF"

// A seekable stream of the file's text in UTF-8, positioned after any byte order mark. A pipe, or UTF-16 with
// a byte order mark, is first copied to a temporary file. Close it with fclose. A file or pipe of more
// than `max_bytes`, which may be SIZE_MAX, is refused.
FILE *text_stream_open(const char *path, size_t max_bytes, Error *error);

// Sets the error for such a file, and returns false.
bool text_stream_fail_too_large(const char *path, size_t max_bytes, Error *error);
