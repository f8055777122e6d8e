// Stands in for the runtime: answers a JIT's questions from entries, and takes its result.
#pragma once

#include "iface/translation.h"
#include "jit/guess.h"
#include "jit/objects.h"
#include "jit/printed_signature.h"
#include "jit/result.h"
#include "jit/settings.h"
#include "jit/trap.h"

// What stays the same for all compiles of one recorded process under one JIT.
typedef struct {
    const Interface *interface; // the JIT's
    Translation translation;
    uint32_t machine;
    bool ahead_of_time;
    uint64_t removed_features[2];
    uint64_t wanted_features[2];
    MethodTable table;
} Stage;

void stage_prepare(Stage *stage, const Interface *interface, const Interface *recorded, uint32_t machine,
                   bool ahead_of_time, Settings options);

// What one compile is answered from.
typedef struct {
    Answers *answers; // gains what is made up
    uint64_t code_address;
    bool is_transient; // its handles may have meant something else to other compiles
    // For what `answers` lack: the live runtime, or else other compiles. Both may be NULL.
    JitInfo *runtime;
    const Pool *(*get_pool)(void *state, uint32_t call);
    void *pool_state;
    void (*note_loan)(void *pool_state, const Entry *entry); // told of what `answers` gain so; may be NULL
    // False where the method's naming has the runtime's own answers instead. May be NULL.
    bool (*get_printed_signature)(void *pool_state, uint64_t method, PrintedSignature *signature);
    uint32_t context_index; // in the segment that `get_pool` draws on
} Script;

typedef struct {
    const char *missed;   // the question that had no answer, or NULL. Then only `assertion` is meaningful.
    bool is_unrecordable; // the runtime could not answer `missed` either
    Ending ending;
    uint32_t jit_status;
    uint32_t code_bytes;
    bool assumed;          // it used a synthesized address or hint that may not be the runtime's
    const char *assertion; // the first that failed, or NULL
} Performance;

typedef struct {
    Responder responder;
    const Stage *stage;
    Script script;
    Performance performance;
    Result result;
    Arena arena;
    Draft question;
    WordMap made_up;
    PrintedSignature printed_signature;
    Trap *trap;
    bool resized_vectors;
} Player;

// A zeroed player is ready for use. `info` is what the JIT talks to: NULL for the player itself, or an object
// that forwards to player->responder. The performance and player->result hold until the next compile.
const Performance *player_compile(Player *player, const Stage *stage, const Script *script,
                                  JitCompiler *compiler, JitInfo *info);
void player_free(Player *player);
