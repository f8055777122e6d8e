#include "deck/inspect/head_order.h"

#include "deck/reader.h"

const char *const head_order_names[HEAD_ORDER_COUNT] = {"context", "name", "assembly", "tier",
                                                        "il",      "code", "time"};

typedef struct {
    ContextHead head;
    uint32_t number;
} Row;

static int compare_numbers(uint32_t one, uint32_t other)
{
    return (one > other) - (one < other);
}

static int compare_heads(const ContextHead *one, const ContextHead *other, HeadOrder order)
{
    switch (order) {
    case ORDER_BY_NAME:
        return strcmp(one->name, other->name);
    case ORDER_BY_ASSEMBLY:
        return strcmp(one->assembly, other->assembly);
    case ORDER_BY_TIER:
        return strcmp(tier_names[one->tier], tier_names[other->tier]);
    case ORDER_BY_IL:
        return compare_numbers(other->il_bytes, one->il_bytes);
    case ORDER_BY_CODE:
        return compare_numbers(other->code_bytes, one->code_bytes);
    default:
        return compare_numbers(other->microseconds, one->microseconds);
    }
}

static int compare_rows(const void *left, const void *right, void *order)
{
    return compare_heads(&((const Row *)left)->head, &((const Row *)right)->head, *(HeadOrder *)order);
}

bool heads_visit_in_order(const Deck *deck, const GArray *contexts, HeadOrder order, size_t most,
                          HeadVisitor *visitor, void *state, Error *error)
{
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 16);
    for (guint i = 0; i < contexts->len && (order != ORDER_BY_CONTEXT || i < most); i++) {
        uint32_t number = g_array_index(contexts, ContextRef, i).number;
        const ContextHead *head = deck_read_head(reader, deck, number, error);
        if (!head) {
            return false;
        }
        if (order == ORDER_BY_CONTEXT) {
            visitor(number, head, state);
            continue;
        }
        Row row = {*head, number};
        row.head.name = g_string_chunk_insert(texts, head->name);
        row.head.assembly = g_string_chunk_insert_const(texts, head->assembly);
        g_array_append_val(rows, row);
    }
    g_array_sort_with_data(rows, compare_rows, &order);
    for (guint i = 0; i < MIN(rows->len, most); i++) {
        const Row *row = &g_array_index(rows, Row, i);
        visitor(row->number, &row->head, state);
    }
    return true;
}
