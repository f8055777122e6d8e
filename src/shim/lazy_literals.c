#include "shim/lazy_literals.h"

#include "iface/codec.h"
#include "iface/visit.h"

enum {
    LDSTR = 0x72,
    STRING_TOKEN_TYPE = 0x70,
    LDSTR_SIZE = 5,
};

static const Call *get_helper; // NULL where the version has no lazy literals
static const Call *get_body;

void lazy_literals_prepare(const Interface *interface)
{
    get_body = interface_call(interface, "getMethodInfo");
    get_helper = get_body ? interface_call(interface, "getLazyStringLiteralHelper") : NULL;
}

// Elsewhere than on x64, several instructions may build the number.
static bool code_may_hold(const Recorder *recorder, uint32_t token)
{
    const Buffer *code = &recorder->result.parts[PART_CODE];
    uint32_t row = token & 0xffffff;
    return recorder->result.machine != MACHINE_X64 || memmem(code->data, code->size, &row, sizeof row);
}

// An operand that only looks like ldstr does no harm: the runtime checks the token against its heap.
static void record_from_il(Recorder *recorder, uint64_t scope, Bytes il)
{
    size_t slot = recorder->interface->known.getStringLiteral->slot;
    for (size_t i = 0; i + LDSTR_SIZE <= il.size; i++) {
        if (il.data[i] != LDSTR || il.data[i + LDSTR_SIZE - 1] != STRING_TOKEN_TYPE) {
            continue;
        }
        Frame question = {0, scope, load_word(il.data + i + 1, 4)};
        int32_t length = code_may_hold(recorder, (uint32_t)question[2])
                             ? (int32_t)jit_info_call(recorder->runtime, slot, question)
                             : -1;
        if (length >= 0) {
            question[3] = (uintptr_t)arena_take(&recorder->arena, (size_t)length * sizeof(uint16_t));
            question[4] = (uint64_t)length;
            jit_info_call(&recorder->responder.info, slot, question);
        }
    }
}

void lazy_literals_record(Recorder *recorder)
{
    const Interface *interface = recorder->interface;
    const Answers *answers = &recorder->answers;
    size_t count = answers->entries.count;
    for (size_t i = 0; get_helper && i < count; i++) {
        const Entry *lazy = answers->entries.items[i];
        if (lazy->call != get_helper->id || lazy->threw || lazy->words[lazy->key_count] == 0) {
            continue;
        }
        for (size_t j = 0; j < count; j++) {
            const Entry *body = answers->entries.items[j];
            if ((j == 0 || body->call == get_body->id) &&
                entry_value(interface, body, "scope").word == lazy->words[0]) {
                record_from_il(recorder, lazy->words[0], entry_value(interface, body, "il").bytes);
            }
        }
    }
}
