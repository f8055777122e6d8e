#include "diff/deck_diff.h"

#include "replay/cache.h"
#include "replay/comparable.h"

typedef struct {
    const DeckDiff *diff;
    ComparableReplay base_replay;
    ComparableReplay diff_replay;
    Arena arena;
    VECTOR(OutcomePair) pairs;
    VECTOR(ContextRef) for_base;
    VECTOR(size_t) places; // of those, in `pairs`
} Window;

static bool keep_diff(size_t index, const Outcome *outcome, void *state, Error *error)
{
    (void)error;
    Window *window = state;
    OutcomePair *pair = &window->pairs.items[index];
    pair->diff = outcome_keep(outcome, &window->arena);
    const Figures *figures = &outcome->figures;
    bool base_is_known =
        side_is_recorder(window->diff->base, pair->context) && !side_prints(window->diff->base);
    bool has_recorded_result = base_is_known && figures->verdict == VERDICT_COMPILED &&
                               figures->was_verified && !figures->mismatched_parts &&
                               figures->has_recorded_marks;
    if (has_recorded_result && figures->has_recorded_metrics) {
        pair->base = pair->diff;
    } else if (has_recorded_result && outcome->recorded_metrics.size > 0) {
        Outcome *base = arena_copy(&window->arena, pair->diff, sizeof *base);
        base->parts[PART_METRICS] = base->recorded_metrics;
        pair->base = base;
    } else if (!base_is_known || figures->verdict != VERDICT_MISSING) {
        VECTOR_PUSH(&window->for_base, pair->context);
        VECTOR_PUSH(&window->places, index);
    }
    return true;
}

static bool keep_base(size_t index, const Outcome *outcome, void *state, Error *error)
{
    (void)error;
    Window *window = state;
    window->pairs.items[window->places.items[index]].base = outcome_keep(outcome, &window->arena);
    return true;
}

static bool run_side(const DeckDiff *diff, ComparableReplay *side, const Replay *replay, Error *error)
{
    if (diff->skips_comparison) {
        return side->run(side->request.side, diff->crew, replay, error);
    }
    return comparable_replay_run(side, replay, error);
}

static bool diff_window(Window *window, const ContextRef *contexts, size_t count, Error *error)
{
    const DeckDiff *diff = window->diff;
    arena_reset(&window->arena);
    window->pairs.count = window->for_base.count = window->places.count = 0;
    Replay replay = {contexts, count, .visit = keep_diff, .state = window};
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(&window->pairs, (OutcomePair){.context = contexts[i]});
        replay.wanted.verifies |= side_is_recorder(diff->base, contexts[i]);
    }
    if (!run_side(diff, &window->diff_replay, &replay, error)) {
        return false;
    }
    replay = (Replay){window->for_base.items, window->for_base.count, .visit = keep_base, .state = window};
    bool goes_on = run_side(diff, &window->base_replay, &replay, error);
    for (size_t i = 0; goes_on && i < count; i++) {
        goes_on = diff->visit(&window->pairs.items[i], diff->state, error);
    }
    return goes_on;
}

bool deck_diff_run(const DeckDiff *diff, Error *error)
{
    NoInlineRequest request = {.side = diff->base, .crew = diff->crew};
    Window window = {.diff = diff};
    window.base_replay =
        (ComparableReplay){.request = request, .run = diff->uses_cache ? replay_with_cache : replay_run};
    request.side = diff->diff;
    window.diff_replay = (ComparableReplay){.request = request, .run = replay_run};
    bool goes_on = true;
    for (size_t start = 0; goes_on && start < diff->contexts->len; start += REPLAY_WINDOW_SIZE) {
        goes_on = diff_window(&window, &g_array_index(diff->contexts, ContextRef, start),
                              MIN(diff->contexts->len - start, REPLAY_WINDOW_SIZE), error);
    }
    comparable_replay_clear(&window.base_replay);
    comparable_replay_clear(&window.diff_replay);
    arena_free(&window.arena);
    free(window.pairs.items);
    free(window.for_base.items);
    free(window.places.items);
    return goes_on;
}
