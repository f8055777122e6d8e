// A process that replays ranges of a list of contexts, as its supervisor sees it. The two share a page that
// tells which context is being compiled, so nothing has to run in a worker that has crashed.
#pragma once

#include "deck/selection.h"
#include "replay/performer.h"

#include <sys/types.h>

// A worker is forked, so it has all of this as it was then.
typedef struct {
    const GPtrArray *decks;
    const ContextRef *contexts;
    Wanted wanted;
} Assignment;

typedef struct Desk Desk;

typedef struct {
    const Configuration *configuration; // NULL where there is no process
    pid_t process;
    int channel; // readable once the worker has paused or ended
    int results;
    int printed;
    Desk *desk;
    uint64_t bytes_at_start;
} Worker;

typedef struct {
    uint32_t next; // indexes into Assignment.contexts
    uint32_t end;
} Range;

// Waits until its JIT has started, at most `timeout` seconds. `guid` gets the JIT's.
bool worker_start(Worker *worker, const Configuration *configuration, const Assignment *assignment,
                  double timeout, char guid[GUID_TEXT_SIZE], Error *error);

// For a worker that has paused. It pauses again at the end of the range, or earlier where it has much to hand
// in.
void worker_assign(Worker *worker, Range range);

// What it has not begun.
Range worker_remaining(const Worker *worker);

// Takes the later half of that away. The result is empty where too little is left.
Range worker_split(Worker *worker, uint32_t least);

// Whether it is inside a compile, that of the context before those remaining.
bool worker_is_compiling(const Worker *worker);

// Resident memory, less what it had from its supervisor and from starting the JIT.
uint64_t worker_added_bytes(const Worker *worker);

typedef enum {
    WORKER_PAUSED,
    WORKER_GAVE_UP, // on a damaged deck; sets the error
    WORKER_DIED,
} WorkerNews;

// Call it once the channel is readable.
WorkerNews worker_news(Worker *worker, Error *error);

// From a worker that has paused or been killed: the outcomes since it was assigned, as by outcome_write, and
// what the JIT has printed in the compile at hand.
void worker_take_outcomes(Worker *worker, Buffer *outcomes, Buffer *printed);

// Makes sure that the process is gone, and says how it ended: "crashed with SIGSEGV". Free that with g_free.
char *worker_kill(Worker *worker);

// Ends a worker that has paused or been killed, and zeroes it. Accepts a zeroed one.
void worker_stop(Worker *worker);
