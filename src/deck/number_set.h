// A set of context numbers, as typed ("1-5,9") or as listed in an .mcl file.
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdint.h>

typedef struct NumberSet NumberSet;

NumberSet *number_set_new(void);
void number_set_free(NumberSet *set); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NumberSet, number_set_free)

// Numbers start at 1. Adding in increasing order takes constant time.
void number_set_add(NumberSet *set, uint32_t number);

// What a user gave: numbers and ranges, or else the path of an .mcl file. Both may be in any order and may
// overlap. A file may be empty.
NumberSet *number_set_parse(const char *argument, Error *error);

bool number_set_contains(const NumberSet *set, uint32_t number);
uint32_t number_set_count(const NumberSet *set);

// The smallest member above `after`, or 0 where there is none:
//   for (uint32_t n = 0; (n = number_set_next(set, n));)
uint32_t number_set_next(const NumberSet *set, uint32_t after);

// One increasing number a line.
bool number_set_write_mcl(const NumberSet *set, const char *path, Error *error);
