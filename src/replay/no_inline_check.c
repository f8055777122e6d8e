#include "replay/no_inline_check.h"

#include "deck/no_inline_graph.h"
#include "deck/no_inline_keys.h"

typedef enum {
    FLAGS_VALID,
    FLAGS_INVALID,
    FLAGS_UNKNOWN, // a setter is absent
} FlagValidity;

typedef struct {
    bool is_replayed : 1; // or queued for replay
    bool ignores_flags : 1;
    bool is_subject : 1;   // its validity has been or is being decided
    unsigned validity : 2; // FlagValidity
} ContextState;

// A method that a subject considered inlining, and that had no flag when it was recorded.
typedef struct {
    uint64_t method_key; // no_inline_key_by_method
    ContextRef context;
} Candidate;

typedef VECTOR(ContextRef) ContextList;
typedef VECTOR(Candidate) CandidateList;

struct NoInlineCheck {
    NoInlineRequest request;
    NoInlineGraph graph;
    ContextState *states; // by node
    bool *is_set_again;   // by flag
    // From the method key of a flag that only the side sets to its first and its last setter, packed.
    WordMap first_setters;
    WordMap last_setters;
    DeckReader *reader;

    // For the current call of no_inline_check_resolve.
    ContextList subjects; // the given contexts, and transitively the setters of the flags that they read
    ContextList queue;    // to replay
    CandidateList candidates;
};

static ContextState *get_state(const NoInlineCheck *check, ContextRef context)
{
    return &check->states[no_inline_graph_get_node(&check->graph, context)];
}

static uint64_t pack_context(ContextRef context)
{
    return (uint64_t)context.deck << 32 | context.number;
}

static int compare_contexts(const void *left, const void *right)
{
    uint64_t first = pack_context(*(const ContextRef *)left);
    uint64_t second = pack_context(*(const ContextRef *)right);
    return (first > second) - (first < second);
}

static void sort_contexts(ContextList *list)
{
    if (list->count > 0) {
        qsort(list->items, list->count, sizeof *list->items, compare_contexts);
    }
}

// Both are packed contexts of one process. The order of the parts of a split deck is unknown.
static bool may_precede(uint64_t first, uint64_t second)
{
    return first < second || first >> 32 != second >> 32;
}

NoInlineCheck *no_inline_check_new(const NoInlineRequest *request, Error *error)
{
    NoInlineCheck *check = g_new0(NoInlineCheck, 1);
    check->request = *request;
    if (!no_inline_graph_load(&check->graph, side_decks(request->side), error)) {
        no_inline_check_free(check);
        return NULL;
    }
    check->reader = deck_reader_new();
    check->states = g_new0(ContextState, check->graph.nodes.count);
    check->is_set_again = g_new0(bool, check->graph.flags.count);
    return check;
}

void no_inline_check_free(NoInlineCheck *check)
{
    if (check) {
        no_inline_graph_free(&check->graph);
        g_free(check->states);
        g_free(check->is_set_again);
        word_map_free(&check->first_setters);
        word_map_free(&check->last_setters);
        deck_reader_free(check->reader);
        free(check->subjects.items);
        free(check->queue.items);
        free(check->candidates.items);
        g_free(check);
    }
}

void no_inline_check_add_outcome(NoInlineCheck *check, ContextRef context, const Outcome *outcome)
{
    const Side *side = check->request.side;
    ContextState *state = get_state(check, context);
    state->is_replayed = true;
    state->ignores_flags = side_has_own_flags(side, context) ||
                           (outcome->figures.verdict == VERDICT_COMPILED && !outcome->figures.may_inline);
    if (outcome->figures.read_wrong_flag) {
        state->validity = FLAGS_INVALID;
    }
    IndexRange recorded = no_inline_graph_get_flags(&check->graph, context);
    Cursor methods = cursor_over(outcome->parts[PART_MARKS]);
    for (uint64_t method; (method = cursor_number(&methods)) != 0;) {
        bool is_new = true;
        for (uint32_t flag = recorded.start; flag < recorded.end; flag++) {
            if (check->graph.flags.items[flag].method == method) {
                check->is_set_again[flag] = true;
                is_new = false;
            }
        }
        if (is_new && !side_has_own_flags(side, context)) {
            uint64_t method_key = no_inline_key_by_method(side_session(side, context), method);
            uint64_t *first = word_map_slot(&check->first_setters, method_key);
            *first = *first ? MIN(*first, pack_context(context)) : pack_context(context);
            uint64_t *last = word_map_slot(&check->last_setters, method_key);
            *last = MAX(*last, pack_context(context));
        }
    }
}

static void enqueue_context(NoInlineCheck *check, ContextRef context)
{
    ContextState *state = get_state(check, context);
    if (!state->is_replayed) {
        state->is_replayed = true;
        VECTOR_PUSH(&check->queue, context);
    }
}

static bool add_queued_outcome(size_t index, const Outcome *outcome, void *state, G_GNUC_UNUSED Error *error)
{
    NoInlineCheck *check = state;
    no_inline_check_add_outcome(check, check->queue.items[index], outcome);
    return true;
}

static bool replay_queue(NoInlineCheck *check, Error *error)
{
    bool ok = true;
    if (check->queue.count > 0 && check->request.crew) {
        sort_contexts(&check->queue);
        Replay replay = {.contexts = check->queue.items,
                         .count = check->queue.count,
                         .visit = add_queued_outcome,
                         .state = check};
        ok = replay_run(check->request.side, check->request.crew, &replay, error);
    }
    check->queue.count = 0;
    return ok;
}

static void add_subject(NoInlineCheck *check, ContextRef context)
{
    ContextState *state = get_state(check, context);
    if (!state->is_subject && !state->ignores_flags) {
        state->is_subject = true;
        VECTOR_PUSH(&check->subjects, context);
    }
}

static void enqueue_setters(NoInlineCheck *check)
{
    const NoInlineGraph *graph = &check->graph;
    for (size_t i = 0; i < check->subjects.count; i++) {
        ContextRef subject = check->subjects.items[i];
        IndexRange reads = no_inline_graph_get_reads(graph, subject);
        for (uint32_t read = reads.start; read < reads.end; read++) {
            if (graph->reads.items[read] != NO_INLINE_UNKNOWN_FLAG) {
                ContextRef setter = graph->flags.items[graph->reads.items[read]].setter;
                side_share_configuration(check->request.side, setter, subject);
                enqueue_context(check, setter);
                add_subject(check, setter);
            }
        }
    }
    sort_contexts(&check->subjects);
}

// Returns the callee if `entry` is a call of getMethodInfo, with which the JIT starts to examine an inline
// candidate. Otherwise returns 0.
static uint64_t get_inline_candidate(const Interface *interface, const Entry *entry)
{
    return entry->call == interface->known.getMethodInfo->id && entry->key_count > 0 ? entry->words[0] : 0;
}

static bool find_candidates(NoInlineCheck *check, Error *error)
{
    check->candidates.count = 0;
    for (size_t i = 0; i < check->subjects.count; i++) {
        ContextRef subject = check->subjects.items[i];
        const Context *context =
            deck_read_unnamed(check->reader, side_decks(check->request.side)->pdata[subject.deck],
                              subject.number, false, error);
        if (!context) {
            return false;
        }
        for (size_t j = 0; j < context->asked.count; j++) {
            uint64_t callee = get_inline_candidate(context->session->interface, context->asked.entries[j]);
            if (callee) {
                VECTOR_PUSH(&check->candidates,
                            (Candidate){.method_key = no_inline_key_by_method(context->session, callee),
                                        .context = subject});
            }
        }
    }
    return true;
}

// Queues the contexts of `segment` that have no outcome yet and may precede the packed context `subject`.
static void enqueue_in_segment(NoInlineCheck *check, uint32_t deck, const Segment *segment, uint64_t subject)
{
    for (ContextRef ref = {.deck = deck, .number = segment->first};
         ref.number - segment->first < segment->count && may_precede(pack_context(ref), subject);
         ref.number++) {
        if (!get_state(check, ref)->is_replayed) {
            side_share_configuration(
                check->request.side, ref,
                (ContextRef){.deck = (uint32_t)(subject >> 32), .number = (uint32_t)subject});
            VECTOR_PUSH(&check->queue, ref);
        }
    }
}

// Any earlier context of a subject's process may set a new flag. Its recorded calls do not rule that out,
// because the side may consider other callees and get their answers from other contexts.
static void enqueue_predecessors(NoInlineCheck *check)
{
    const Side *side = check->request.side;
    WordMap first_subjects = {0}; // by process, packed
    WordMap last_subjects = {0};
    for (size_t i = 0; i < check->subjects.count; i++) {
        uint64_t process = side_session(side, check->subjects.items[i])->process | 1;
        uint64_t *first = word_map_slot(&first_subjects, process);
        *first = *first ? *first : pack_context(check->subjects.items[i]);
        *word_map_slot(&last_subjects, process) = pack_context(check->subjects.items[i]);
    }
    for (guint i = 0; i < side_decks(side)->len; i++) {
        const Deck *deck = side_decks(side)->pdata[i];
        for (size_t j = 0; j < deck->segments.count; j++) {
            const Segment *segment = &deck->segments.items[j];
            uint64_t process = deck->sessions.items[segment->session].process | 1;
            uint64_t first = word_map_get(&first_subjects, process);
            if (first) {
                // A subject in another deck may follow every context of this one.
                enqueue_in_segment(check, i, segment,
                                   first >> 32 != i ? first : word_map_get(&last_subjects, process));
            }
        }
    }
    word_map_free(&first_subjects);
    word_map_free(&last_subjects);
}

static bool check_new_flags(NoInlineCheck *check, Error *error)
{
    enqueue_predecessors(check);
    if (check->queue.count == 0 && check->first_setters.count == 0) {
        return true;
    }
    if (!find_candidates(check, error)) {
        return false;
    }
    if (check->candidates.count == 0) {
        check->queue.count = 0;
    }
    if (!replay_queue(check, error)) {
        return false;
    }
    for (size_t i = 0; i < check->candidates.count; i++) {
        const Candidate *candidate = &check->candidates.items[i];
        uint64_t subject = pack_context(candidate->context);
        uint64_t first = word_map_get(&check->first_setters, candidate->method_key);
        uint64_t last = word_map_get(&check->last_setters, candidate->method_key);
        if (first && (may_precede(first, subject) || may_precede(last, subject))) {
            get_state(check, candidate->context)->validity = FLAGS_INVALID;
        }
    }
    return true;
}

static FlagValidity get_flag_validity(const NoInlineCheck *check, uint32_t flag)
{
    if (flag == NO_INLINE_UNKNOWN_FLAG) {
        return FLAGS_UNKNOWN;
    }
    return check->is_set_again[flag] ? get_state(check, check->graph.flags.items[flag].setter)->validity
                                     : FLAGS_INVALID;
}

// A setter precedes its readers unless they ran concurrently, so few passes are needed.
static void propagate_validity(NoInlineCheck *check)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < check->subjects.count; i++) {
            ContextState *state = get_state(check, check->subjects.items[i]);
            IndexRange reads = no_inline_graph_get_reads(&check->graph, check->subjects.items[i]);
            for (uint32_t read = reads.start; read < reads.end && state->validity == FLAGS_VALID; read++) {
                state->validity = get_flag_validity(check, check->graph.reads.items[read]);
                has_changed |= state->validity != FLAGS_VALID;
            }
        }
    }
}

bool no_inline_check_resolve(NoInlineCheck *check, const ContextRef *contexts, size_t count, Error *error)
{
    check->subjects.count = 0;
    for (size_t i = 0; i < count; i++) {
        add_subject(check, contexts[i]);
    }
    if (check->subjects.count == 0) {
        return true;
    }
    enqueue_setters(check);
    if (!replay_queue(check, error) || !check_new_flags(check, error)) {
        return false;
    }
    propagate_validity(check);
    return true;
}

const char *no_inline_check_get_cause(const NoInlineCheck *check, ContextRef context)
{
    static const char *const causes[] = {
        [FLAGS_VALID] = NULL,
        [FLAGS_INVALID] = "a no-inline flag that may differ",
        [FLAGS_UNKNOWN] = "the context that set a no-inline flag",
    };
    const ContextState *state = get_state(check, context);
    return state->ignores_flags ? NULL : causes[state->validity];
}
