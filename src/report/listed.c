#include "report/listed.h"

#include "diff/compare/fingerprint.h"
#include "diff/compare/symbolic_listing.h"
#include "diff/inline_changes.h"

typedef struct {
    ContextRef context;
    uint32_t place; // in the caller's order
} PlacedContext;

typedef struct {
    const GPtrArray *decks;
    const GArray *requests;
    const Interface *spelling;
    DeckReader *reader;
    Symbols *symbols;
    GArray *listed;
} Lister;

static void listed_clear(void *pointer)
{
    Listed *listed = pointer;
    g_free(listed->listing);
    g_free(listed->references);
    statics_free(listed->values);
    for (size_t part = 0; part < COMPARED_PART_COUNT; part++) {
        g_free(listed->parts[part]);
    }
    inline_tree_free(listed->inlining);
}

static void describe_result(Listed *listed, Symbols *symbols, const Bytes parts[PART_COUNT])
{
    FingerprintDetails details = {.references = g_string_new(NULL)};
    for (size_t part = 0; part < COMPARED_PART_COUNT; part++) {
        details.parts[part] = g_string_new(NULL);
    }
    compute_fingerprint(symbols, parts, &details);
    symbols_list_values(symbols, details.references);
    symbols_list_indexed_statics(symbols, details.references);
    listed->references = g_string_free(details.references, FALSE);
    for (size_t part = 0; part < COMPARED_PART_COUNT; part++) {
        listed->parts[part] = g_string_free(details.parts[part], FALSE);
    }
}

static bool keep(size_t index, const Outcome *outcome, void *state, Error *error)
{
    const Lister *lister = state;
    if (outcome->figures.verdict != VERDICT_COMPILED) {
        return true;
    }
    PlacedContext request = g_array_index(lister->requests, PlacedContext, index);
    const Context *context = deck_read_context(lister->reader, lister->decks->pdata[request.context.deck],
                                               request.context.number, false, error);
    if (!context) {
        return false;
    }
    Listed *listed = &g_array_index(lister->listed, Listed, request.place);
    listed->values = statics_new();
    statics_add_context(listed->values, context);
    listed->inlining = inline_tree_new(context, outcome->parts[PART_DECISIONS], lister->spelling);
    if (!lister->spelling) {
        listed->listing = g_strdup(outcome->printed);
        return true;
    }
    symbols_load(lister->symbols, context, ADDRESSES_RELOCATED);
    lister->symbols->code_size = outcome->figures.code_bytes;
    listed->listing = symbolic_listing(outcome->printed, lister->symbols, context, lister->spelling);
    describe_result(listed, lister->symbols, outcome->parts);
    return true;
}

static int in_deck_order(const void *left, const void *right)
{
    ContextRef one = ((const PlacedContext *)left)->context;
    ContextRef other = ((const PlacedContext *)right)->context;
    return one.deck != other.deck ? (one.deck > other.deck) - (one.deck < other.deck)
                                  : (one.number > other.number) - (one.number < other.number);
}

GArray *listed_replay(const Side *side, const Crew *crew, const GArray *contexts, const SymbolicStyle *style,
                      Error *error)
{
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(PlacedContext));
    for (guint i = 0; i < contexts->len; i++) {
        g_array_append_vals(requests, &(PlacedContext){g_array_index(contexts, ContextRef, i), i}, 1);
    }
    g_array_sort(requests, in_deck_order);
    g_autofree ContextRef *ordered = g_new(ContextRef, requests->len);
    for (guint i = 0; i < requests->len; i++) {
        ordered[i] = g_array_index(requests, PlacedContext, i).context;
    }
    g_autoptr(GArray) listed = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Listed)), contexts->len);
    g_array_set_clear_func(listed, listed_clear);
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autoptr(Symbols) symbols = style ? symbols_new(style->is_format_1_subset) : NULL;
    g_autoptr(Side) printing = side_for_listings(side, false);
    Lister lister = {side_decks(side), requests, style ? style->spelling : NULL, reader, symbols, listed};
    Wanted wanted = {.kept_parts = 1 << PART_DECISIONS};
    if (style) {
        wanted.kept_parts |= (1 << COMPARED_PART_COUNT) - 1;
        wanted.mapping = ADDRESSES_RELOCATED;
        wanted.is_format_1_subset = style->is_format_1_subset;
    }
    return replay_run(printing, crew, &(Replay){ordered, requests->len, wanted, keep, &lister}, error)
               ? g_steal_pointer(&listed)
               : NULL;
}

// Returns the listing with the lines of `references` that the other side lacks and that no instruction shows:
// the classes that handlers catch, statics that are found by an index, and static values that both sides
// read.
static GString *add_unseen_references(const Listed *listed, const Listed *other)
{
    g_auto(GStrv) others = g_strsplit(other->references, "\n", -1);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **line = others; *line; line++) {
        const char *value = g_strrstr(*line, " = ");
        g_hash_table_add(known, g_strdup(*line));
        g_hash_table_add(known, g_strndup(*line, value ? (size_t)(value - *line) : 0));
    }
    GString *text = g_string_new(listed->listing);
    g_auto(GStrv) lines = g_strsplit(listed->references, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *value = g_str_has_prefix(*line, "; static ") ? g_strrstr(*line, " = ") : NULL;
        g_autofree char *field = value ? g_strndup(*line, (size_t)(value - *line)) : NULL;
        bool is_unseen = field
                             ? g_hash_table_contains(known, field)
                             : g_str_has_prefix(*line, "; catches ") || g_str_has_prefix(*line, "; indexes ");
        if (is_unseen && g_hash_table_add(known, g_strdup(*line))) {
            g_string_append_printf(text, "%s\n", *line);
        }
    }
    return text;
}

static void append_parts(GString *texts[2], const Listed *const sides[2], uint32_t parts)
{
    for (size_t side = 0; side < 2; side++) {
        for (size_t part = 0; part < COMPARED_PART_COUNT; part++) {
            g_string_append(texts[side], parts >> part & 1 ? sides[side]->parts[part] : "");
        }
    }
}

// Adds ever more detail to two symbolic listings, until they show what differs in `parts`.
static void show_hidden_differences(GString *texts[2], const Listed *const sides[2], uint32_t parts)
{
    enum {
        LISTED_PARTS = 1 << PART_CODE | 1 << PART_RODATA | 1 << PART_RELOCS
    };
    bool shows_handler =
        parts == 1 << PART_EH && strcmp(sides[0]->parts[PART_EH], sides[1]->parts[PART_EH]) == 0;
    if (!(parts & LISTED_PARTS) && !shows_handler) {
        append_parts(texts, sides, parts);
    }
    if (g_string_equal(texts[0], texts[1]) && strcmp(sides[0]->references, sides[1]->references) != 0) {
        g_string_append(texts[0], sides[0]->references);
        g_string_append(texts[1], sides[1]->references);
    }
    for (Part part = 0; part < COMPARED_PART_COUNT && g_string_equal(texts[0], texts[1]); part++) {
        if ((parts >> part & 1) && strcmp(sides[0]->parts[part], sides[1]->parts[part]) != 0) {
            append_parts(texts, sides, 1U << part);
        }
    }
    if (g_string_equal(texts[0], texts[1])) {
        g_string_append(texts[1],
                        "; a compiler-generated name above stands for other code than in the base\n");
    }
}

void listed_attach(Report *report, const ReportMethod *method, const Listed *base, const Listed *diff)
{
    const char *before = base ? base->listing : NULL;
    const char *after = diff ? diff->listing : NULL;
    if (!before || !after) {
        if (before || after) {
            report_attach(report, method, before, after, NULL);
            report_attach_values(method, before ? base->values : diff->values);
        }
        return;
    }
    g_autofree char *inlining = inline_changes(base->inlining, diff->inlining);
    if (base->references) {
        g_autoptr(GString) base_text = add_unseen_references(base, diff);
        g_autoptr(GString) diff_text = add_unseen_references(diff, base);
        show_hidden_differences((GString *[]){base_text, diff_text}, (const Listed *[]){base, diff},
                                method->parts);
        report_attach(report, method, base_text->str, diff_text->str, inlining);
    } else {
        report_attach(report, method, before, after, inlining);
    }
    report_attach_values(method, base->values);
    report_attach_values(method, diff->values);
}
