#include "cli/json_list.h"

#include <stdlib.h>

// Jansson writes to a stream a few bytes at a time.
static void put(json_t *value, size_t flags)
{
    char *text = json_dumps(value, flags);
    fputs(text, stdout);
    free(text);
    json_decref(value);
}

void json_list_add(JsonList *list, json_t *item)
{
    if (list->is_open) {
        fputs(",\n", stdout);
    } else {
        printf("{\"%s\": [\n", list->key);
    }
    list->is_open = true;
    put(item, 0);
}

void json_list_end(JsonList *list, json_t *rest)
{
    if (!list->is_open) {
        printf("{\"%s\": [", list->key);
    }
    fputs(json_object_size(rest) > 0 ? "\n], " : "\n]", stdout);
    put(rest, JSON_EMBED);
    puts("}");
}
