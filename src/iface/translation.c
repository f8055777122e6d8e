#include "iface/translation.h"

#include "iface/visit.h"

enum {
    UNKNOWN_NAMES = 1 << 16
};

static bool has_same_first_bit(const Feature *one, const Feature *other)
{
    uint64_t bits[2][2];
    feature_own_bit(one, bits[0]);
    feature_own_bit(other, bits[1]);
    return memcmp(bits[0], bits[1], sizeof bits[0]) == 0;
}

// Flags, features and types are plain numbers in the entries that hold them.
static bool has_same_bits(const Interface *asking, const Interface *recorded)
{
    for (size_t i = 0; i < asking->feature_count; i++) {
        const Feature *feature = &asking->features[i];
        const Feature *match = interface_feature(recorded, feature->machine, feature->setting);
        if (match && !has_same_first_bit(feature, match)) {
            return false;
        }
    }
    // Only the recorder uses collectible_type and the optional constants.
    Constants constants = asking->constant;
    constants.collectible_type = recorded->constant.collectible_type;
#define X(name) constants.name = recorded->constant.name;
    OPTIONAL_CONSTANTS(X)
#undef X
    return memcmp(&constants, &recorded->constant, sizeof constants) == 0;
}

void translation_prepare(Translation *translation, const Interface *asking, const Interface *recorded)
{
    *translation = (Translation){asking, recorded};
    for (size_t id = 0; id < asking->call_count; id++) {
        const Call *call = &asking->calls[id];
        const Call *match = interface_call(recorded, call->name);
        bool is_same = match && match->shape == call->shape;
        translation->call_ids[id] = (uint16_t)(is_same ? match->id : ENTRY_MAX_CALLS);
        translation->renumbers |= is_same && match->fingerprint != call->fingerprint;
    }
    if (!has_same_bits(asking, recorded)) {
        translation->call_ids[asking->known.getJitFlags->id] = ENTRY_MAX_CALLS;
    }
}

typedef struct {
    const Call *from;
    const Call *to;
    const Entry *entry;
    uint64_t *words; // where the entry's words are written anew
    bool in_answer;
    bool lacks_name;
} Renumbering;

static void renumber(const Value *value, void *state)
{
    Renumbering *renumbering = state;
    if (!value->label || value->in_answer != renumbering->in_answer) {
        return;
    }
    size_t op = 0;
    while (renumbering->from->ops[op].enumeration != value->enumeration) {
        op++;
    }
    const Enumeration *names = renumbering->to->ops[op].enumeration;
    // Two values may have one name.
    if (value->word < names->count && strcmp(names->names[value->word], value->label) == 0) {
        return;
    }
    size_t number = enumeration_find(names, value->label);
    renumbering->lacks_name |= number == names->count;
    renumbering->words[value->place - renumbering->entry->words] =
        number < names->count ? number : UNKNOWN_NAMES + value->word;
}

// NULL where there is nothing to renumber.
static const Call *renumbered_call(const Translation *translation, const Call *call)
{
    uint32_t id = translation->call_ids[call->id];
    const Call *recorded = id < ENTRY_MAX_CALLS ? &translation->recorded->calls[id] : NULL;
    return recorded && recorded->fingerprint != call->fingerprint ? recorded : NULL;
}

void translate_question(const Translation *translation, const Call *call, Draft *question, Arena *arena)
{
    const Call *recorded = renumbered_call(translation, call);
    if (recorded) {
        const Entry *entry = draft_to_entry(question, 0, arena);
        entry_visit(translation->asking, entry, renumber,
                    &(Renumbering){call, recorded, entry, question->words});
    }
}

const Entry *translate_answer(const Translation *translation, const Call *call, const Entry *entry,
                              Arena *arena)
{
    const Call *recorded = renumbered_call(translation, call);
    if (!recorded) {
        return entry;
    }
    Entry *copy = arena_copy(arena, entry, entry->size);
    Renumbering renumbering = {recorded, call, entry, copy->words, .in_answer = true};
    entry_visit(translation->recorded, entry, renumber, &renumbering);
    return renumbering.lacks_name ? NULL : copy;
}
