#include "replay/comparable.h"

typedef struct {
    ComparableReplay *comparable;
    const Replay *replay;
    size_t start; // the window's, in `replay->contexts`
    const Outcome **outcomes;
    Arena arena;
} Window;

static bool visit_outcome(size_t index, const Outcome *outcome, void *state, Error *error)
{
    const Window *window = state;
    const Replay *replay = window->replay;
    const NoInlineCheck *check = window->comparable->check;
    const char *cause =
        check ? no_inline_check_get_cause(check, replay->contexts[window->start + index]) : NULL;
    if (!cause && outcome->figures.assumed) {
        cause = "an address that the code depends on";
    }
    Outcome comparable = *outcome;
    if (cause && outcome->figures.verdict == VERDICT_COMPILED) {
        comparable.figures.verdict = VERDICT_MISSING;
        comparable.detail = cause;
    }
    return replay->visit(window->start + index, &comparable, replay->state, error);
}

static bool store_outcome(size_t index, const Outcome *outcome, void *state, G_GNUC_UNUSED Error *error)
{
    Window *window = state;
    window->outcomes[index] = outcome_keep(outcome, &window->arena);
    no_inline_check_add_outcome(window->comparable->check, window->replay->contexts[window->start + index],
                                outcome);
    return true;
}

static bool run_window(Window *window, size_t count, Error *error)
{
    const ComparableReplay *comparable = window->comparable;
    Replay part = {
        .contexts = window->replay->contexts + window->start,
        .count = count,
        .wanted = window->replay->wanted,
        .visit = comparable->check ? store_outcome : visit_outcome,
        .state = window,
    };
    if (!comparable->run(comparable->request.side, comparable->request.crew, &part, error)) {
        return false;
    }
    if (!comparable->check) {
        return true;
    }
    bool ok = no_inline_check_resolve(comparable->check, part.contexts, count, error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = visit_outcome(i, window->outcomes[i], window, error);
    }
    return ok;
}

bool comparable_replay_run(ComparableReplay *comparable, const Replay *replay, Error *error)
{
    for (size_t i = 0; !comparable->check && i < replay->count; i++) {
        if (!side_has_own_flags(comparable->request.side, replay->contexts[i])) {
            comparable->check = no_inline_check_new(&comparable->request, error);
            if (!comparable->check) {
                return false;
            }
        }
    }
    // Without workers there can be only one call of `run`.
    size_t window_size = comparable->check && comparable->request.crew ? REPLAY_WINDOW_SIZE : replay->count;
    g_autofree const Outcome **outcomes = g_new(const Outcome *, comparable->check ? window_size : 0);
    Window window = {.comparable = comparable, .replay = replay, .outcomes = outcomes};
    bool ok = true;
    for (; ok && window.start < replay->count; window.start += window_size) {
        arena_reset(&window.arena);
        ok = run_window(&window, MIN(window_size, replay->count - window.start), error);
    }
    arena_free(&window.arena);
    return ok;
}

void comparable_replay_clear(ComparableReplay *comparable)
{
    g_clear_pointer(&comparable->check, no_inline_check_free);
}
