// The flags of superpmi and mcs: one dash, any case, and shortened at will.
#pragma once

#include "base/error.h"

#include <stddef.h>

// A table ends with a zeroed row. A shortened flag means the first row that it fits, so the order is
// upstream's.
typedef struct {
    const char *name;
    const char *arguments; // as help shows them; NULL for none
    const char *help;
    bool takes_value; // the next word, whatever it is
} Flag;

// Reads the flag at **words, and its value, and steps past them. *index is its row. "-?" is "-help".
bool flags_read(const Flag *flags, char ***words, size_t *index, char **value, Error *error);

void flags_print_help(const char *introduction, const Flag *flags);

// A whole number from 1 to `most`.
bool flags_to_count(const char *flag, const char *text, unsigned most, unsigned *count, Error *error);
