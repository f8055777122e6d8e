#include "base/word_map.h"

#include "base/memory.h"

enum {
    LEAST_CAPACITY = 128
};

void word_map_grow(WordMap *map)
{
    WordMap old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : LEAST_CAPACITY;
    map->pairs = memory_zeroed(map->capacity, sizeof *map->pairs);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.pairs[i].key) {
            *word_map_place(map, old.pairs[i].key) = old.pairs[i];
        }
    }
    free(old.pairs);
}

void word_map_clear(WordMap *map)
{
    // One huge use must not make every later clearing slow.
    if (map->capacity > 8 * LEAST_CAPACITY && map->count < map->capacity / 16) {
        word_map_free(map);
    } else if (map->count > 0) {
        memset(map->pairs, 0, map->capacity * sizeof *map->pairs);
        map->count = 0;
    }
}

void word_map_free(WordMap *map)
{
    free(map->pairs);
    *map = (WordMap){0};
}
