// A description as a user writes one, and as a deck carries one, with an entry read by each of its calls.
#include "iface/translation.h"
#include "iface/versions.h"
#include "iface/visit.h"

#include "fuzz.h"

static void ignore(const Value *value, void *state)
{
    (void)value, (void)state;
}

static void read_entries(const Interface *interface, const Interface *parent, const uint8_t *data,
                         size_t size)
{
    static Translation translation;
    translation_prepare(&translation, interface, parent);
    Arena arena = {0};
    Draft draft = {0};
    for (size_t i = 0; i < size && i < 64; i++) {
        draft_put(&draft, WORD_NUMBER, data[size - 1 - i] % 4);
    }
    for (size_t id = 0; id < interface->call_count; id++) {
        const Call *call = &interface->calls[id];
        draft.call = call->id;
        draft.key_count = call->key_op_count < draft.count ? call->key_op_count : draft.count;
        entry_visit(interface, draft_to_entry(&draft, 0, &arena), ignore, NULL);
        translate_question(&translation, call, &draft, &arena);
    }
    draft_free(&draft);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Interface *parent = versions_find("7a8cbc56-9e19-4321-80b9-a0d2c578c945");
    char *text = strndup((const char *)data, size);
    Error error;
    Interface *interface = interface_parse(strstr(text, "extends") ? parent->text : "", text, &error);
    if (interface) {
        read_entries(interface, parent, data, size);
    }
    interface_free(interface);
    free(text);
    return 0;
}
