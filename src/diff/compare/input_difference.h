// Tells why two compiles of one method were given different answers: the program differs, or the state of the
// process did, such as which static constructors had run.
#pragma once

#include "deck/symbols.h"

typedef struct {
    bool in_program; // IL, what its tokens stand for, or the layout and attributes of what it uses
    char *state;     // the first difference in process state, as a phrase, or NULL; free it with g_free
    GArray
        *value_owners; // hash_declaring_class of each static readonly field whose value differs, as uint64_t
} InputDifference;

// Each of `old` and `new` has its context loaded with ADDRESSES_RECORDED.
InputDifference find_input_difference(Symbols *old, Symbols *new);

void input_difference_clear(InputDifference *difference);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InputDifference, input_difference_clear)
