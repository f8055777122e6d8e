// Where two compiles of one method inlined differently.
#pragma once

#include "diff/inline_tree.h"

// Lines of a diff for the calls that one tree inlined and the other did not; "" where there are none. Free it
// with g_free.
char *inline_changes(const GNode *base, const GNode *diff);
