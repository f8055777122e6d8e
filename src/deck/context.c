#include "deck/context.h"

#include <stdio.h>

const char *const tier_names[TIER_COUNT] = {
    [TIER_MIN_OPTS] = "MinOpts",
    [TIER_FULL_OPTS] = "FullOpts",
    [TIER_0] = "Tier0",
    [TIER_0_INSTRUMENTED] = "Instrumented Tier0",
    [TIER_1] = "Tier1",
    [TIER_1_INSTRUMENTED] = "Instrumented Tier1",
    [TIER_1_OSR] = "Tier1-OSR",
    [TIER_1_OSR_INSTRUMENTED] = "Instrumented Tier1-OSR",
    [TIER_0_FULL_OPTS] = "Tier0-FullOpts",
    [TIER_0_MIN_OPTS] = "Tier0-MinOpts",
    [TIER_0_FULL_OPTS_MIN_OPTS] = "Tier0-FullOpts-MinOpts",
};

static bool has_bit(uint64_t flags, uint64_t bit)
{
    return flags >> bit & 1;
}

Tier tier_of(const Interface *interface, uint64_t jit_flags, uint32_t marks, bool has_instrumentation)
{
    if (marks & MARK_SWITCHED_TO_MIN_OPTS) {
        return marks & MARK_SWITCHED_TO_OPTIMIZED ? TIER_0_FULL_OPTS_MIN_OPTS : TIER_0_MIN_OPTS;
    }
    if (marks & MARK_SWITCHED_TO_OPTIMIZED) {
        return TIER_0_FULL_OPTS;
    }
    // The JIT also instruments a method with loops when it is not told to.
    bool instrumented = has_instrumentation || has_bit(jit_flags, interface->constant.flag_instrument);
    if (has_bit(jit_flags, interface->constant.flag_tier0)) {
        return instrumented ? TIER_0_INSTRUMENTED : TIER_0;
    }
    if (has_bit(jit_flags, interface->constant.flag_osr)) {
        return instrumented ? TIER_1_OSR_INSTRUMENTED : TIER_1_OSR;
    }
    if (has_bit(jit_flags, interface->constant.flag_tier1)) {
        return instrumented ? TIER_1_INSTRUMENTED : TIER_1;
    }
    bool unoptimised = has_bit(jit_flags, interface->constant.flag_debuggable) ||
                       has_bit(jit_flags, interface->constant.flag_min_opts);
    return unoptimised ? TIER_MIN_OPTS : TIER_FULL_OPTS;
}

void context_id_format(ContextId id, char text[CONTEXT_ID_TEXT_SIZE])
{
    snprintf(text, CONTEXT_ID_TEXT_SIZE, "%016llx%016llx", (unsigned long long)id.words[0],
             (unsigned long long)id.words[1]);
}

void context_set_own_namings(Context *context, const EntryList *namings, size_t count, WordMap *index)
{
    word_map_clear(index);
    for (size_t i = 0; i < count; i++) {
        *word_map_slot(index, naming_handle(namings[i])) = (uintptr_t)&namings[i];
    }
    context->own_namings = namings;
    context->own_naming_count = count;
    context->own_naming_index = index;
}

EntryList context_naming(const Context *context, uint64_t handle)
{
    uint64_t naming = context->own_naming_count ? word_map_get(context->own_naming_index, handle) : 0;
    if (!naming) {
        naming = word_map_get(context->shared_naming_index, handle);
    }
    return naming ? *(const EntryList *)(uintptr_t)naming : (EntryList){0};
}

const Entry *entries_find_call(EntryList list, const Call *call)
{
    for (size_t i = 0; call && i < list.count; i++) {
        if (list.entries[i]->call == call->id) {
            return list.entries[i];
        }
    }
    return NULL;
}

uint64_t context_method(const Context *context)
{
    const Entry *request = context->asked.count > 0 ? context->asked.entries[0] : NULL;
    return request && request->word_count > 0 ? request->words[0] : 0;
}
