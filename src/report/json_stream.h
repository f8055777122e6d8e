// Reads a JSON object too large to hold: its arrays are handed over an element at a time.
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <stdio.h>

typedef bool (*JsonElementVisitor)(void *state, const char *key, json_t *element, Error *error);

// Returns the members that are not arrays, or NULL.
json_t *json_stream_read(FILE *stream, JsonElementVisitor visit, void *state, Error *error);
