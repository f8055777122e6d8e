// Answers that a compile did not get when it was recorded, and that can be given without guessing at a
// meaning.
#pragma once

#include "base/word_map.h"
#include "iface/interface.h"
#include "jit/answers.h"

// What other compiles of the same process were told by one call, about handles that last.
typedef struct {
    Answers answers;
    VECTOR(const Entry *) hints; // where the call is getRelocTypeHint, its entries by address
    bool knows_preferred_range;  // some hint names a relocation type
    WordMap
        spans; // where the answer is only an address, from `const Entry *` to the contexts for which it holds
} Pool;

// False for an entry that holds only for the compile that it is from.
bool pool_takes(const Entry *entry);

// The key of getArgNext is an address in a signature, with no scope. The runtime frees the signatures of IL
// that it makes for one compile, as .NET 11 does for each P/Invoke, and reuses their addresses. So an entry
// of getArgNext holds for other compiles only if its address is in `addresses`. This adds the address of
// `entry` if it is a getArgType in a scope that lasts.
void pool_add_persistent_argument(WordMap *addresses, const Interface *interface, const Entry *entry);

// A zeroed pool is ready for this.
void pool_start(Pool *pool);
void pool_add(Pool *pool, const Entry *entry);
// Notes that context `context_index` of the segment got `entry`. Call it in the order of the contexts.
void pool_add_use(Pool *pool, const Entry *entry, uint32_t context_index);
void pool_finish(Pool *pool, const Interface *recorded);
void pool_free(Pool *pool);

typedef struct {
    Answers *answers; // the compile's own
    const Pool *pool; // of the call that is being answered; NULL where there is none
    WordMap *made_up; // the addresses given out so far
    Arena *arena;
    const Interface *interface; // the JIT's
    uint32_t context_index;     // in the segment
} Evidence;

typedef struct {
    const Entry *entry; // NULL where no answer can be synthesized
    bool is_exact;      // the runtime would have given the same, so the code does not depend on a guess
} SynthesizedAnswer;

// The pool's answer, where every compile got the same.
const Entry *guess_from_pool(const Pool *pool, Key key);

// For a call whose answer is only an address: any recorded answer, else one like another of that call's.
SynthesizedAnswer guess_address(const Evidence *evidence, const Draft *question);

// The answer for the nearest address, since the runtime only tests whether an address is in a range.
SynthesizedAnswer guess_relocation_hint(const Evidence *evidence, const Draft *question);

// `last` with new cells, for one more call site than was recorded. NULL where it has no cell.
const Entry *guess_new_cells(const Evidence *evidence, const Entry *last, uint32_t turn);

// Answers allocPgoInstrumentationBySchema for a schema that was not recorded, whose call has this id. Returns
// whether the counters are where recorded ones were.
bool guess_instrumentation(const Evidence *evidence, uint32_t call, Frame frame, uint32_t machine);
