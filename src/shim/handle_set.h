// A set of handles that all of the application's threads share. Only adding takes the lock.
#pragma once

#include "base/hash.h"
#include "base/inline.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct HandleTable HandleTable;

struct HandleTable {
    HandleTable *outgrown; // never freed, as a thread may still be reading it
    size_t mask;
    _Atomic uint64_t places[]; // 0 for a free one
};

typedef struct {
    pthread_mutex_t lock;
    HandleTable *_Atomic table; // NULL while it is empty
    size_t count;
} HandleSet;

// The handle's place, or else the free one for it.
static inline _Atomic uint64_t *handle_table_place(HandleTable *table, uint64_t handle)
{
    for (size_t index = hash_mix(0, handle);; index++) {
        _Atomic uint64_t *place = &table->places[index & table->mask];
        uint64_t member = *place;
        if (member == handle || member == 0) {
            return place;
        }
    }
}

// A table that has been taken from its set, and may be NULL, can lack what was added since.
static inline bool handle_table_has(HandleTable *table, uint64_t handle)
{
    return table && handle && *handle_table_place(table, handle) == handle;
}

ALWAYS_INLINE void handle_table_prefetch(const HandleTable *table, uint64_t handle)
{
    if (table) {
        __builtin_prefetch((const void *)&table->places[hash_mix(0, handle) & table->mask]);
    }
}

static inline bool handle_set_has(const HandleSet *set, uint64_t handle)
{
    return handle_table_has(set->table, handle);
}

void handle_set_add(HandleSet *set, uint64_t handle);
