#include "cli/print.h"
#include "cli/startup_options.h"
#include "os/cores.h"
#include "startup/bench.h"
#include "startup/timings.h"

#include <unistd.h>

static int rounds_wanted = 11;

static const GOptionEntry options[] = {
    {"runs", 0, 0, G_OPTION_ARG_INT, &rounds_wanted, "Time each way N times (default: 11)", "N"},
    {NULL},
};

static const struct {
    const char *key;
    const char *label;
} ways[WAY_COUNT] = {
    [WAY_PLAIN] = {"none", "no profile"},
    [WAY_STOCK] = {"stock", "the runtime's player"},
    [WAY_RUN] = {"run", "startup run"},
    [WAY_RUN_OWN] = {"own", "startup run --own-player"},
};

static void show_round(size_t round, size_t rounds)
{
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "Round %zu of %zu\r", round, rounds);
    }
}

static double ratio(const BenchResult *result, Way way, size_t rounds)
{
    return timings_ratio(result->seconds[way], result->seconds[WAY_PLAIN], rounds);
}

static char *verdict(const BenchResult *result, Way best, size_t rounds)
{
    if (best == WAY_PLAIN) {
        return g_strdup("no gain here: no player beat a plain start by more than the noise");
    }
    return g_strdup_printf("use %s: it takes %.2f of the plain time%s", ways[best].label,
                           ratio(result, best, rounds), best == WAY_STOCK ? ", and needs no jitdeck" : "");
}

static void print_as_json(const BenchResult *result, const BenchSettings *settings, Way best,
                          const char *text)
{
    json_t *all = json_object();
    for (Way way = 0; way < WAY_COUNT; way++) {
        json_t *seconds = json_array();
        for (size_t round = 0; round < settings->rounds; round++) {
            json_array_append_new(seconds, json_real(result->seconds[way][round]));
        }
        Spread spread = timings_spread(result->seconds[way], settings->rounds);
        json_object_set_new(all, ways[way].key,
                            json_pack("{sf sf sf sf so}", "median", spread.median, "lower_quartile",
                                      spread.lower_quartile, "upper_quartile", spread.upper_quartile, "ratio",
                                      ratio(result, way, settings->rounds), "seconds", seconds));
    }
    print_json(json_pack("{si si si so ss ss}", "cores", (int)cores_available(), "threads",
                         (int)settings->threads, "runs", (int)settings->rounds, "ways", all, "best",
                         ways[best].key, "verdict", text));
}

static void print_table(const BenchResult *result, const BenchSettings *settings, const char *text)
{
    printf("Wall time in ms. Runs of each: %zu. Cores: %u.\n\n", settings->rounds, cores_available());
    printf("%-26s %8s  %17s  %17s  %5s\n", "", "Median", "Middle half", "Range", "Ratio");
    for (Way way = 0; way < WAY_COUNT; way++) {
        Spread spread = timings_spread(result->seconds[way], settings->rounds);
        g_autofree char *middle =
            g_strdup_printf("%.0f to %.0f", spread.lower_quartile * 1000, spread.upper_quartile * 1000);
        g_autofree char *range = g_strdup_printf("%.0f to %.0f", spread.least * 1000, spread.most * 1000);
        printf("%-26s %8.1f  %17s  %17s  %5.2f\n", ways[way].label, spread.median * 1000, middle, range,
               ratio(result, way, settings->rounds));
    }
    printf("\nVerdict: %s.\n", text);
}

static int run(const Invocation *invocation)
{
    if (!invocation->command) {
        return print_usage_error("name the command to time after '--'");
    }
    if (rounds_wanted < BENCH_MIN_ROUNDS || rounds_wanted > BENCH_MAX_ROUNDS) {
        return print_usage_error("--runs must be from %d to %d", BENCH_MIN_ROUNDS, BENCH_MAX_ROUNDS);
    }
    BenchSettings settings = {.command = invocation->command,
                              .profile = startup_profile_path(),
                              .rounds = (size_t)rounds_wanted,
                              .on_round = show_round};
    Error error;
    BenchResult result;
    if (!startup_threads(&settings.threads, &error) || !bench_run(&settings, &result, &error)) {
        return print_error(&error);
    }
    Way best = bench_best_way(&result, settings.rounds);
    g_autofree char *text = verdict(&result, best, settings.rounds);
    if (invocation->json) {
        print_as_json(&result, &settings, best, text);
    } else {
        print_table(&result, &settings, text);
    }
    return STATUS_CLEAN;
}

const Verb startup_bench_verb = {
    .name = "startup bench",
    .group = VERBS_STARTUP,
    .summary = "Measure whether a profile speeds a command up",
    .usage = "[OPTION...] -- COMMAND...",
    .description =
        "Times the command in turns with no profile, with the runtime's player and with jitdeck's, and\n"
        "gives a verdict. Without --profile it records one first. The command runs many times, with no "
        "input\n"
        "and its output dropped, and must exit by itself with status 0.",
    .example = "jitdeck startup bench -- dotnet app.dll --version",
    .takes_command = true,
    .options = {startup_playing_options, options},
    .run = run,
};
