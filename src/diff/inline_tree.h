// The tree of a compile's inlining decisions, rebuilt from the order in which the JIT reported them.
#pragma once

#include "deck/context.h"

#include <glib.h>

typedef enum {
    INLINE_DONE,
    INLINE_REFUSED,
    INLINE_UNTRIED, // a candidate that the JIT did not come back to
} InlineOutcome;

typedef struct {
    char *callee; // NULL for an indirect call
    uint64_t handle;
    InlineOutcome outcome;
    char *reason;
    char *guarded; // the virtual method or delegate for which the callee is a guess, or NULL
    bool is_late;  // a call that was devirtualised after inlining; the JIT does not say whose it is
} InlineSite;

// Each node's data is an InlineSite, and the root is the method itself. Callees are spelt as for name_method.
GNode *inline_tree_new(const Context *context, Bytes decisions, const Interface *spelling);
void inline_tree_free(GNode *tree); // accepts NULL

// "inlined", "not inlined" or "not tried".
const char *inline_outcome_name(InlineOutcome outcome);

// The callee, or words for an indirect call.
const char *inline_callee_name(const InlineSite *site);
