// Where a dotnet/runtime checkout keeps what it has built. Free each path with g_free.
#pragma once

#include "base/error.h"

typedef struct {
    const char *architecture; // NULL for this machine's
    const char *build;        // NULL for the first that exists
} CheckoutFlavour;

// The checkout that holds the working folder, or NULL.
char *checkout_around_us(void);

// The folders of the JITs in one or two checkouts, of one kind of build: Checked, else Debug. A NULL root
// gets none.
bool checkout_find_jits(const char *const roots[2], CheckoutFlavour flavour, char *folders[2], Error *error);

// The test tree, or its Core_Root: Release, else Checked, else Debug.
char *checkout_find_tests(const char *root, CheckoutFlavour flavour, Error *error);
char *checkout_find_core_root(const char *root, CheckoutFlavour flavour, Error *error);

// The folder of crossgen2 in a Core_Root or in a folder of JITs, which may be NULL; NULL where there is none.
char *checkout_find_crossgen(const char *folder);
