// Replays contexts into one JIT, in this process. A process can have one performer, which lasts until it
// ends.
#pragma once

#include "deck/reader.h"
#include "deck/symbols.h"
#include "jit/jit.h"
#include "jit/player.h"
#include "replay/loans.h"
#include "replay/meter.h"
#include "replay/outcome.h"

// One JIT under one list of settings.
typedef struct {
    const char *jit_path;
    Settings settings; // all of them
    Settings options;  // those among them that the user gave
    bool checks_options;
    uint32_t target_os;      // as in Session
    uint64_t hash;           // configuration_hash
    uint64_t interface_hash; // of the description of the JIT's interface
} Configuration;

// What is wanted of each compile besides its figures.
typedef struct {
    bool verifies;           // compare with the recorded result, where there is one
    AddressMapping mapping;  // other than ADDRESSES_RECORDED, it answers as replay/normalize.h does
    bool is_format_1_subset; // for the symbols of such a mapping
    uint32_t kept_parts;     // a bit for each Part
    LoanLog *loans;          // may be NULL
    MeterKind meter;         // in workers only
} Wanted;

typedef struct {
    const Configuration *configuration;
    Settings settings; // the configuration's, and defaults
    Jit jit;
    const Interface *interface; // NULL where the JIT's is not known
    DeckReader *reader;
    const Session *session; // for which the stage is set
    Stage stage;
    size_t variant; // the session's that is this configuration, or SIZE_MAX
    bool is_recorder;
    Answers answers;
    Arena normalized;
    Symbols *symbols; // made on first use
    Player player;
    struct {
        LoanLog *log;
        const Deck *deck;
        uint32_t number;
    } borrower; // the context at hand
    Error *error;
    Meter *meter; // NULL unless the caller sets it, once the performer has started
    bool asked_pool;
    bool is_damaged;
    char detail[128];
    // For get_printed_signature.
    const Context *named_context;
    bool reads_result;
    GString *parameters;
    GString *return_type;
} Performer;

bool performer_start(Performer *performer, const Configuration *configuration, Error *error);

// The outcome holds until the next call, and has nothing as `printed`. False where the deck is damaged.
bool performer_replay(Performer *performer, const Deck *deck, uint32_t number, Wanted wanted,
                      Outcome *outcome, Error *error);

// Lets the JIT write what it writes at exit.
void performer_end(Performer *performer);

// The configuration_hash of the JIT that recorded the session.
uint64_t configuration_of_recording(const Session *session);
