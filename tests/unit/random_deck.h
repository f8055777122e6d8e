// Seeded contexts with every kind of word, for property tests and as the fuzzer's start.
#pragma once

#include "deck/context_id.h"
#include "deck/writer.h"
#include "iface/versions.h"

#define RANDOM_DECK_GUID "7a8cbc56-9e19-4321-80b9-a0d2c578c945"

enum {
    RANDOM_CLASS_COUNT = 24,
    RANDOM_KEPT_ENTRIES = 64,
};

// One made-up process.
typedef struct {
    GRand *random;
    Arena arena;
    Draft draft;
    Session session;
    uint64_t base; // of its handles, which alone tells two processes of one seed apart
    WordMap shared_namings;
    WordMap own_namings;
    const Entry *kept[RANDOM_KEPT_ENTRIES]; // for later contexts to ask again
    IdMaker ids;
    uint32_t count;
    Context context;
} RandomProcess;

static inline uint32_t random_below(RandomProcess *process, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(process->random, 0, (gint32)limit);
}

static inline uint64_t random_number(RandomProcess *process)
{
    uint64_t high = g_rand_int(process->random);
    uint64_t bits = high << 32 | g_rand_int(process->random);
    return bits >> random_below(process, 64);
}

static inline Bytes random_bytes(RandomProcess *process, uint32_t most)
{
    size_t size = random_below(process, most);
    uint8_t *data = arena_take(&process->arena, size);
    for (size_t i = 0; i < size; i++) {
        data[i] = (uint8_t)random_below(process, 256);
    }
    return (Bytes){data, size};
}

static inline Draft *random_start(RandomProcess *process, uint32_t call, size_t key_count)
{
    Draft *draft = &process->draft;
    draft->count = draft->strings.size = 0;
    draft->threw = false;
    draft->call = call;
    draft->key_count = key_count;
    draft_reserve(draft, 1);
    return draft;
}

static inline void random_put_word(RandomProcess *process, Draft *draft)
{
    WordKind kind = (WordKind)random_below(process, WORD_KIND_COUNT);
    if (kind == WORD_BYTES && draft->count >= draft->key_count) {
        Bytes bytes = random_bytes(process, 40);
        draft_put_string(draft, random_below(process, 8) ? bytes.data : NULL, bytes.size);
    } else if (kind < WORD_ADDRESS) {
        draft_put(draft, WORD_NUMBER, random_number(process));
    } else if (random_below(process, 8) == 0) {
        draft_put(draft, kind, 0);
    } else {
        // Mostly the named classes, and at times an address that is far from all.
        uint64_t offset = random_below(process, 16) ? 8 * random_below(process, 2 * RANDOM_CLASS_COUNT)
                                                    : 4096 + 2 * (random_number(process) >> 2);
        draft_put(draft, kind, process->base + offset + (kind == WORD_CLASS_CONTEXT));
    }
}

static inline EntryList random_list(RandomProcess *process, size_t count)
{
    const Entry **entries = arena_take(&process->arena, count * sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        const Entry **kept = &process->kept[random_below(process, RANDOM_KEPT_ENTRIES)];
        if (!*kept || random_below(process, 2)) {
            uint32_t call = random_below(process, (uint32_t)process->session.interface->call_count);
            Draft *draft = random_start(process, call, random_below(process, 4));
            size_t word_count = draft->key_count + random_below(process, random_below(process, 8) ? 6 : 70);
            while (draft->count < word_count) {
                random_put_word(process, draft);
            }
            draft->threw = random_below(process, 16) == 0;
            uint32_t turn = random_below(process, 8) ? 0 : random_below(process, 1000);
            *kept = draft_to_entry(draft, turn, &process->arena);
        }
        entries[i] = *kept;
    }
    return (EntryList){entries, count};
}

static inline EntryList *random_naming(RandomProcess *process, uint64_t cls, const char *name)
{
    Draft *draft = random_start(process, process->session.interface->known.printClassName->id, 1);
    draft_put(draft, WORD_CLASS, cls);
    draft_put_string(draft, name, strlen(name));
    const Entry *entry = draft_to_entry(draft, 0, &process->arena);
    EntryList naming = {arena_copy(&process->arena, (const void *)&entry, sizeof entry), 1};
    return arena_copy(&process->arena, &naming, sizeof naming);
}

static inline RandomProcess *random_process_new(uint32_t seed, uint64_t base, size_t variant_count)
{
    static const char *const settings[] = {"TieredCompilation=0", NULL};
    RandomProcess *process = g_new0(RandomProcess, 1);
    process->random = g_rand_new_with_seed(seed);
    process->base = base;
    process->session = (Session){.interface = versions_find(RANDOM_DECK_GUID),
                                 .process = base + seed,
                                 .jit_path = "libclrjit.so",
                                 .jit_build_id = "",
                                 .machine = MACHINE_X64,
                                 .settings = settings,
                                 .variant_count = variant_count};
    for (size_t i = 0; i < variant_count; i++) {
        process->session.variants[i] = (Variant){i + 1, "variant"};
    }
    for (uint64_t i = 0; i < RANDOM_CLASS_COUNT; i++) {
        const char name[] = {'C', (char)('a' + i), 0};
        *word_map_slot(&process->shared_namings, base + 8 * i) =
            (uintptr_t)random_naming(process, base + 8 * i, name);
    }
    return process;
}

static inline void random_process_free(RandomProcess *process)
{
    g_rand_free(process->random);
    arena_free(&process->arena);
    draft_free(&process->draft);
    word_map_free(&process->shared_namings);
    word_map_free(&process->own_namings);
    id_maker_free(&process->ids);
    g_free(process);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RandomProcess, random_process_free)

// Each is another compile. It holds until the next.
static inline Context *random_context(RandomProcess *process)
{
    Context *context = &process->context;
    *context =
        (Context){&process->session, .shared_naming_index = &process->shared_namings, .has_result = true};
    context->asked = random_list(process, 1 + random_below(process, 30));
    Draft *request = random_start(process, process->session.interface->known.compileMethod->id, 0);
    draft_put(request, WORD_METHOD, process->base + 1024);
    draft_put(request, WORD_MODULE, process->base + 2048);
    Bytes code = random_bytes(process, 40);
    draft_put_string(request, code.data, code.size);
    draft_put(request, WORD_NUMBER, ++process->count);
    *(const Entry **)context->asked.entries = draft_to_entry(request, 0, &process->arena);
    for (size_t i = 0; i < process->session.variant_count; i++) {
        context->variants[i] = random_list(process, random_below(process, 4));
    }
    const EntryList *own = random_naming(process, process->base + 8 * RANDOM_CLASS_COUNT, "Collectible");
    context_set_own_namings(context, own, random_below(process, 2), &process->own_namings);
    for (size_t part = 0; part < PART_COUNT; part++) {
        context->parts[part] = random_bytes(process, 20);
    }
    ContextHead *head = &context->head;
    *head = (ContextHead){context_id_make(&process->ids, context), "Class:Method()", "Assembly"};
    head->tier = (Tier)random_below(process, TIER_COUNT);
    head->ending = (Ending)random_below(process, ENDING_COUNT);
    head->flags = random_below(process, CONTEXT_ALL_FLAGS + 1);
    head->jit_status = (uint32_t)random_number(process);
    head->il_bytes = (uint32_t)code.size;
    head->code_bytes = (uint32_t)random_number(process);
    head->microseconds = (uint32_t)random_number(process);
    head->code_address = random_number(process);
    head->start_microseconds = random_number(process);
    head->set_flags = random_bytes(process, 12);
    head->inherited_flags = random_bytes(process, 24);
    head->inherited_flags.size -= head->inherited_flags.size % sizeof(uint64_t);
    return context;
}
