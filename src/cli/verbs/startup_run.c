#include "cli/print.h"
#include "cli/startup_options.h"
#include "os/command.h"
#include "startup/playback.h"
#include "startup/profile_file.h"

enum {
    MAX_TIME_LIMIT_SECONDS = 86400,
};

static double time_limit = STOCK_TIME_LIMIT_SECONDS;
static gboolean own_player;
static gboolean report_wanted;

static const GOptionEntry options[] = {
    {"own-player", 0, 0, G_OPTION_ARG_NONE, &own_player,
     "Do not use the runtime's player for the first thread", NULL},
    {"time-limit", 0, 0, G_OPTION_ARG_DOUBLE, &time_limit, "Stop compiling after this long (default: 60)",
     "SECONDS"},
    {"report", 0, 0, G_OPTION_ARG_NONE, &report_wanted, "Say afterwards what the players did", NULL},
    {NULL},
};

static json_t *counts_json(const PlayerCounts *counts)
{
    return json_pack("{si sI sb sI sI sI sI}", "threads", (int)counts->threads, "methods",
                     (json_int_t)counts->methods, "reported", counts->reported, "ahead",
                     (json_int_t)counts->ahead, "had_code", (json_int_t)counts->had_code, "skipped",
                     (json_int_t)counts->skipped, "unreached", (json_int_t)counts->unreached);
}

static void print_counts(const PlayerCounts *counts, const char *player, const char *ahead,
                         const char *had_code)
{
    if (counts->reported) {
        print_note("%s player, %u thread%s: of %zu methods, %zu %s, %zu %s, %zu skipped, %zu not reached",
                   player, counts->threads, counts->threads == 1 ? "" : "s", counts->methods, counts->ahead,
                   ahead, counts->had_code, had_code, counts->skipped, counts->unreached);
    } else if (counts->threads > 0) {
        print_note(
            "%s player left no report: the command did not run the profile's application, or did not exit "
            "normally",
            player);
    }
}

static void print_report(const Playback *playback, bool json)
{
    if (json) {
        print_json(
            json_pack("{so so}", "stock", counts_json(&playback->stock), "own", counts_json(&playback->own)));
        return;
    }
    if (playback->stock.threads + playback->own.threads == 0) {
        print_note("nothing was played");
    }
    print_counts(&playback->stock, "the runtime's", "compiled or loaded ahead",
                 "reached by the application first");
    print_counts(&playback->own, "jitdeck's", "compiled ahead",
                 "reached by the application first or ReadyToRun");
}

// A profile that cannot be played must not keep the application from starting.
static Playback *prepare(char *const *command, PlaybackSettings settings)
{
    Error error;
    g_autoptr(StartupProfile) profile = startup_profile_read(startup_profile_path(), &error);
    Playback *playback = profile ? playback_prepare(profile, command, settings, &error) : NULL;
    if (!playback) {
        print_note("warning: starting without a profile: %s", error.message);
    } else if (playback->stale_modules > 0) {
        print_note("warning: skipping %zu of the profile's %u modules as stale; see 'jitdeck startup check'",
                   playback->stale_modules, profile->modules->len);
    }
    return playback;
}

static bool play(const Invocation *invocation, CommandEnd *end, Error *error)
{
    PlaybackSettings settings = {.time_limit_seconds = time_limit,
                                 .own_player_only = own_player,
                                 .reports = report_wanted || invocation->json};
    if (!startup_threads(&settings.threads, error)) {
        return false;
    }
    g_autoptr(Playback) playback = prepare(invocation->command, settings);
    char **environment = playback ? playback->launch->environment : NULL;
    if (!settings.reports) {
        command_become(invocation->command, environment, playback ? playback->launch->folder : NULL, error);
        return false;
    }
    if (!command_run(invocation->command, environment, end, error)) {
        return false;
    }
    if (playback) {
        playback_collect(playback);
    }
    print_report(playback ? playback : &(Playback){0}, invocation->json);
    return true;
}

static int run(const Invocation *invocation)
{
    if (!startup_profile_path()) {
        return print_usage_error("name the profile to play with --profile PROFILE");
    }
    if (!invocation->command) {
        return print_usage_error("name the command to run after '--'");
    }
    if (!(time_limit >= 0 && time_limit <= MAX_TIME_LIMIT_SECONDS)) {
        return print_usage_error("--time-limit must be from 0 to %d seconds", MAX_TIME_LIMIT_SECONDS);
    }
    Error error;
    CommandEnd end;
    return play(invocation, &end, &error) ? command_end_likewise(end) : print_error(&error);
}

const Verb startup_run_verb = {
    .name = "startup run",
    .group = VERBS_STARTUP,
    .summary = "Start a command, compiling its profile's methods on idle cores",
    .usage = "--profile PROFILE [OPTION...] -- COMMAND...",
    .description =
        "Runs the command while other threads in its process compile the profile's methods ahead of it.\n"
        "The first thread is the runtime's own player where that is safe; the others are jitdeck's, which\n"
        "skips stale modules and waits for module initialisers. The profile is never changed, and a bad one\n"
        "gives a warning and a normal start.",
    .example = "jitdeck startup run --profile app.prof --report -- dotnet app.dll",
    .takes_command = true,
    .options = {startup_playing_options, options},
    .run = run,
};
