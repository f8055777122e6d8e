#include "iface/traits.h"

#include "base/hash.h"

uint64_t call_traits_hash(const Call *call)
{
#define OF_CALL(trait) call->trait,
#define OF_OP(trait) op->trait,
    const uint64_t own[] = {CALL_TRAITS(OF_CALL)};
    uint64_t hash = XXH3_64bits(own, sizeof own);
    for (const Op *op = call->ops; op < call->ops + call->op_count; op++) {
        const uint64_t traits[] = {hash, OP_TRAITS(OF_OP)};
        hash = XXH3_64bits(traits, sizeof traits);
    }
    return hash;
}
