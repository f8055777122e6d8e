// JitDisasm's method patterns: "Main", "Program:Main", "*Dictionary`2[*]:Try*", "Parse(System.String)",
// "MyLib!*".
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct MethodPattern MethodPattern;

// `text` holds patterns separated by spaces, of which one must match.
MethodPattern *method_pattern_new(const char *text);
void method_pattern_free(MethodPattern *pattern); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MethodPattern, method_pattern_free)

// As in the JIT, only the parts of the name that a pattern spells out take part. Beyond that, a class matches
// without its namespace or its enclosing classes, and a whole name as `list` prints it matches itself.
bool method_pattern_matches(MethodPattern *pattern, const char *name, const char *assembly);
