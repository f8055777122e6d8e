#include "diff/compare/method_index.h"

#include "diff/compare/fingerprint.h"
#include "diff/jit_metrics.h"
#include "iface/visit.h"

#include <math.h>

enum {
    COMPARED_PARTS = (1 << COMPARED_PART_COUNT) - 1,
    HUNDREDTHS = 100,
    REGION_BITS = 24,
};

typedef struct {
    MethodIndex *index;
    const Deck *deck;
    DeckReader *reader;
    Symbols *symbols;
    const GArray *replayed; // the index of each replayed summary
} IndexBuilder;

static IndexBuilder make_builder(MethodIndex *index)
{
    return (IndexBuilder){.index = index,
                          .deck = index->decks->pdata[index->deck],
                          .reader = deck_reader_new(),
                          .symbols = symbols_new(index->is_format_1_subset)};
}

static void index_builder_free(IndexBuilder *builder)
{
    deck_reader_free(builder->reader);
    symbols_free(builder->symbols);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IndexBuilder, index_builder_free)

// Moves the generated names that the symbols have collected into the index.
static NameRange store_generated_names(IndexBuilder *builder)
{
    Symbols *symbols = builder->symbols;
    NameRange range = {.first = (uint32_t)builder->index->generated_names.count,
                       .count = (uint32_t)symbols->generated_names.count};
    for (size_t i = 0; i < range.count; i++) {
        VECTOR_PUSH(&builder->index->generated_names, symbols->generated_names.items[i]);
    }
    symbols->generated_names.count = 0;
    return range;
}

static ResultDigest digest_result(IndexBuilder *builder, const Bytes parts[PART_COUNT], uint32_t code_bytes)
{
    Symbols *symbols = builder->symbols;
    symbols->code_size = code_bytes;
    Fingerprint fingerprint = compute_fingerprint(symbols, parts, NULL);
    ResultDigest digest = {.has_unknown = symbols->has_unknown, .references = store_generated_names(builder)};
    for (size_t part = 0; part < COMPARED_PART_COUNT; part++) {
        digest.parts[part] = (uint32_t)fingerprint.parts[part];
        if (PORTABLE_PARTS >> part & 1) {
            digest.code = hash_mix(digest.code, fingerprint.parts[part]);
        }
    }
    return digest;
}

const ResultDigest *get_best_digest(const MethodIndex *index, const MethodSummary *summary)
{
    return summary->normalized ? &index->normalized.items[summary->normalized - 1] : &summary->recorded;
}

uint32_t get_differing_parts(const ResultDigest *one, const ResultDigest *other)
{
    uint32_t parts = 0;
    for (size_t part = 0; part < COMPARED_PART_COUNT; part++) {
        parts |= (uint32_t)(one->parts[part] != other->parts[part]) << part;
    }
    return one->code != other->code && !(parts & PORTABLE_PARTS) ? parts | 1U << PART_CODE : parts;
}

// A name takes a byte or two this way, where a result spells out a hundred of them.
static uint64_t store_metrics(Buffer *stored, Bytes metrics)
{
    size_t start = stored->size;
    const char *name;
    double value;
    for (Cursor cursor = cursor_over(metrics); jit_metrics_next(&cursor, &name, &value);) {
        if (fabs(value) < (double)INT64_MAX / HUNDREDTHS) {
            buffer_put_number(stored, g_quark_from_string(name));
            buffer_put_number(stored, zigzag((uint64_t)llround(value * HUNDREDTHS)));
        }
    }
    if (stored->size == start) {
        return 0;
    }
    buffer_put_number(stored, 0);
    return start + 1;
}

Cursor method_index_get_metrics(const MethodIndex *index, const MethodSummary *summary)
{
    size_t start = summary->metrics - 1;
    return cursor_over(summary->metrics ? (Bytes){index->metrics.data + start, index->metrics.size - start}
                                        : (Bytes){0});
}

bool method_index_next_metric(Cursor *metrics, const char **name, double *value)
{
    *name = g_quark_to_string((GQuark)cursor_number(metrics));
    if (!*name) {
        *metrics = (Cursor){0};
        return false;
    }
    *value = (double)(int64_t)unzigzag(cursor_number(metrics)) / HUNDREDTHS;
    return true;
}

static uint64_t get_answer(const Context *context, const char *call_name, const char *field)
{
    const Interface *interface = context->session->interface;
    const Call *call = interface_call(interface, call_name);
    const Entry *entry = call ? entries_find_call(context->asked, call) : NULL;
    return entry ? entry_value(interface, entry, field).word : 0;
}

// The JIT may give up optimizing a method. That is a change to the method, and not a method of another tier.
static Tier get_requested_tier(Tier tier)
{
    return tier == TIER_0_MIN_OPTS             ? TIER_FULL_OPTS
           : tier == TIER_0_FULL_OPTS_MIN_OPTS ? TIER_0_FULL_OPTS
                                               : tier;
}

static uint64_t hash_handle(Symbols *symbols, uint64_t handle, SymbolForm form, uint64_t seed)
{
    symbols->generated_names.count = 0;
    const char *name = symbols_describe_handle(symbols, handle, form);
    return XXH3_64bits_withSeed(name, strlen(name), seed);
}

uint64_t hash_declaring_class(Symbols *symbols, uint64_t member)
{
    // The naming of a member starts with the entry that gives its class.
    EntryList naming = context_naming(symbols->context, member);
    uint64_t cls = naming.count > 0 ? entry_value(symbols->interface, naming.entries[0], "result").word : 0;
    return hash_handle(symbols, cls, SYMBOL_IDENTITY, 0) | 1;
}

static void summarize(IndexBuilder *builder, size_t position, const Context *context,
                      const Bytes parts[PART_COUNT], uint32_t code_bytes)
{
    MethodIndex *index = builder->index;
    MethodSummary *summary = &index->summaries.items[position];
    Symbols *symbols = builder->symbols;
    const ContextHead *head = &context->head;
    uint64_t method = context_method(context);
    symbols_load(symbols, context, ADDRESSES_RECORDED);
    summary->recorded = digest_result(builder, parts, code_bytes);
    NondeterminismHash nondeterminism = hash_nondeterminism(symbols);
    summary->shape_hash = (uint32_t)nondeterminism.shape;
    summary->index_hash = (uint32_t)nondeterminism.indexes;
    if (strstr(head->name, ":.cctor(")) {
        *word_map_slot(&index->static_constructors, hash_declaring_class(symbols, method)) = position + 1;
    }
    uint64_t osr_offset = tier_is_osr(head->tier) ? get_answer(context, "getOSRInfo", "ilOffset") : 0;
    summary->identity = (uint32_t)hash_handle(symbols, method, SYMBOL_IDENTITY, osr_offset);
    summary->name = hash_handle(symbols, method, SYMBOL_STEM, get_requested_tier(head->tier)) | 1;
    summary->own_names = store_generated_names(builder);
    summary->id = (uint32_t)head->id.words[0];
    summary->is_unfinished = head->ending == ENDING_CRASHED || head->ending == ENDING_UNFINISHED;
    summary->il_bytes = head->il_bytes;
    summary->code_bytes = code_bytes;
    summary->metrics = store_metrics(&index->metrics, parts[PART_METRICS]);
    if (!context->session->ahead_of_time) {
        word_map_slot(&index->handle_regions, (method >> REGION_BITS) + 1);
    }
    if (!index->features && head->ending == ENDING_COMPILED) {
        index->features = hash_mix(hash_mix(1, get_answer(context, "getJitFlags", "features")),
                                   get_answer(context, "getJitFlags", "moreFeatures"));
    }
}

// Reads the context of the summary that was replayed as number `replay_index`, and sets *position to its
// index.
static const Context *read_replayed(IndexBuilder *builder, size_t replay_index, size_t *position,
                                    Error *error)
{
    *position = g_array_index(builder->replayed, uint32_t, replay_index);
    return deck_read_context(builder->reader, builder->deck,
                             builder->index->summaries.items[*position].number, false, error);
}

static bool summarize_replayed(size_t replay_index, const Outcome *outcome, void *state, Error *error)
{
    IndexBuilder *builder = state;
    size_t position;
    const Context *context = read_replayed(builder, replay_index, &position, error);
    if (!context) {
        return false;
    }
    summarize(builder, position, context, outcome->parts, outcome->figures.code_bytes);
    MethodSummary *summary = &builder->index->summaries.items[position];
    summary->verdict = (uint8_t)outcome->figures.verdict;
    if (summary->verdict != VERDICT_COMPILED) {
        summary->code_bytes = context->head.code_bytes;
        g_hash_table_insert(builder->index->details, GUINT_TO_POINTER(summary->number),
                            (void *)g_intern_string(outcome->detail));
    }
    return true;
}

// Replays builder->replayed.
static bool replay_summaries(IndexBuilder *builder, Replay replay, Error *error)
{
    const MethodIndex *index = builder->index;
    g_autoptr(GArray) contexts = g_array_new(FALSE, FALSE, sizeof(ContextRef));
    for (guint i = 0; i < builder->replayed->len; i++) {
        const MethodSummary *summary = &index->summaries.items[g_array_index(builder->replayed, uint32_t, i)];
        g_array_append_vals(contexts, &(ContextRef){.deck = index->deck, .number = summary->number}, 1);
    }
    if (contexts->len == 0) {
        return true;
    }
    g_autoptr(Side) side = side_new(&(SideRequest){0}, index->decks, contexts, error);
    for (guint i = 0; side && i < side_notes(side)->len; i++) {
        g_ptr_array_add(index->notes, g_strdup(side_notes(side)->pdata[i]));
    }
    replay.contexts = (const ContextRef *)contexts->data;
    replay.count = contexts->len;
    replay.wanted.kept_parts = COMPARED_PARTS;
    replay.state = builder;
    return side && replay_run(side, index->crew, &replay, error);
}

bool method_index_build(MethodIndex *index, const GArray *contexts, Error *error)
{
    index->details = g_hash_table_new(NULL, NULL);
    index->notes = g_ptr_array_new_with_free_func(g_free);
    g_auto(IndexBuilder) builder = make_builder(index);
    g_autoptr(GArray) thin = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < contexts->len; i++) {
        ContextRef ref = g_array_index(contexts, ContextRef, i);
        if (ref.deck != index->deck) {
            continue;
        }
        uint32_t position = (uint32_t)index->summaries.count;
        VECTOR_PUSH(&index->summaries, (MethodSummary){.number = ref.number, .partner = NO_PARTNER});
        if (segment_is_thin(deck_segment_of(builder.deck, ref.number))) {
            g_array_append_val(thin, position);
            continue;
        }
        const Context *context = deck_read_context(builder.reader, builder.deck, ref.number, true, error);
        if (!context) {
            return false;
        }
        summarize(&builder, position, context, context->parts, context->head.code_bytes);
    }
    builder.replayed = thin;
    if (!replay_summaries(&builder, (Replay){.visit = summarize_replayed}, error)) {
        error_prefix(error, "%s is thin, and has to be replayed", builder.deck->path);
        return false;
    }
    return true;
}

static bool digest_normalized(size_t replay_index, const Outcome *outcome, void *state, Error *error)
{
    IndexBuilder *builder = state;
    MethodIndex *index = builder->index;
    size_t position;
    const Context *context = read_replayed(builder, replay_index, &position, error);
    if (context && outcome->figures.verdict == VERDICT_COMPILED) {
        symbols_load(builder->symbols, context, ADDRESSES_NORMALIZED);
        ResultDigest digest = digest_result(builder, outcome->parts, outcome->figures.code_bytes);
        VECTOR_PUSH(&index->normalized, digest);
        index->summaries.items[position].normalized = (uint32_t)index->normalized.count;
    }
    return context != NULL;
}

bool method_index_normalize(MethodIndex *index, const GArray *selected, Error *error)
{
    g_auto(IndexBuilder) builder = make_builder(index);
    builder.replayed = selected;
    Replay replay = {
        .wanted = {.mapping = ADDRESSES_NORMALIZED, .is_format_1_subset = index->is_format_1_subset},
        .visit = digest_normalized};
    return replay_summaries(&builder, replay, error);
}

void method_index_free(MethodIndex *index)
{
    free(index->summaries.items);
    free(index->normalized.items);
    free(index->generated_names.items);
    word_map_free(&index->static_constructors);
    word_map_free(&index->handle_regions);
    buffer_free(&index->metrics);
    g_clear_pointer(&index->details, g_hash_table_unref);
    g_clear_pointer(&index->notes, g_ptr_array_unref);
}
