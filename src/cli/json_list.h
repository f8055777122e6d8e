// A JSON document on standard output whose first member is an array, printed as it is made.
#pragma once

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    const char *key;
    bool is_open;
} JsonList;

// Both free their JSON. `rest` is an object with the document's other members.
void json_list_add(JsonList *list, json_t *item);
void json_list_end(JsonList *list, json_t *rest);
