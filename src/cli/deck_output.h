// What the verbs that list or write decks print the same way.
#pragma once

#include "deck/deck_file.h"
#include "deck/inspect/statics.h"

#include <jansson.h>

// A context as `list` gives it.
json_t *head_json(uint32_t number, const ContextHead *head);

// "PATH: 12 contexts, 3.4 kB", with no line end.
void print_deck_size(FILE *stream, const char *path, DeckSize size);

// Tells whoever is about to pass a deck on what it holds. Beyond a few values, it points to the JSON.
void print_statics(FILE *stream, const Statics *statics, bool shows_values);

// Sets `static_values` and `more_static_values`.
void statics_add_to_json(const Statics *statics, json_t *object);
