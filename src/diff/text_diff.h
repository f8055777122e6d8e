// The difference between two texts, line by line.
#pragma once

#include "base/error.h"

enum {
    TEXT_DIFF_WHOLE = 1 << 24, // as `context`: keep every line
};

// A unified diff with no file header: each line starts with ' ', '-', '+' or, for a hunk's position, '@', and
// ends with a newline. It is empty for equal texts. NULL counts as an empty text. Free it with g_free.
typedef char *TextDiffFunction(const char *base, const char *diff, unsigned context);
TextDiffFunction text_diff;

// False once text_diff has had no module to work with, and has only said so in its text.
bool text_diff_has_worked(Error *error);

// What the module exports.
__attribute__((visibility("default"))) TextDiffFunction text_diff_by_libgit2;
