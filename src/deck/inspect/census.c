#include "deck/inspect/census.h"

#include "deck/pipeline.h"
#include "iface/profile.h"
#include "iface/visit.h"

enum {
    FLAG_COUNT = 64,
    MOST_PROFILE_KINDS = 32,
};

const char *jit_flag_name(unsigned bit)
{
    // These have had the same numbers since .NET 8.
    static const char *const names[] = {
        "SPEED_OPT",
        "SIZE_OPT",
        "DEBUG_CODE",
        "DEBUG_EnC",
        "DEBUG_INFO",
        "MIN_OPT",
        "ENABLE_CFG",
        "OSR",
        "ALT_JIT",
        "FROZEN_ALLOC_ALLOWED",
        "MAKEFINALCODE",
        "AOT",
        "PROF_ENTERLEAVE",
        "PROF_NO_PINVOKE_INLINE",
        "PREJIT",
        "RELOC",
        "IL_STUB",
        "PROCSPLIT",
        "BBINSTR",
        "BBINSTR_IF_LOOPS",
        "BBOPT",
        "FRAMED",
        "PUBLISH_SECRET_PARAM",
        "USE_PINVOKE_HELPERS",
        "REVERSE_PINVOKE",
        "TRACK_TRANSITIONS",
        "TIER0",
        "TIER1",
    };
    return bit < COUNT_OF(names) ? names[bit] : NULL;
}

uint64_t context_jit_flags(const Context *context)
{
    const Interface *interface = context->session->interface;
    const Entry *entry = entries_find_call(context->asked, interface->known.getJitFlags);
    return entry ? entry_value(interface, entry, "flags").word : 0;
}

typedef struct {
    uint64_t count;
    uint64_t bytes;
} Sum;

// The chosen contexts of one segment.
typedef struct {
    const Deck *deck;
    const Segment *segment;
    const ContextRef *contexts;
    size_t count;
    uint64_t not_compiled;
    uint64_t il_bytes;
    Sum tiers[TIER_COUNT];
    uint64_t flags[FLAG_COUNT];
    const char *profile_kinds[MOST_PROFILE_KINDS];
    uint64_t profiles[MOST_PROFILE_KINDS];
    uint32_t kinds_seen; // in the context at hand
    Sum calls[ENTRY_MAX_CALLS];
} Job;

typedef struct {
    Census *census;
    GHashTable *rows[CENSUS_TABLE_COUNT]; // by name
} Gathering;

static void note_profile_kind(const Value *value, void *state)
{
    Job *job = state;
    const char *name = value->form == VALUE_WORD && strcmp(value->name, "kind") == 0
                           ? profile_kind_name((uint32_t)value->word)
                           : NULL;
    size_t index = 0;
    while (name && job->profile_kinds[index] && job->profile_kinds[index] != name) {
        index++;
    }
    if (name && !(job->kinds_seen >> index & 1)) {
        job->kinds_seen |= 1U << index;
        job->profile_kinds[index] = name;
        job->profiles[index]++;
    }
}

static void count_context(Job *job, const Context *context)
{
    const Interface *interface = context->session->interface;
    job->not_compiled += context->head.ending != ENDING_COMPILED;
    job->il_bytes += context->head.il_bytes;
    job->tiers[context->head.tier].count++;
    job->tiers[context->head.tier].bytes += context->head.code_bytes;
    for (uint64_t flags = context_jit_flags(context); flags; flags &= flags - 1) {
        job->flags[__builtin_ctzll(flags)]++;
    }
    job->kinds_seen = 0;
    for (size_t list = 0; list <= context->session->variant_count; list++) {
        EntryList entries = list ? context->variants[list - 1] : context->asked;
        for (size_t i = 0; i < entries.count; i++) {
            const Entry *entry = entries.entries[i];
            job->calls[entry->call].count++;
            job->calls[entry->call].bytes += entry->size;
            if (interface->calls[entry->call].hook == HOOK_PROFILE) {
                entry_visit(interface, entry, note_profile_kind, job);
            }
        }
    }
}

static bool work(void *item, DeckReader *reader, Error *error)
{
    Job *job = item;
    for (size_t i = 0; i < job->count; i++) {
        const Context *context = deck_read_context(reader, job->deck, job->contexts[i].number, false, error);
        if (!context) {
            return false;
        }
        count_context(job, context);
    }
    return true;
}

static void add_row(const Gathering *gathering, CensusTable table, const char *name, Sum sum)
{
    if (sum.count == 0) {
        return;
    }
    CensusRow *row = g_hash_table_lookup(gathering->rows[table], name);
    if (!row) {
        row = g_new0(CensusRow, 1);
        row->name = g_strdup(name);
        g_hash_table_insert(gathering->rows[table], row->name, row);
        g_ptr_array_add(gathering->census->tables[table], row);
    }
    row->count += sum.count;
    row->bytes += sum.bytes;
}

static bool finish(void *item, void *state, G_GNUC_UNUSED Error *error)
{
    const Job *job = item;
    const Gathering *gathering = state;
    Census *census = gathering->census;
    census->contexts += job->count;
    census->with_results += segment_is_thin(job->segment) ? 0 : job->count;
    census->not_compiled += job->not_compiled;
    census->il_bytes += job->il_bytes;
    for (size_t tier = 0; tier < TIER_COUNT; tier++) {
        census->code_bytes += job->tiers[tier].bytes;
        add_row(gathering, CENSUS_TIERS, tier_names[tier], job->tiers[tier]);
    }
    for (unsigned bit = 0; bit < FLAG_COUNT; bit++) {
        char number[16];
        snprintf(number, sizeof number, "bit %u", bit);
        add_row(gathering, CENSUS_FLAGS, jit_flag_name(bit) ? jit_flag_name(bit) : number,
                (Sum){job->flags[bit]});
    }
    for (size_t i = 0; i < MOST_PROFILE_KINDS; i++) {
        add_row(gathering, CENSUS_PROFILES, job->profile_kinds[i], (Sum){job->profiles[i]});
    }
    const Interface *interface = job->deck->sessions.items[job->segment->session].interface;
    for (size_t call = 0; call < interface->call_count; call++) {
        add_row(gathering, CENSUS_CALLS, interface->calls[call].name, job->calls[call]);
    }
    return true;
}

static void free_row(void *row)
{
    g_free(((CensusRow *)row)->name);
    g_free(row);
}

static int commonest_first(const void *left, const void *right)
{
    const CensusRow *one = *(const CensusRow *const *)left;
    const CensusRow *other = *(const CensusRow *const *)right;
    return one->count != other->count ? (one->count < other->count ? 1 : -1) : strcmp(one->name, other->name);
}

Census *census_take(const GPtrArray *decks, const GArray *contexts, Error *error)
{
    g_autoptr(Census) census = g_new0(Census, 1);
    Gathering gathering = {census};
    for (size_t table = 0; table < CENSUS_TABLE_COUNT; table++) {
        census->tables[table] = g_ptr_array_new_with_free_func(free_row);
        gathering.rows[table] = g_hash_table_new(g_str_hash, g_str_equal);
    }
    g_autoptr(Pipeline) pipeline = pipeline_new((Stages){work, finish, g_free, &gathering});
    bool is_read = true;
    for (size_t start = 0; is_read && start < contexts->len;) {
        Job *job = g_new0(Job, 1);
        job->contexts = &g_array_index(contexts, ContextRef, start);
        job->deck = decks->pdata[job->contexts->deck];
        job->segment = deck_segment_of(job->deck, job->contexts->number);
        job->count = selection_count_in_segment(job->segment, job->contexts, contexts->len - start);
        start += job->count;
        is_read = pipeline_add(pipeline, job, error);
    }
    is_read = is_read && pipeline_drain(pipeline, error);
    for (size_t table = 0; table < CENSUS_TABLE_COUNT; table++) {
        g_ptr_array_sort(census->tables[table], commonest_first);
        g_hash_table_unref(gathering.rows[table]);
    }
    return is_read ? g_steal_pointer(&census) : NULL;
}

void census_free(Census *census)
{
    for (size_t table = 0; census && table < CENSUS_TABLE_COUNT; table++) {
        g_ptr_array_unref(census->tables[table]);
    }
    g_free(census);
}
