// The document of `tpdiff`, for people.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

// `remedy` is shown where contexts missed.
void throughput_summary_write(const json_t *document, const char *remedy, bool as_markdown, FILE *stream);
