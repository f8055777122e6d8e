// Disassembles a context's IL (ECMA-335, partition III). Tokens get the names that the JIT resolved them to.
#pragma once

#include "deck/context.h"

#include <glib.h>

// Appends a line for each instruction, then one for each exception clause that the JIT read.
void il_disassemble(GString *text, const Context *context);
