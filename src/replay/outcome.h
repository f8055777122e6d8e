// What replaying one context gave.
#pragma once

#include "jit/result.h"

typedef enum {
    VERDICT_COMPILED, // or failed just as it did when it was recorded
    VERDICT_MISSING,
    VERDICT_FAILED,
    VERDICT_CRASHED,
    VERDICT_TIMED_OUT,
    VERDICT_COUNT,
} Verdict;

// As in JSON: "compiled", "timed_out".
extern const char *const verdict_names[VERDICT_COUNT];

// The figures, which travel as they are between a worker, its supervisor and the cache.
typedef struct {
    Verdict verdict;
    Ending ending;
    uint32_t code_bytes;
    uint32_t
        mismatched_parts; // a bit for each compared Part that is not the recorded one, where that was asked
    bool was_verified;
    bool has_recorded_marks; // likewise, it made the same no-inline marks
    bool has_recorded_metrics;
    bool assumed; // its code may depend on a synthesized address or relocation hint
    bool crashed_when_recorded;
    bool is_unrecordable; // for a miss: a recording with this configuration as a variant would miss too
    bool may_inline;      // so no-inline flags can affect its code
    bool read_wrong_flag; // within this compile, it got an answer about a no-inline flag that a live run may
                          // not give
    bool borrowed_marks;  // it was told of no-inline marks that another JIT, or other settings, had made
    bool asked_pool;      // for an answer of another context
    uint64_t work;        // what Wanted.meter counted
    uint64_t nanoseconds; // in the JIT, with the answering of its questions
    uint64_t arena_bytes; // the JIT's peak
    uint64_t digests[PART_COUNT];
} Figures;

typedef struct {
    Figures figures;
    const char *detail;      // the call that missed, or why it failed; "" where it compiled
    const char *printed;     // what the JIT wrote to standard output
    Bytes parts[PART_COUNT]; // the metrics, the no-inline flags, and those that were asked for
    Bytes recorded_metrics;  // of a verified context, where they differ from parts[PART_METRICS]
} Outcome;

static inline bool outcome_is_recordable_miss(const Outcome *outcome)
{
    return outcome->figures.verdict == VERDICT_MISSING && !outcome->figures.is_unrecordable;
}

// Equal digests stand for equal parts. The code's digest also covers how the compile ended.
void outcome_digest(uint64_t digests[PART_COUNT], const Bytes parts[PART_COUNT], Ending ending,
                    uint32_t jit_status);

// A bit for each compared Part that differs.
uint32_t outcome_differing_parts(const uint64_t one[PART_COUNT], const uint64_t other[PART_COUNT]);

// "code, gc". Free it with g_free.
char *outcome_name_parts(uint32_t parts);

void outcome_write(const Outcome *outcome, Buffer *bytes);

// The outcome points into the cursor's bytes.
bool outcome_read(Outcome *outcome, Cursor *cursor);

// A copy that lasts as long as the arena.
const Outcome *outcome_keep(const Outcome *outcome, Arena *arena);
