#include "iface/adopt.h"

#include "iface/traits.h"
#include "iface/unrolled.h"

void adopt_unrolled_calls(Interface *interface)
{
#define HASH(number, hash) hash,
#define CODEC(number, hash) {encode_key_##number, encode_answer_##number, decode_answer_##number},
    static const uint64_t hashes[] = {EACH_UNROLLED_CALL(HASH)};
    static const Codec codecs[] = {EACH_UNROLLED_CALL(CODEC)};
    for (Call *call = interface->calls; call < interface->calls + interface->call_count; call++) {
        uint64_t hash = call_traits_hash(call);
        for (size_t i = 0; i < COUNT_OF(hashes) && !call->unrolled; i++) {
            if (hashes[i] == hash) {
                call->unrolled = (uint32_t)i + 1;
                call->codec = codecs[i];
            }
        }
    }
}
