// How `collect` and the processes that it records talk: through two files in the spool directory. They exist
// before the command starts, so a process can still report that the disk is full.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A Control, which every process maps and writes.
#define CONTROL_FILE "control"
// Keys and values in turn, each with its final 0, then an empty key. It names libraries to load, so a process
// of another user must not be able to write it.
#define ORDERS_FILE "orders"
#define SPOOL_SUFFIX ".spool"
#define SHIM_LIBRARY "libjitdeck-shim.so"

// The keys of ORDERS_FILE.
#define ORDER_JIT "jit"             // a library to run in place of the runtime's
#define ORDER_SPARE "spare"         // VERSION=LIBRARY, for single-file applications; repeatable
#define ORDER_LIBRARY "library"     // record only JITs whose file name starts with this
#define ORDER_ONLY "only"           // a method pattern
#define ORDER_INTERFACE "interface" // a description; repeatable
#define ORDER_VARIANT "variant"     // a library, or "" for the application's JIT; repeatable
#define ORDER_OPTION "option"       // a setting of the latest variant; repeatable

enum {
    CONTROL_MAX_PROBLEMS = 64,
    CONTROL_PROBLEM_SIZE = 1020,
};

typedef enum {
    PROBLEM_NONE,
    PROBLEM_UNRECORDED, // a process or a compile was left out, for a stated reason
    PROBLEM_LOST,       // a spool could not be written, which fails the recording
    PROBLEM_VARIANT,    // plus a variant's place in the orders: "'LABEL': why a process could not use it"
} ProblemKind;

typedef struct {
    atomic_uint kind; // ProblemKind; set last
    char text[CONTROL_PROBLEM_SIZE];
} Problem;

typedef struct {
    atomic_uint closed; // `collect` has ended, so processes that outlive it stop writing
    atomic_uint process_count;
    atomic_uint lost_count;
    atomic_uint used_variants; // a bit for each, in the orders, that some process could use
    atomic_uint problem_count; // may pass CONTROL_MAX_PROBLEMS
    Problem problems[CONTROL_MAX_PROBLEMS];
    atomic_int command_process_id; // 0 unless `collect` runs a command
} Control;

// Maps the whole file `name` in `directory`, and keeps no descriptor. Returns NULL if it cannot be opened, or
// has fewer than `min_size` bytes.
void *control_map_file(const char *directory, const char *name, size_t min_size, bool is_writable);

// Adds a problem, unless `control` has one with the same `message`. Safe in any thread and after vfork.
void control_add_problem(Control *control, ProblemKind kind, const char *message);
