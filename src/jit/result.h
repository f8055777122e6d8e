// What a compile made, as one byte string for each part. The strings do not depend on where the code was
// placed, so two results are equal where their parts are. docs/deck-format.md gives each part's form.
#pragma once

#include "base/word_map.h"
#include "iface/step.h"
#include "jit/allocation.h"
#include "jit/answers.h"

// Decks store these numbers.
typedef enum {
    ENDING_COMPILED,
    ENDING_REFUSED, // the JIT returned an error
    ENDING_THREW,   // an exception from the runtime ended the compile
    ENDING_CRASHED,
    ENDING_UNFINISHED, // the JIT was still running when the process ended
    ENDING_COUNT,
} Ending;

// Such a context has only the answers that the JIT got before it crashed or hung.
static inline bool ending_is_jit_failure(Ending ending)
{
    return ending == ENDING_CRASHED || ending == ENDING_UNFINISHED;
}

// setMethodAttribs.
enum {
    MARK_BAD_INLINEE = 0x01,
    MARK_SWITCHED_TO_MIN_OPTS = 0x08,
    MARK_SWITCHED_TO_OPTIMIZED = 0x10,
};

typedef struct {
    uint32_t section; // the index of a Section
    uint32_t offset;
    uint32_t type;
    int32_t delta;
    uint32_t target_section; // 1 + the index of a Section, or 0 for a target outside the method
    uint64_t target;         // an offset, or an address outside
    uint64_t filled_in;      // the bits that the runtime's patch covers; not stored
} Relocation;

typedef struct {
    const Interface *interface;
    uint32_t machine;
    VECTOR(Section) sections;
    Bytes gc_info;
    VECTOR(Relocation) relocations;
    uint32_t marks; // all that the JIT set, on any method
    Buffer parts[PART_COUNT];
    Draft report;
    WordMap aliases;
} Result;

void result_start(Result *result, const Interface *interface, uint32_t machine);

// For the two functions below.
void result_add_report(Result *result, const Call *call, const Frame frame);
void result_add_decision(Result *result, bool is_tail_call, const Frame frame);
void result_add_mark(Result *result, const Frame frame);
void result_add_metric(Result *result, const Frame frame);
void result_add_relocation(Result *result, const Frame frame);
void result_add_sections(Result *result, const Call *call, const Frame frame);

// For every call that is not a question, before it is passed on or answered.
ALWAYS_INLINE void result_before_call(Result *result, const Call *call, const Frame frame)
{
    if (call->role == ROLE_REPORT) {
        result_add_report(result, interface_whole_call(result->interface, call), frame);
    } else if (call->role == ROLE_INLINING || call->role == ROLE_TAIL_CALL) {
        result_add_decision(result, call->role == ROLE_TAIL_CALL, frame);
    } else if (call->role == ROLE_MARK) {
        result_add_mark(result, frame);
    } else if (call->role == ROLE_METRIC) {
        result_add_metric(result, frame);
    }
}

// And after.
ALWAYS_INLINE void result_after_call(Result *result, const Call *call, const Frame frame)
{
    if (call->role == ROLE_RELOCATION) {
        result_add_relocation(result, frame);
    } else if (call->role == ROLE_ALLOCATE_GC_INFO) {
        result->gc_info = (Bytes){memset(frame_pointer(frame[0]), 0, frame[1]), frame[1]};
    } else if (call->role == ROLE_ALLOCATE_CODE) {
        result_add_sections(result, interface_whole_call(result->interface, call), frame);
    }
}

// Copies the code and data into `arena`, so that the result does not see later writes to them.
void result_snapshot_sections(Result *result, Arena *arena);

// After a successful compile. `answers` tell which addresses stand for the same thing.
void result_finish(Result *result, uint32_t code_size, const Answers *answers);

void result_free(Result *result);

// Reading the parts. Each returns false at the end of the part.

// `relocation` starts zeroed, and keeps the previous one.
bool result_next_relocation(Cursor *relocs, Relocation *relocation);

typedef struct {
    bool is_tail_call; // else inlining
    int32_t verdict;   // CorInfoInline or CorInfoTailCall; negative for a refusal
    uint64_t caller;
    uint64_t callee; // 0 for an indirect call
    const char *reason;
} Decision;

bool result_next_decision(Cursor *decisions, Decision *decision);
bool result_next_metric(Cursor *metrics, const char **name, Bytes *value);
