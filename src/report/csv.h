// Users' text in a spreadsheet.
#pragma once

#include <stdio.h>

// Writes one field, without a separator. It is quoted where it needs to be, and text that a spreadsheet would
// take for a formula gets an apostrophe before it. NULL is an empty field.
void csv_put_text(FILE *stream, const char *text);
void tsv_put_text(FILE *stream, const char *text);
