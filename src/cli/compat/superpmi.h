// What a superpmi command line asks for.
#pragma once

#include "deck/reader.h"
#include "replay/supervisor.h"

typedef struct {
    const char *jit;     // NULL where there is no second one
    GPtrArray *forced;   // of "NAME=VALUE"; both end with NULL
    GPtrArray *defaults; // for what the recording did not set
} SuperpmiJit;

typedef struct {
    SuperpmiJit jits[2];
    const char *input;
    const char *numbers;
    char *hash;
    const char *stream;
    const char *failure_list;
    const char *diff_list;
    const char *details;
    const char *repro_prefix;
    bool diffs;
    bool ignores_stored_settings;
    bool stops_on_error;
    bool stops_on_miss;
    unsigned failure_limit; // 0 for none
    unsigned repeats;
    Crew crew;
} SuperpmiJob;

// `decks` holds the job's one deck. Each returns the exit status.
int superpmi_run(const SuperpmiJob *job, const GPtrArray *decks);
int superpmi_stream(const SuperpmiJob *job, const GPtrArray *decks);

// Upstream's ReplayResult, whose numbers the streaming protocol prints.
typedef enum {
    SUPERPMI_SUCCESS,
    SUPERPMI_ERROR,
    SUPERPMI_MISS,
} SuperpmiResult;

static inline SuperpmiResult superpmi_result(const Outcome *outcome)
{
    Verdict verdict = outcome->figures.verdict;
    return verdict == VERDICT_COMPILED  ? SUPERPMI_SUCCESS
           : verdict == VERDICT_MISSING ? SUPERPMI_MISS
                                        : SUPERPMI_ERROR;
}

Side *superpmi_side(const SuperpmiJob *job, const SuperpmiJit *jit, const GPtrArray *decks,
                    const GArray *contexts, Error *error);

// Prints what that JIT of the job printed, and why it did not compile the context.
void superpmi_tell(const SuperpmiJob *job, size_t jit, uint32_t number, const ContextHead *head,
                   const Outcome *outcome);

// Of its questions and answers, uncompressed.
static inline size_t superpmi_context_size(const Context *context)
{
    size_t size = 0;
    for (size_t i = 0; i < context->asked.count; i++) {
        size += context->asked.entries[i]->size;
    }
    return size;
}
