// What the user asked to replay with, worked out for each recorded process: which JIT fits it, under which
// settings.
#pragma once

#include "deck/selection.h"
#include "replay/performer.h"

typedef struct {
    const char *jit; // as for jits_resolve; NULL for the recording JIT
    Settings options;
    bool ignores_recorded_settings;
    bool allows_unread_options; // else one that the JIT does not read is an error
    Settings defaults;          // options that yield to recorded settings, and to `options`
} SideRequest;

typedef struct Side Side;

// Only the processes of `contexts`, an array of ContextRef, need a JIT. The decks must outlast the side.
Side *side_new(const SideRequest *request, const GPtrArray *decks, const GArray *contexts, Error *error);
void side_free(Side *side); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Side, side_free)

// The same JITs, made to print each method's listing. It must not outlast `side`.
Side *side_for_listings(const Side *side, bool diffable);

const GPtrArray *side_decks(const Side *side);
const Session *side_session(const Side *side, ContextRef context);

// NULL where the JIT that the user named is of another .NET version than the context.
const Configuration *side_configuration(const Side *side, ContextRef context);

// Whether the context was recorded by just that JIT under just those settings.
bool side_is_recorder(const Side *side, ContextRef context);

// Whether the context's answers have the no-inline flags that this side would set itself: it was the
// recording JIT or a variant, or crossgen2 compiled the context, which keeps no flags.
bool side_has_own_flags(const Side *side, ContextRef context);

// Gives the session of `context` the configuration of the session of `equivalent`, if it has none because no
// context of it was selected. Both must have been recorded by the same JIT under the same settings.
void side_share_configuration(const Side *side, ContextRef context, ContextRef equivalent);

// Whether an option makes the JIT print, and whether to a file, which workers would write over one another.
bool side_prints(const Side *side);
bool side_writes_files(const Side *side);

// For people: "10.0.0 JitEdgeProfiling=0".
const char *side_label(const Side *side);

// Stands for every JIT and setting that is in use.
uint64_t side_hash(const Side *side);

// Sentences that the user should read, such as that the recording JIT was not found.
const GPtrArray *side_notes(const Side *side);

// Starts the library in a worker, to see that it is a JIT and of which interface.
bool jit_probe(const char *path, char guid[GUID_TEXT_SIZE], Error *error);

// Likewise, whether it reads that NAME=VALUE.
bool jit_takes_option(const char *path, const char *option);
