// Why one compile's code is what it is, as the JSON that docs/explain.md describes, and as text.
#pragma once

#include "deck/context.h"

#include <jansson.h>
#include <stdio.h>

// `decisions` is the compile's PART_DECISIONS.
json_t *explanation_of(const Context *context, uint32_t number, Bytes decisions);

// `previous` is the explanation printed before, or NULL. The compiles of one method share a heading.
void explanation_write_text(const json_t *explanation, const json_t *previous, FILE *stream);
