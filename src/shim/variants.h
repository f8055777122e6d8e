// The other JITs and option sets of `collect --also-jit` and `--also-option`. Each compiles every method
// after the application's JIT has, only so that its questions get recorded: nothing that it reports reaches
// the runtime.
#pragma once

#include "deck/context.h"
#include "jit/jit.h"
#include "jit/player.h"
#include "shim/recorder.h"
#include "shim/watchdog.h"

// Loads them and adds them to the session. `primary_marks` are then kept from the runtime.
void variants_start(Session *session, const Jit *primary, Marks *primary_marks);

// What a thread needs to run them.
typedef struct {
    Player player;
    Recorder recorder;
    Answers script;
    Arena arena;
    volatile size_t running_number; // 1 + the index of the variant whose JIT is compiling, or 0
    uint8_t failure[1024];          // for ContextHead.variant_failure
} VariantRunner;

// Fills in context->variants, which hold until the next call. A zeroed runner is ready for this.
// `watched` is added to the watchdog while each variant's JIT runs.
void variants_compile(VariantRunner *runner, const Recorder *primary, Context *context,
                      WatchedCompile *watched);

// For the watchdog's thread. If the JIT of a variant is running and does not wait for the runtime, adds that
// and its answers so far to `context`, in memory from `arena`, and returns true.
bool variants_record_hang(const VariantRunner *runner, Arena *arena, Context *context);

// For a signal handler, with `is_fatal` as in crash_watch. If the JIT of a variant has crashed, adds that and
// its answers so far to `context`, and returns true.
bool variants_record_crash(VariantRunner *runner, bool is_fatal, Context *context);

void variant_runner_free(VariantRunner *runner);
