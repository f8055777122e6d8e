// Reads a spool, as far as it went when it was opened. A last record that is cut off is ignored.
#pragma once

#include "deck/spool.h"

#include <glib.h>

typedef struct SpoolReader SpoolReader;

// Whether it starts as one.
bool file_is_spool(int descriptor);

// Fails if the file is a spool of a later version.
bool spool_check_version(int descriptor, Error *error);

// The descriptor stays the caller's.
SpoolReader *spool_reader_open(int descriptor, Error *error);
void spool_reader_free(SpoolReader *reader); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpoolReader, spool_reader_free)

// NULL where the process did not get as far as writing it.
const Session *spool_reader_session(const SpoolReader *reader);

// The pattern that methods must match to be kept, or "".
const char *spool_reader_pattern(const SpoolReader *reader);

// *context holds until the next call, and is NULL at the end. Its head has no id, name, assembly or IL size.
bool spool_reader_next(SpoolReader *reader, Context **context, Error *error);

// Whether that context was too large to record, and so has only its head and its method's name.
bool spool_reader_is_oversized(const SpoolReader *reader);
