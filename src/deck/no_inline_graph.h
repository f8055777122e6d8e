// Which context set each no-inline flag in a list of decks, and which contexts read it.
#pragma once

#include "deck/reader.h"
#include "deck/selection.h"

typedef struct {
    uint64_t method;
    ContextRef setter;
} NoInlineFlag;

// In NoInlineGraph.reads, for a flag whose setter is in none of the decks or was not recorded (format 1).
#define NO_INLINE_UNKNOWN_FLAG UINT32_MAX

// The indexes from `start` up to `end`.
typedef struct {
    uint32_t start;
    uint32_t end;
} IndexRange;

typedef struct {
    uint32_t flag_end; // its flags start where those of the previous node end
    uint32_t read_end; // likewise
} NoInlineNode;

typedef struct {
    size_t *first_nodes;        // by deck
    VECTOR(NoInlineNode) nodes; // a zeroed one, then one for each context
    VECTOR(NoInlineFlag) flags;
    VECTOR(uint32_t) reads; // indexes into `flags`
} NoInlineGraph;

// Reads the heads of all contexts into the zeroed `graph`. Free it even if this fails.
bool no_inline_graph_load(NoInlineGraph *graph, const GPtrArray *decks, Error *error);
void no_inline_graph_free(NoInlineGraph *graph);

static inline size_t no_inline_graph_get_node(const NoInlineGraph *graph, ContextRef context)
{
    return graph->first_nodes[context.deck] + context.number - 1;
}

// The range in `graph->flags` of those that `context` set.
static inline IndexRange no_inline_graph_get_flags(const NoInlineGraph *graph, ContextRef context)
{
    const NoInlineNode *node = &graph->nodes.items[no_inline_graph_get_node(graph, context)];
    return (IndexRange){.start = node[-1].flag_end, .end = node->flag_end};
}

// The range in `graph->reads` of those that `context` read.
static inline IndexRange no_inline_graph_get_reads(const NoInlineGraph *graph, ContextRef context)
{
    const NoInlineNode *node = &graph->nodes.items[no_inline_graph_get_node(graph, context)];
    return (IndexRange){.start = node[-1].read_end, .end = node->read_end};
}
