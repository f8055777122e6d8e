// Records the .NET processes that are started with its environment, and makes one deck of them.
#pragma once

#include "deck/packer.h"
#include "os/command.h"

#include <glib.h>
#include <stdint.h>

// Each list is NULL-terminated, and anything may be NULL.
typedef struct {
    const char *jit;     // a library to run in place of the runtime's
    const char *library; // record only JITs whose file name starts with this
    char *const *only;   // method patterns
    char *const *also_jits;
    char *const *also_options;
    char *const *descriptions;      // of interface versions that are not built in
    char *const *also_jit_settings; // for also_jits where they ask with none of also_options
    bool hides_spool; // for collector_run_command; otherwise the spool directory is beside the deck
} Orders;

// collector_start refuses more than SESSION_MAX_VARIANTS.
size_t collector_count_variants(const Orders *orders);

typedef struct Collector Collector;

// Makes a spool directory. Where that fails for want of room or of rights, the status is
// STATUS_FAILED.
Collector *collector_start(const char *deck_path, const Orders *orders, Error *error);

// Takes an environment, as from g_get_environ, and returns it with what recording needs.
char **collector_environment(const Collector *collector, char **environment);

// Runs the user's command in that environment, as command_run does. A process that it leaves running makes
// the deck incomplete.
bool collector_run_command(Collector *collector, char *const *argv, CommandEnd *end, Error *error);

// The spool folder, which is private and goes with the collector. Other files may be put there.
const char *collector_folder(const Collector *collector);

// How many processes have begun to record.
uint32_t collector_process_count(const Collector *collector);

// It is applied by collector_finish.
void collector_set_filter(Collector *collector, PackFilter filter);

typedef struct {
    uint32_t contexts; // no deck is written where there are none
    uint32_t processes;
    uint64_t bytes;
    bool is_complete;                // every process was recorded to its end, and nothing is lost
    bool has_lost;                   // a process could not write all that it compiled
    bool lacks_variant;              // no process could use one of them
    GPtrArray *problems;             // lines for the user; free it with g_ptr_array_unref
    uint32_t reported_problem_count; // the first of `problems`, which the processes reported themselves
} Collected;

// Both free the collector. Where the deck cannot be written the spool folder stays, and the error says so.
bool collector_finish(Collector *collector, Collected *collected, Error *error);
void collector_abandon(Collector *collector);
