// One start of an application with a profile, shared out between the runtime's player and jitdeck's.
#pragma once

#include "startup/application.h"
#include "startup/stock.h"

typedef struct {
    unsigned threads; // of both players together
    double time_limit_seconds;
    bool own_player_only;
    bool reports;
} PlaybackSettings;

typedef struct {
    unsigned threads; // 0 where this player is not used
    size_t methods;   // its share of the profile; the next four add up to it
    size_t ahead;
    size_t had_code;
    size_t skipped;
    size_t unreached;
    bool reported;
} PlayerCounts;

typedef struct {
    Launch *launch;           // run the command in its environment
    Application *application; // kept, since unmapping its files would delay the start
    size_t stale_modules;
    PlayerCounts stock;
    PlayerCounts own;
} Playback;

Playback *playback_prepare(const StartupProfile *profile, char *const *command, PlaybackSettings settings,
                           Error *error);

// Fills in the counts, once the command has ended.
void playback_collect(Playback *playback);

void playback_free(Playback *playback);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Playback, playback_free)
