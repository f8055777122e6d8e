#include "startup/bench.h"

#include "os/command.h"
#include "os/parts.h"
#include "startup/profile_file.h"
#include "startup/stock.h"
#include "startup/timings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static bool run_silently(char *const *words, char *const *environment, Error *error)
{
    fflush(NULL);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0) {
        return FAIL(error, "cannot open /dev/null: %s", g_strerror(errno));
    }
    int saved[STDERR_FILENO + 1];
    for (int stream = 0; stream <= STDERR_FILENO; stream++) {
        saved[stream] = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        dup2(nothing, stream);
    }
    CommandEnd end;
    bool started = command_run(words, environment, &end, error);
    for (int stream = 0; stream <= STDERR_FILENO; stream++) {
        dup2(saved[stream], stream);
        close(saved[stream]);
    }
    close(nothing);
    return started &&
           (end.status == 0 ||
            FAIL(error, "the command ended with status %d; run it by itself to see why", end.status));
}

static StartupProfile *record(char *const *command, Error *error)
{
    g_autoptr(Launch) launch = launch_new(error);
    bool ran = launch && launch_use_stock(launch, NULL, true, error) &&
               run_silently(command, launch->environment, error);
    return ran ? launch_take_recording(launch, error) : NULL;
}

// It is started as users start it, so that its own time counts.
static char **run_verb_words(const BenchSettings *settings, const char *profile, bool own_player)
{
    g_autofree char *jitdeck = parts_executable();
    g_autofree char *threads = g_strdup_printf("%u", settings->threads);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, jitdeck, "startup", "run", "--profile", profile, "--threads", threads,
                            NULL);
    if (own_player) {
        g_strv_builder_add(words, "--own-player");
    }
    g_strv_builder_add(words, "--");
    g_strv_builder_addv(words, (const char **)settings->command);
    return g_strv_builder_end(words);
}

bool bench_run(const BenchSettings *settings, BenchResult *result, Error *error)
{
    g_autoptr(StartupProfile) profile =
        settings->profile ? startup_profile_read(settings->profile, error) : record(settings->command, error);
    // The runtime would reject such a profile, and overwrite it with one of its own.
    if (profile && (profile->version != PROFILE_VERSION_102 ||
                    startup_profile_method_count(profile) > startup_profile_entry_limit(profile))) {
        return FAIL(error, "the runtime does not play %s: it is version %u and has %zu methods",
                    settings->profile, profile->version, startup_profile_method_count(profile));
    }
    g_autoptr(Launch) plain = profile ? launch_new(error) : NULL;
    g_autoptr(Launch) stock = plain ? launch_new(error) : NULL;
    if (!stock || !launch_use_stock(stock, profile, false, error)) {
        return false;
    }
    g_auto(GStrv) run = run_verb_words(settings, stock->profile_path, false);
    g_auto(GStrv) run_own = run_verb_words(settings, stock->profile_path, true);
    char *const *words[WAY_COUNT] = {settings->command, settings->command, run, run_own};

    // The first run fills the file cache; a recording has done that already.
    if (settings->profile && !run_silently(settings->command, plain->environment, error)) {
        return false;
    }
    for (size_t round = 0; round < settings->rounds; round++) {
        settings->on_round(round + 1, settings->rounds);
        for (size_t turn = 0; turn < WAY_COUNT; turn++) {
            size_t way = (round + turn) % WAY_COUNT;
            char **environment = (way == WAY_STOCK ? stock : plain)->environment;
            gint64 start = g_get_monotonic_time();
            if (!run_silently(words[way], environment, error)) {
                return false;
            }
            result->seconds[way][round] = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
        }
    }
    return true;
}

Way bench_best_way(const BenchResult *result, size_t rounds)
{
    Way best = WAY_PLAIN;
    for (Way way = WAY_STOCK; way < WAY_COUNT; way++) {
        if (timings_are_faster(result->seconds[way], result->seconds[best], rounds) &&
            timings_are_faster(result->seconds[way], result->seconds[WAY_PLAIN], rounds)) {
            best = way;
        }
    }
    return best;
}
