// jit-analyze, for its own command line and for jit-diff.
#pragma once

#include "report/upstream_text.h"

typedef struct {
    const char *base; // a file or a folder
    const char *diff;
    const char *extension; // NULL for ".dasm"
    bool recursive;
    bool warn;
    bool concat_files;
    char **metrics;        // names, or lists with commas, NULL-terminated; NULL for CodeSize
    const char *json_path; // each may be NULL
    const char *tsv_path;
    const char *markdown_path;
    UpstreamStyle style;
} JitAnalyzeRequest;

#define JIT_ANALYZE_DEFAULTS ((JitAnalyzeRequest){.style = {.count = 20, .reconcile = true}})

// Upstream's exit statuses, which are not jitdeck's.
enum {
    JIT_ANALYZE_NO_NET_CHANGE = 0,
    JIT_ANALYZE_ERROR = 1,
    JIT_ANALYZE_NET_CHANGE = 255,
};

// Prints the summary, or one line about an error, and writes the files.
int jit_analyze_run(const JitAnalyzeRequest *request);
