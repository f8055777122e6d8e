// The command line of `jit-diff diff`, with its defaults from config.json and from a checkout filled in.
#pragma once

#include "cli/compat/jit_diff_config.h"
#include "report/upstream_sums.h"

typedef struct {
    bool is_wanted[SIDE_COUNT];
    char *jits[SIDE_COUNT]; // NULL for the runtime's or crossgen2's own
    char *folder;           // OUTPUT/TAG
    char *core_root;        // NULL for the framework that goes with the compiler
    char *test_root;
    char **assemblies; // may be NULL
    gboolean corelib;
    gboolean frameworks;
    gboolean benchmarks;
    gboolean tests;
    gboolean no_analysis;
    gboolean tsv;
    char *metrics;
    size_t count;
} DiffOptions;

// Also fills in dasm_request. It prints the defaults that it computes. The result lasts.
const DiffOptions *diff_options_read(char **argv, const DiffConfig *config, Error *error);
