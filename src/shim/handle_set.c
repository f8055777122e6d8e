#include "shim/handle_set.h"

#include "base/memory.h"

enum {
    LEAST_PLACES = 1 << 10
};

static HandleTable *grow(HandleTable *old)
{
    size_t count = old ? 2 * (old->mask + 1) : LEAST_PLACES;
    HandleTable *table = memory_zeroed(1, sizeof *table + count * sizeof *table->places);
    table->outgrown = old;
    table->mask = count - 1;
    for (size_t i = 0; old && i <= old->mask; i++) {
        uint64_t member = old->places[i];
        if (member) {
            atomic_store_explicit(handle_table_place(table, member), member, memory_order_relaxed);
        }
    }
    return table;
}

void handle_set_add(HandleSet *set, uint64_t handle)
{
    pthread_mutex_lock(&set->lock);
    HandleTable *table = set->table;
    if (!table || set->count * 2 > table->mask) {
        set->table = table = grow(table);
    }
    set->count += atomic_exchange(handle_table_place(table, handle), handle) != handle;
    pthread_mutex_unlock(&set->lock);
}
