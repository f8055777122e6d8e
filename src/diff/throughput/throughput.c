#include "diff/throughput/throughput.h"

#include "diff/throughput/callgrind.h"
#include "diff/throughput/callgrind_profile.h"
#include "replay/comparable.h"

const char *const counter_names[COUNTER_COUNT] = {"hardware", "valgrind", "cpu-time"};

static const MeterKind meter_kinds[COUNTER_COUNT] = {METER_INSTRUCTIONS, METER_NONE, METER_CPU_TIME};

bool counter_check(Counter counter, Error *error)
{
    if (counter == COUNTER_VALGRIND) {
        return callgrind_check(error);
    }
    Meter meter;
    bool opened = meter_open(&meter, meter_kinds[counter], error);
    if (opened) {
        meter_close(&meter);
    }
    return opened;
}

// What is kept of the base until the other side has had its turn.
typedef struct {
    const Outcome *problem; // NULL where it compiled
    bool asked_pool;
    uint64_t work;
    uint64_t arena_bytes;
} BaseResult;

typedef struct {
    Throughput *throughput;
    const ThroughputRequest *request;
    BaseResult *base;
    Arena arena;
} Pass;

static bool keep_base(size_t index, const Outcome *outcome, void *state, Error *error)
{
    (void)error;
    Pass *pass = state;
    const Figures *figures = &outcome->figures;
    pass->base[index] =
        (BaseResult){figures->verdict == VERDICT_COMPILED ? NULL : outcome_keep(outcome, &pass->arena),
                     figures->asked_pool, figures->work, figures->arena_bytes};
    return true;
}

static bool pair_up(size_t index, const Outcome *outcome, void *state, Error *error)
{
    const Pass *pass = state;
    const ThroughputRequest *request = pass->request;
    const BaseResult *base = &pass->base[index];
    const Figures *figures = &outcome->figures;
    if (!base->problem && figures->verdict == VERDICT_COMPILED) {
        Measurement measurement = {g_array_index(request->contexts, ContextRef, index),
                                   base->asked_pool || figures->asked_pool,
                                   {base->work, figures->work},
                                   {base->arena_bytes, figures->arena_bytes}};
        g_array_append_val(pass->throughput->measurements, measurement);
        pass->throughput->is_lost |= base->work == METER_LOST || figures->work == METER_LOST;
    }
    bool base_is_worse = base->problem && base->problem->figures.verdict > figures->verdict;
    Outcome worse = base_is_worse ? *base->problem : *outcome;
    g_autofree char *detail = NULL;
    if (worse.figures.verdict > VERDICT_MISSING) {
        bool is_shared = base->problem && base->problem->figures.verdict == figures->verdict;
        detail = g_strconcat(is_shared       ? "both sides"
                             : base_is_worse ? "base"
                                             : "diff",
                             ": ", worse.detail, NULL);
        worse.detail = detail;
    }
    return request->visit(index, &worse, request->state, error);
}

static bool replay_side(const ThroughputRequest *request, size_t side, const Replay *replay, Error *error)
{
    g_auto(ComparableReplay) comparable = {
        .request = {.side = request->sides[side], .crew = request->crew},
        .run = replay_run,
    };
    return comparable_replay_run(&comparable, replay, error);
}

bool throughput_measure(Throughput *throughput, const ThroughputRequest *request, Error *error)
{
    *throughput = (Throughput){g_array_new(FALSE, FALSE, sizeof(Measurement)),
                               {function_counts_new(), function_counts_new()}};
    const GArray *contexts = request->contexts;
    g_autofree BaseResult *base = g_new(BaseResult, contexts->len);
    Pass pass = {throughput, request, base};
    Replay replay = {(const ContextRef *)contexts->data,
                     contexts->len,
                     {.meter = meter_kinds[request->counter]},
                     keep_base,
                     &pass};
    bool goes_on = replay_side(request, SIDE_BASE, &replay, error);
    replay.visit = pair_up;
    goes_on = goes_on && replay_side(request, SIDE_DIFF, &replay, error);
    arena_free(&pass.arena);
    // Valgrind gets only what has compiled in the workers, which withstand crashes and hangs.
    return goes_on && (request->counter != COUNTER_VALGRIND || callgrind_count(throughput, request, error));
}

void throughput_free(Throughput *throughput)
{
    g_clear_pointer(&throughput->measurements, g_array_unref);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        g_clear_pointer(&throughput->functions[side], g_hash_table_unref);
    }
}

void throughput_sample(GArray *contexts, size_t size, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    guint kept = 0;
    for (guint i = 0; i < contexts->len; i++) {
        if (g_rand_double(random) * (contexts->len - i) < (double)(size - kept)) {
            g_array_index(contexts, ContextRef, kept++) = g_array_index(contexts, ContextRef, i);
        }
    }
    g_array_set_size(contexts, kept);
}
