// The heads of chosen contexts, sorted.
#pragma once

#include "deck/context.h"
#include "deck/selection.h"

// Numbers sort from the largest, the rest from the first. Equal ones keep the order of the deck.
typedef enum {
    ORDER_BY_CONTEXT,
    ORDER_BY_NAME,
    ORDER_BY_ASSEMBLY,
    ORDER_BY_TIER,
    ORDER_BY_IL,
    ORDER_BY_CODE,
    ORDER_BY_TIME,
    HEAD_ORDER_COUNT,
} HeadOrder;

extern const char *const head_order_names[HEAD_ORDER_COUNT];

typedef void HeadVisitor(uint32_t number, const ContextHead *head, void *state);

// Visits the first `most` in that order. `contexts` holds ContextRef, all of this deck.
bool heads_visit_in_order(const Deck *deck, const GArray *contexts, HeadOrder order, size_t most,
                          HeadVisitor *visitor, void *state, Error *error);
