#include "deck/no_inline_graph.h"

#include "deck/no_inline_keys.h"

enum {
    MAX_FLAGS_AND_READS = 1 << 25
};

typedef struct {
    NoInlineGraph *graph;
    WordMap flags_by_key;          // 1 + an index into graph->flags
    VECTOR(uint64_t) pending_keys; // for each read, its key if that did not resolve at once, else 0
} GraphLoader;

static bool has_capacity(const NoInlineGraph *graph)
{
    return graph->flags.count + graph->reads.count < MAX_FLAGS_AND_READS;
}

// Of several equal setters, a reader gets the latest before it, which is in its own process if that has one.
static void add_read(GraphLoader *loader, uint64_t key)
{
    uint64_t flag_number = key ? word_map_get(&loader->flags_by_key, key) : 0;
    VECTOR_PUSH(&loader->graph->reads, flag_number ? (uint32_t)flag_number - 1 : NO_INLINE_UNKNOWN_FLAG);
    VECTOR_PUSH(&loader->pending_keys, flag_number ? 0 : key);
}

static void add_context(GraphLoader *loader, const Session *session, ContextRef context,
                        const ContextHead *head)
{
    NoInlineGraph *graph = loader->graph;
    Cursor methods = cursor_over(head->set_flags);
    for (uint64_t index = 0, method; has_capacity(graph) && (method = cursor_number(&methods)) != 0;
         index++) {
        VECTOR_PUSH(&graph->flags, (NoInlineFlag){.method = method, .setter = context});
        *word_map_slot(&loader->flags_by_key, no_inline_key_by_setter(session, head, index)) =
            graph->flags.count;
        *word_map_slot(&loader->flags_by_key, no_inline_key_by_method(session, method)) = graph->flags.count;
    }
    for (Cursor keys = cursor_over(head->inherited_flags); has_capacity(graph) && cursor_left(&keys) > 0;) {
        add_read(loader, cursor_fixed64(&keys));
    }
    if ((head->flags & CONTEXT_INHERITED_MARKS) && head->inherited_flags.size == 0) {
        add_read(loader, 0);
    }
    VECTOR_PUSH(&graph->nodes, (NoInlineNode){.flag_end = (uint32_t)graph->flags.count,
                                              .read_end = (uint32_t)graph->reads.count});
}

static bool add_deck(GraphLoader *loader, DeckReader *reader, const Deck *deck, uint32_t deck_index,
                     Error *error)
{
    loader->graph->first_nodes[deck_index] = loader->graph->nodes.count;
    for (uint32_t number = 1; number <= deck->context_count; number++) {
        const ContextHead *head = deck_read_head(reader, deck, number, error);
        if (!head) {
            return false;
        }
        add_context(loader, &deck->sessions.items[deck_segment_of(deck, number)->session],
                    (ContextRef){.deck = deck_index, .number = number}, head);
        if (!has_capacity(loader->graph)) {
            return FAIL(error,
                        "%s: the decks are past the limit of %d settings and readings of no-inline flags",
                        deck->path, MAX_FLAGS_AND_READS);
        }
    }
    return true;
}

bool no_inline_graph_load(NoInlineGraph *graph, const GPtrArray *decks, Error *error)
{
    GraphLoader loader = {.graph = graph};
    g_autoptr(DeckReader) reader = deck_reader_new();
    graph->first_nodes = g_new0(size_t, decks->len);
    VECTOR_PUSH(&graph->nodes, (NoInlineNode){0});
    bool ok = true;
    for (guint i = 0; ok && i < decks->len; i++) {
        ok = add_deck(&loader, reader, decks->pdata[i], i, error);
    }
    for (size_t i = 0; i < loader.pending_keys.count; i++) {
        uint64_t key = loader.pending_keys.items[i];
        uint64_t flag_number = key ? word_map_get(&loader.flags_by_key, key) : 0;
        if (flag_number) {
            graph->reads.items[i] = (uint32_t)flag_number - 1;
        }
    }
    word_map_free(&loader.flags_by_key);
    free(loader.pending_keys.items);
    return ok;
}

void no_inline_graph_free(NoInlineGraph *graph)
{
    g_free(graph->first_nodes);
    free(graph->nodes.items);
    free(graph->flags.items);
    free(graph->reads.items);
}
