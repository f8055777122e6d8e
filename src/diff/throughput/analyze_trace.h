// Two traces of the instructions that each function of a JIT ran, compared.
#pragma once

#include "base/error.h"

#include <glib.h>
#include <stdint.h>

typedef struct {
    char *name;
    int64_t base;
    int64_t diff;
} TracedFunction;

// Reads the lines of the form "COUNT : FUNCTION", and adds up those of one function. Returns the
// TracedFunctions, from the one that grew most to the one that shrank most. A trace with no such line is an
// error. Free the array with g_ptr_array_unref.
GPtrArray *trace_compare(const char *base_path, const char *diff_path, Error *error);
