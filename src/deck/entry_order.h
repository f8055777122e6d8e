// Which entry tends to come after which, as the writer and the reader of a segment both learn it. Entries are
// numbered from 1, and 0 stands for the start of a context.
#pragma once

#include "base/inline.h"
#include "base/memory.h"

enum {
    ORDER_USED = 1,     // by the context at hand
    ORDER_LENDABLE = 2, // for the reader: its handles last
    ORDER_FOLLOWER_SHIFT = 2,
    ORDER_MARKS = ORDER_USED | ORDER_LENDABLE,
};

// It is small, so that following it stays in the processor's cache.
typedef struct {
    VECTOR(uint32_t) links; // for each entry, its marks and the entry that came after it last time
    VECTOR(uint32_t) used;
    uint32_t previous;
} EntryOrder;

static inline void order_start_segment(EntryOrder *order)
{
    order->links.count = order->used.count = order->previous = 0;
    VECTOR_PUSH(&order->links, 0);
}

static inline void order_start_context(EntryOrder *order)
{
    for (size_t i = 0; i < order->used.count; i++) {
        order->links.items[order->used.items[i]] &= ~(uint32_t)ORDER_USED;
    }
    order->used.count = order->previous = 0;
}

// Before a list of that many entries.
static inline void order_reserve(EntryOrder *order, size_t count)
{
    VECTOR_RESERVE(&order->links, count);
    VECTOR_RESERVE(&order->used, count);
}

// A context holds an entry once, so those that it has are passed over.
ALWAYS_INLINE uint32_t order_predict(const EntryOrder *order)
{
    enum {
        MOST_PASSED = 12
    };
    const uint32_t *links = order->links.items;
    uint32_t predicted = links[order->previous] >> ORDER_FOLLOWER_SHIFT;
    for (int passed = 0; passed < MOST_PASSED && (links[predicted] & ORDER_USED); passed++) {
        predicted = links[predicted] >> ORDER_FOLLOWER_SHIFT;
    }
    return predicted;
}

// Notes the next entry, where `predicted` was expected, and gives its number. That is `named`, or if it is
// new, the next one, with `named` as its template.
ALWAYS_INLINE uint32_t order_note(EntryOrder *order, uint32_t predicted, uint32_t named, bool is_new,
                                  uint32_t marks)
{
    uint32_t *links = order->links.items;
    uint32_t number = (uint32_t)pick(is_new, order->links.count, named);
    uint32_t link = links[named];
    links[number] =
        (uint32_t)pick(is_new, pick(named, link & ~(uint32_t)ORDER_MARKS, 0), link) | ORDER_USED | marks;
    order->links.count += is_new;
    link = links[order->previous];
    links[order->previous] =
        (uint32_t)pick(number == predicted, link, number << ORDER_FOLLOWER_SHIFT | (link & ORDER_MARKS));
    return order->used.items[order->used.count++] = order->previous = number;
}

static inline void order_free(EntryOrder *order)
{
    free(order->links.items);
    free(order->used.items);
}
