// What a merge reads: decks, and the folders that an unfinished `collect` leaves.
#pragma once

#include "deck/edit/salvage.h"

// Turns files, folders and glob patterns into paths, in a fixed order. A folder stands for each .deck file
// below it. The spool folders below it may still be in use: they are left out, and added to `passed_over`.
GPtrArray *merge_inputs_find(char *const *operands, GPtrArray *passed_over, Error *error);

// Opens and verifies one. With `losses`, it salvages what is damaged. *is_original tells whether deck_open
// would give the same again, at little cost.
Deck *merge_input_open(const char *path, Losses *losses, bool *is_original, Error *error);
