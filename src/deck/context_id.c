#include "deck/context_id.h"

#include "deck/il_reader.h"
#include "iface/visit.h"

enum {
    MAX_DEPTH = 200
};

// Leaves out the addresses that generated IL holds as constants.
static uint64_t hash_generated_il(Bytes body, uint64_t hash)
{
    const uint8_t *start = body.data;
    for (IlInstruction instruction = {0}; il_next_address(body, &instruction);) {
        hash = XXH3_64bits_withSeed(start, (size_t)(instruction.operand.data - start), hash);
        start = body.data + instruction.next_offset;
    }
    return XXH3_64bits_withSeed(start, (size_t)(body.data + body.size - start), hash);
}

// Calls count by their meaning, not by their place in one description.
static uint64_t hash_call(const Context *context, const Entry *entry)
{
    const Interface *interface = context->session->interface;
    Bytes strings = entry_strings(entry);
    uint64_t hash = interface->calls[entry->call].fingerprint + ((uint64_t)entry->turn << 1 | entry->threw);
    // Recordings of format 1, which have no methodSignature, keep their ids.
    if (strings.size && entry_has_il(interface, entry) && entry_has_generated_il(entry) &&
        interface->optional.methodSignature) {
        return hash_generated_il(entry_value(interface, entry, "il").bytes, hash);
    }
    return strings.size ? hash_mix(XXH3_64bits(strings.data, strings.size), hash) : hash;
}

// 0 where the handle has no naming.
static uint64_t hash_name(IdMaker *maker, const Context *context, uint64_t handle, unsigned depth)
{
    const Interface *interface = context->session->interface;
    bool is_own = context_owns_naming(context, handle);
    WordMap *known = is_own ? &maker->own_names : &maker->shared_names;
    uint64_t hash = word_map_get(known, handle);
    EntryList naming = hash || depth > MAX_DEPTH ? (EntryList){0} : context_naming(context, handle);
    if (naming.count == 0) {
        return hash;
    }
    // The naming mentions its own handle, which gets this meanwhile.
    *word_map_slot(known, handle) = hash = 1;
    for (size_t i = 0; i < naming.count; i++) {
        const Entry *entry = naming.entries[i];
        const uint8_t *kinds = entry_kinds(entry);
        // One depends on what the process had loaded, and the other changes with any edit of the module.
        if (entry_is_call(entry, interface->optional.signatureEnums) ||
            entry_is_call(entry, interface->optional.methodModule)) {
            continue;
        }
        hash = hash_mix(hash, hash_call(context, entry));
        for (size_t j = entry->key_count; j < entry->word_count; j++) {
            uint64_t word = entry->words[j];
            if (word_is_handle(kinds[j], word)) {
                word = kinds[j] == WORD_CLASS ? hash_name(maker, context, word, depth + 1) : 1;
            }
            hash = hash_mix(hash, word);
        }
    }
    return *word_map_slot(known, handle) = hash | 1;
}

static uint64_t hash_session(const Session *session)
{
    const char **settings = settings_for_replay(session->settings, NULL);
    const uint64_t target[] = {session->machine, session->target_os, session->ahead_of_time};
    uint64_t hash = XXH3_64bits_withSeed(session->interface->guid, GUID_TEXT_SIZE,
                                         hash_words(0, target, COUNT_OF(target)));
    hash = configuration_hash(hash, settings);
    free((void *)settings);
    return hash | 1;
}

// Handles count by the order of their first use. Their names follow the words, which leaves time to fetch
// them.
static void add_words(IdMaker *maker, const Context *context, EntryList list)
{
    enum {
        IS_NAMED = 1
    };
    maker->unnamed.count = 0;
    for (size_t i = 0; i < list.count; i++) {
        const Entry *entry = list.entries[i];
        size_t count = entry->word_count;
        const uint8_t *kinds = entry_kinds(entry);
        bool is_literal = entry->call == context->session->interface->known.constructStringLiteral->id;
        VECTOR_RESERVE(&maker->words, count + 1);
        VECTOR_RESERVE(&maker->places, count);
        VECTOR_RESERVE(&maker->unnamed, count);
        uint64_t *words = maker->words.items + maker->words.count;
        maker->words.count += count + 1;
        words[count] = hash_call(context, entry);
        size_t handle_count = 0;
        for (size_t j = 0; j < count; j++) {
            words[j] = entry->words[j];
            maker->places.items[handle_count] = (uint32_t)j;
            handle_count += word_is_handle(kinds[j], words[j]);
        }
        for (size_t j = 0; j < handle_count; j++) {
            size_t place = maker->places.items[j];
            uint64_t handle = word_handle(kinds[place], words[place]);
            uint64_t *number = word_map_slot(&maker->numbers, handle);
            *number = *number ? *number : maker->numbers.count << 1;
            uint64_t needs_name = word_has_naming(kinds[place], is_literal) & ~*number & IS_NAMED;
            *number |= needs_name;
            words[place] = *number << 1 | (words[place] - handle);
            maker->unnamed.items[maker->unnamed.count] = handle;
            maker->unnamed.count += needs_name;
        }
    }
    for (size_t i = 0; i < maker->unnamed.count; i++) {
        word_map_prefetch(&maker->shared_names, maker->unnamed.items[i]);
    }
    for (size_t i = 0; i < maker->unnamed.count; i++) {
        uint64_t name = hash_name(maker, context, maker->unnamed.items[i], 0);
        VECTOR_PUSH(&maker->words, name);
    }
}

ContextId context_id_make(IdMaker *maker, const Context *context)
{
    if (!maker->session_hash) {
        maker->session_hash = hash_session(context->session);
    }
    word_map_clear(&maker->numbers);
    word_map_clear(&maker->own_names);
    maker->words.count = 0;
    add_words(maker, context, context->asked);
    XXH128_hash_t hash =
        XXH3_128bits_withSeed(maker->words.items, maker->words.count * sizeof(uint64_t), maker->session_hash);
    return (ContextId){{hash.high64, hash.low64}};
}

uint64_t context_variants_hash(IdMaker *maker, const Context *context)
{
    // The variants' handles are numbered on from the primary's.
    context_id_make(maker, context);
    maker->words.count = 0;
    for (size_t i = 0; i < context->session->variant_count; i++) {
        VECTOR_PUSH(&maker->words, context->session->variants[i].configuration);
        add_words(maker, context, context->variants[i]);
    }
    return XXH3_64bits(maker->words.items, maker->words.count * sizeof(uint64_t)) | 1;
}

void id_maker_free(IdMaker *maker)
{
    word_map_free(&maker->shared_names);
    word_map_free(&maker->own_names);
    word_map_free(&maker->numbers);
    free(maker->words.items);
    free(maker->places.items);
    free(maker->unnamed.items);
}
