// One recorded process: its JIT, and what that ran under.
#pragma once

#include "iface/interface.h"
#include "jit/settings.h"

enum {
    SESSION_MAX_VARIANTS = 16,
    SESSION_MAX_SETTINGS = 4096,
};

// Another JIT or other options, whose questions were put to the runtime too.
typedef struct {
    uint64_t configuration; // configuration_hash
    const char *label;
} Variant;

typedef struct {
    const Interface *interface; // from the deck, so for reading only
    uint64_t process;           // random; handles mean the same only within one process
    const char *jit_path;       // for people; it is never loaded
    const char *jit_build_id;
    uint64_t jit_hash;
    uint32_t machine;
    uint32_t target_os; // 1 + what setTargetOS was given, or 0 where it was not called
    bool ahead_of_time;
    bool cut_short; // the process was killed, or could not write all it compiled
    Settings settings;
    Variant variants[SESSION_MAX_VARIANTS];
    size_t variant_count;
    // Those mapped at exit, as address_space_list_assemblies lists them. Use deck_read_assemblies for a
    // deck's session.
    Bytes assemblies;
    uint64_t
        assemblies_frame_offset; // of the session's frame, if a deck's index leaves the list out; otherwise 0

    // Optional fields. Each is zero in a session of format 1.
    uint32_t process_id;
    const char *program_name;         // NULL exactly if `process_id` is 0
    uint64_t start_unix_microseconds; // when recording started, just before the first compile
    uint64_t start_clock_nanoseconds; // the same instant by clock_nanoseconds
    Bytes unknown_fields;             // the optional fields of later releases, as stored
} Session;

// Returns the index of the variant with that configuration_hash, or SIZE_MAX.
size_t session_find_variant(const Session *session, uint64_t configuration);

// All but the interface.
void session_write(const Session *session, Buffer *bytes);

// Consumes all of `cursor`. The session points into the cursor's bytes and the arena.
void session_read(Session *session, Cursor *cursor, Arena *arena);
