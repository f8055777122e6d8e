// Text files with a size limit, in the encodings of os/text_stream.h and with any line ending. A path may
// name a pipe. A file of more than `max_bytes`, or one that is not text, is refused.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

// The whole text as UTF-8, with each line ended by '\n'; free it with g_free.
char *text_file_read(const char *path, size_t max_bytes, Error *error);

// `line` is UTF-8 without its ending, and may be modified. Returns false, with the error set, to stop.
typedef bool TextLineVisitor(char *line, void *state, Error *error);

// Visits each line, blank ones too, and holds only one in memory. An error starts with "PATH:LINE: ".
bool text_file_visit_lines(const char *path, size_t max_bytes, TextLineVisitor *visit, void *state,
                           Error *error);

// The same for a UTF-8 stream, such as standard input. It reads no further than the line that it visits.
bool text_file_visit_stream(FILE *stream, const char *name, size_t max_bytes, TextLineVisitor *visit,
                            void *state, Error *error);
