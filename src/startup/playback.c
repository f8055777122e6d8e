#include "startup/playback.h"

#include "dotnet/bytes.h"
#include "os/parts.h"
#include "startup/check.h"
#include "startup/display_name.h"
#include "startup/own_profile.h"
#include "startup/plan.h"
#include "startup/profile_file.h"

#include <string.h>

#define HOOKS_VARIABLE "DOTNET_STARTUP_HOOKS"

enum {
    // Neighbouring methods load the same types, so the players take turns in runs of this many.
    SHARE_RUN = 64,
};

// The runtime's player starts sooner than ours and needs no compiling itself. But it gives up at the first
// module that it cannot load, and runs module initialisers early, on its own thread.
static bool stock_player_suits(const StartupProfile *profile, const Application *application,
                               PlaybackSettings settings)
{
    if (!application || settings.own_player_only || settings.time_limit_seconds != STOCK_TIME_LIMIT_SECONDS) {
        return false;
    }
    for (size_t i = 0; i < application->count; i++) {
        const Assembly *assembly = application_assembly(application, i);
        if (!assembly || assembly_has_initialiser(assembly) ||
            !display_name_is_supported(startup_module(profile, i))) {
            return false;
        }
    }
    return !own_profile_is_referenced(application);
}

static StartupProfile *with_modules_of(const StartupProfile *profile)
{
    StartupProfile *share = startup_profile_new(profile->version);
    for (guint i = 0; i < profile->modules->len; i++) {
        startup_profile_add_module(share, startup_module(profile, i));
    }
    return share;
}

// Each player gets every dependency, and methods in proportion to its threads.
static void share_out(const StartupProfile *profile, Playback *playback, StartupProfile *stock,
                      StartupProfile *own)
{
    unsigned threads = playback->stock.threads + playback->own.threads;
    for (guint i = 0; i < profile->entries->len; i++) {
        const StartupEntry *entry = startup_entry(profile, i);
        if (entry->kind == ENTRY_DEPENDENCY) {
            startup_profile_add_entry(stock, entry);
            startup_profile_add_entry(own, entry);
            continue;
        }
        size_t run = (playback->stock.methods + playback->own.methods) / SHARE_RUN;
        bool is_stock = run % threads < playback->stock.threads;
        startup_profile_add_entry(is_stock ? stock : own, entry);
        (is_stock ? &playback->stock : &playback->own)->methods++;
    }
}

static char *plan_path(const Launch *launch, const char *suffix)
{
    return g_strconcat(launch->folder, "/plan", suffix, NULL);
}

static bool use_own_player(Launch *launch, const StartupProfile *profile, PlanSettings settings, Error *error)
{
    g_autofree char *helper = parts_find(HELPER_ASSEMBLY ".dll", error);
    if (!helper) {
        return false;
    }
    if (strchr(helper, ':')) {
        return FAIL(error, "the runtime cannot load %s, because the path has a colon", helper);
    }
    g_autofree char *path = plan_path(launch, "");
    g_autoptr(GByteArray) plan = plan_make(profile, settings);
    if (!launch_write(path, plan, error)) {
        return false;
    }
    // Ours comes first, to see every module before its initialiser can run.
    const char *others = g_environ_getenv(launch->environment, HOOKS_VARIABLE);
    g_autofree char *hooks = g_strjoin(":", helper, others && others[0] ? others : NULL, NULL);
    launch_set(launch, HOOKS_VARIABLE, hooks);
    launch_set(launch, "JITDECK_STARTUP_PLAN", path);
    return true;
}

static bool use_players(Playback *playback, const StartupProfile *profile, char *const *command,
                        PlaybackSettings settings, Error *error)
{
    const Application *application = playback->application = application_of_command(profile, command);
    if (application && !check_against_assemblies(profile, application, error)) {
        return false;
    }
    playback->stale_modules = application ? application_count(application, MODULE_STALE) : 0;
    playback->stock.threads = stock_player_suits(profile, application, settings) &&
                              startup_profile_method_count(profile) <= startup_profile_entry_limit(profile);
    playback->own.threads = settings.threads - playback->stock.threads;

    g_autoptr(StartupProfile) stock = with_modules_of(profile);
    g_autoptr(StartupProfile) own = with_modules_of(profile);
    share_out(profile, playback, stock, own);
    if (playback->own.threads == 0) {
        stock_lengthen_runs(stock);
    }
    // The runtime's player tells its counts only in the header of a new recording.
    if (playback->stock.threads > 0 && !launch_use_stock(playback->launch, stock, settings.reports, error)) {
        return false;
    }
    PlanSettings plan = {playback->own.threads, (unsigned)(settings.time_limit_seconds * 1000),
                         settings.reports};
    return playback->own.threads == 0 || use_own_player(playback->launch, own, plan, error);
}

Playback *playback_prepare(const StartupProfile *profile, char *const *command, PlaybackSettings settings,
                           Error *error)
{
    if (profile->version != PROFILE_VERSION_102) {
        error_set(error, STATUS_BAD_INPUT, "the profile is version %u, which .NET 8 and later do not play",
                  profile->version);
        return NULL;
    }
    if (startup_profile_method_count(profile) == 0) {
        error_set(error, STATUS_BAD_INPUT, "the profile lists no methods");
        return NULL;
    }
    Playback *playback = g_new0(Playback, 1);
    playback->launch = launch_new(error);
    if (!playback->launch ||
        (settings.threads > 0 && !use_players(playback, profile, command, settings, error))) {
        playback_free(playback);
        return NULL;
    }
    return playback;
}

static void set_counts(PlayerCounts *counts, size_t ahead, size_t had_code, size_t skipped)
{
    counts->reported = ahead + had_code + skipped <= counts->methods;
    if (counts->reported) {
        counts->ahead = ahead;
        counts->had_code = had_code;
        counts->skipped = skipped;
    }
}

void playback_collect(Playback *playback)
{
    Error absent;
    g_autoptr(StartupProfile) recording = startup_profile_read(playback->launch->profile_path, &absent);
    const uint16_t *counters = recording ? recording->short_counters : NULL;
    if (counters && counters[COUNTER_METHODS_SEEN] > 0) {
        size_t prepared = counters[COUNTER_PREPARED];
        size_t skipped = counters[COUNTER_FILTERED];
        // The rest had code before the player came to them, or got it while the player was at them.
        size_t seen = MAX(counters[COUNTER_METHODS_SEEN], prepared + skipped);
        set_counts(&playback->stock, prepared, seen - prepared - skipped, skipped);
    }
    g_autofree char *path = plan_path(playback->launch, ".counts");
    g_autofree char *text = NULL;
    size_t size = 0;
    if (g_file_get_contents(path, &text, &size, NULL) && size == 12) {
        const uint8_t *words = (const uint8_t *)text;
        set_counts(&playback->own, load_u32(words), load_u32(words + 4), load_u32(words + 8));
    }
    PlayerCounts *both[] = {&playback->stock, &playback->own};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        both[i]->unreached = both[i]->methods - both[i]->ahead - both[i]->had_code - both[i]->skipped;
    }
}

void playback_free(Playback *playback)
{
    if (playback) {
        launch_free(playback->launch);
        application_free(playback->application);
        g_free(playback);
    }
}
