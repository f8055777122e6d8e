// What every verb prints the same way.
#pragma once

#include "base/error.h"

#include <glib.h>
#include <jansson.h>

// One line on standard error. Each returns the exit status.
int print_error(const Error *error);
int print_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// One line on standard error.
void print_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

// The same for each string.
void print_notes(const GPtrArray *lines);

// Prints the document on standard output and frees it.
void print_json(json_t *document);

// Adds " OPTION VALUE" to a command that is shown, with the value quoted where a shell needs that.
// `option` may be NULL.
void append_option(GString *command, const char *option, const char *value);

// What a JIT printed holds users' names and literals, so a terminal gets it as text.
void print_jit_output(FILE *stream, const char *text);
