// Keys that say which compile set a no-inline flag. A flag has two, and ContextHead.inherited_flags holds
// one.
#pragma once

#include "deck/context.h"

// The key of flag `flag_index` in `setter->set_flags`. It is equal in every process that has the same
// compile, so it still resolves after a merge has dropped `setter` as a duplicate.
static inline uint64_t no_inline_key_by_setter(const Session *session, const ContextHead *setter,
                                               uint64_t flag_index)
{
    const uint64_t words[] = {session->jit_hash, setter->id.words[0], setter->id.words[1], flag_index};
    return XXH3_64bits(words, sizeof words) | 1;
}

// The key of the flag of `method`, for a reader that is stored before the setter, whose id is not yet known.
static inline uint64_t no_inline_key_by_method(const Session *session, uint64_t method)
{
    const uint64_t words[] = {session->process, method};
    return XXH3_64bits(words, sizeof words) | 1;
}
