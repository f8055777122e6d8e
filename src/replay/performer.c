#include "replay/performer.h"

#include "deck/method_signature.h"
#include "deck/names.h"
#include "iface/versions.h"
#include "jit/no_inline.h"
#include "os/clock.h"
#include "os/library.h"
#include "replay/normalize.h"

#include <malloc.h>

bool performer_start(Performer *performer, const Configuration *configuration, Error *error)
{
    // The JIT takes and returns its slabs for every method, and fresh pages would cost a fault each.
    enum {
        KEPT_BYTES = 16 << 20
    };
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);

    const char *path = configuration->jit_path;
    *performer = (Performer){.configuration = configuration,
                             .reader = deck_reader_new(),
                             .parameters = g_string_new(NULL),
                             .return_type = g_string_new(NULL)};
    // From .NET 11 on, a stock JIT reports its metrics if asked. That changes no code.
    performer->settings =
        settings_for_replay((const char *[]){"JitReportMetrics=1", NULL}, configuration->settings);
    Jit *jit = &performer->jit;
    if (!jit_bind(jit, library_open(path, error), path, error) ||
        !jit_start(jit, host_with_settings(performer->settings, NULL), path, error)) {
        return false;
    }
    if (configuration->target_os) {
        jit->compiler->methods->set_target_os(jit->compiler, configuration->target_os - 1);
    }
    performer->interface = versions_find(jit->guid);
    return !performer->interface || !configuration->checks_options ||
           host_check_options(jit->host, performer->interface, configuration->options, error);
}

uint64_t configuration_of_recording(const Session *session)
{
    const char **settings = settings_for_replay(session->settings, NULL);
    uint64_t hash = configuration_hash(session->jit_hash, settings);
    free((void *)settings);
    return hash;
}

static void set_session(Performer *performer, const Session *session)
{
    const Configuration *configuration = performer->configuration;
    performer->session = session;
    stage_prepare(&performer->stage, performer->interface, session->interface, session->machine,
                  session->ahead_of_time, configuration->options);
    performer->is_recorder = configuration->hash == configuration_of_recording(session);
    performer->variant = session_find_variant(session, configuration->hash);
}

static EntryList normalize_context(Performer *performer, const Context *context, Wanted request)
{
    if (!performer->symbols) {
        performer->symbols = symbols_new(request.is_format_1_subset);
    }
    arena_reset(&performer->normalized);
    symbols_load(performer->symbols, context, request.mapping);
    return normalize_entries(performer->symbols, request.mapping, &performer->normalized);
}

// Where two JITs were told different things, this one gets what it was told itself.
static void gather_answers(Performer *performer, const Context *context, Wanted request)
{
    Answers *answers = &performer->answers;
    bool is_mapped = request.mapping != ADDRESSES_RECORDED;
    if (is_mapped) {
        answers_await(answers, normalize_context(performer, context, request));
    } else if (performer->variant == SIZE_MAX) {
        answers_await(answers, context->asked);
    } else {
        answers_clear(answers, context->asked.count);
        answers_add_layer(answers, context->variants[performer->variant]);
        answers_add_layer(answers, context->asked);
    }
    for (size_t i = 0; !is_mapped && i < context->session->variant_count; i++) {
        answers_add_layer(answers, context->variants[i]);
    }
    for (size_t i = 0; i < context->own_naming_count; i++) {
        answers_add_layer(answers, context->own_namings[i]);
    }
}

static const Pool *get_pool(void *state, uint32_t call)
{
    Performer *performer = state;
    const Pool *pool = deck_read_pool(performer->reader, call, performer->error);
    performer->asked_pool = true;
    performer->is_damaged |= !pool;
    return pool;
}

static void note_loan(void *state, const Entry *entry)
{
    const Performer *performer = state;
    loan_log_add(performer->borrower.log, performer->borrower.deck, performer->borrower.number, entry);
}

static bool get_printed_signature(void *state, uint64_t method, PrintedSignature *printed)
{
    Performer *performer = state;
    if (!performer->named_context) {
        // The namings come last in a segment, so they are read only for a JIT that prints.
        performer->named_context =
            deck_read_context(performer->reader, performer->borrower.deck, performer->borrower.number,
                              performer->reads_result, performer->error);
        performer->is_damaged |= !performer->named_context;
    }
    const Context *context = performer->named_context;
    MethodSignature signature = context ? get_method_signature(context, method) : (MethodSignature){0};
    if (!signature.blob.data || signature.has_parameter_entries) {
        return false;
    }
    name_signature(g_string_truncate(performer->parameters, 0), g_string_truncate(performer->return_type, 0),
                   context, method);
    *printed = (PrintedSignature){.parameters = performer->parameters->str,
                                  .return_type = performer->return_type->str,
                                  .has_this = signature.fields.has_this,
                                  .type_arguments = signature.fields.type_arguments,
                                  .type_argument_count = signature.fields.type_argument_count};
    return true;
}

static const char *describe_status(Performer *performer, uint32_t status)
{
    static const char *const causes[] = {"invalid IL",          "out of memory",
                                         "an internal error",   "a skipped method",
                                         "a recoverable error", "an implementation limit"};
    uint32_t index = status - 0x80000001;
    snprintf(performer->detail, sizeof performer->detail, "the JIT returned 0x%x (%s)", status,
             index < COUNT_OF(causes) ? causes[index] : "an error");
    return performer->detail;
}

static void judge(Performer *performer, const Performance *performance, const ContextHead *head,
                  Outcome *outcome)
{
    Figures *figures = &outcome->figures;
    if (performance->assertion || performance->missed) {
        figures->verdict = performance->assertion ? VERDICT_FAILED : VERDICT_MISSING;
        outcome->detail = performance->assertion ? performance->assertion : performance->missed;
    } else if (performance->ending != ENDING_COMPILED &&
               (performance->ending != head->ending || performance->jit_status != head->jit_status)) {
        figures->verdict = VERDICT_FAILED;
        outcome->detail = performance->ending == ENDING_THREW
                              ? "an exception from the runtime ended the compile"
                              : describe_status(performer, performance->jit_status);
    }
}

// Whether the compile used an answer that shows the no-inline flags of a variant, which has other flags than
// the recording JIT.
static bool used_variant_flags(Performer *performer, const Context *context)
{
    const Session *session = context->session;
    for (size_t variant = 0; variant < session->variant_count; variant++) {
        for (size_t i = 0; i < context->variants[variant].count; i++) {
            const Entry *entry = context->variants[variant].entries[i];
            if (!call_shows_no_inline_flag(&session->interface->calls[entry->call])) {
                continue;
            }
            const Question *question = answers_find(&performer->answers, entry_key(entry));
            if (question && question->first == entry && question->asks > 0) {
                return true;
            }
        }
    }
    return false;
}

// Whether the compile set a no-inline flag that the recorded one did not, on a method with several call
// sites. The recorded answers do not show that flag at the later ones.
static bool reread_new_flag(const Bytes parts[PART_COUNT], const ContextHead *head)
{
    Cursor flags = cursor_over(parts[PART_MARKS]);
    for (uint64_t method; (method = cursor_number(&flags)) != 0;) {
        if (flag_list_contains(head->set_flags, method)) {
            continue;
        }
        size_t site_count = 0;
        Cursor decisions = cursor_over(parts[PART_DECISIONS]);
        for (Decision decision; result_next_decision(&decisions, &decision);) {
            site_count += !decision.is_tail_call && decision.callee == method && decision.verdict <= 0;
        }
        if (site_count > 1) {
            return true;
        }
    }
    return false;
}

bool performer_replay(Performer *performer, const Deck *deck, uint32_t number, Wanted wanted,
                      Outcome *outcome, Error *error)
{
    const Context *context = (wanted.mapping != ADDRESSES_RECORDED ? deck_read_context : deck_read_unnamed)(
        performer->reader, deck, number, wanted.verifies, error);
    if (!context) {
        return false;
    }
    if (context->session != performer->session) {
        set_session(performer, context->session);
    }
    gather_answers(performer, context, wanted);
    const ContextHead *head = &context->head;
    Script script = {
        &performer->answers, head->code_address, head->flags & CONTEXT_TRANSIENT, NULL, get_pool, performer};
    script.context_index = number - deck_segment_of(deck, number)->first;
    if (wanted.mapping == ADDRESSES_NORMALIZED) {
        script.get_pool = NULL; // it has the recorded handles
        script.code_address = NORMALIZED_CODE_ADDRESS;
    }
    script.note_loan = wanted.loans ? note_loan : NULL;
    script.get_printed_signature = get_printed_signature;
    performer->named_context = NULL;
    performer->reads_result = wanted.verifies;
    performer->borrower.log = wanted.loans;
    performer->borrower.deck = deck;
    performer->borrower.number = number;
    performer->error = error;
    Host *host = performer->jit.host;
    host->peak_slab_bytes = host->slab_bytes;
    performer->asked_pool = false;
    Meter *meter = performer->meter;
    JitCompiler *compiler =
        meter ? meter_wrap(meter, performer->jit.compiler, performer->interface) : performer->jit.compiler;

    uint64_t start = clock_nanoseconds();
    const Performance *performance =
        player_compile(&performer->player, &performer->stage, &script, compiler, NULL);
    bool was_recorded = performer->is_recorder || performer->variant != SIZE_MAX;
    Figures figures = {
        .nanoseconds = clock_nanoseconds() - start,
        .ending = performance->ending,
        .code_bytes = performance->code_bytes,
        .assumed = performance->assumed,
        .borrowed_marks = (head->flags & CONTEXT_INHERITED_MARKS) && !was_recorded,
        .crashed_when_recorded = ending_is_jit_failure(head->ending),
        .is_unrecordable =
            performance->is_unrecordable || was_recorded || ending_is_jit_failure(head->ending),
        .asked_pool = performer->asked_pool,
        .work = meter ? meter_count(meter) : 0,
        .arena_bytes = host->peak_slab_bytes,
    };
    *outcome = (Outcome){.detail = "", .printed = ""};
    Bytes parts[PART_COUNT];
    for (size_t part = 0; part < PART_COUNT; part++) {
        parts[part] = buffer_bytes(&performer->player.result.parts[part]);
        outcome->parts[part] = part == PART_METRICS || part == PART_MARKS || wanted.kept_parts >> part & 1
                                   ? parts[part]
                                   : (Bytes){0};
    }
    figures.may_inline = !tier_is_min_opts(head->tier) || parts[PART_DECISIONS].size > 0;
    if (figures.may_inline && !was_recorded && !context->session->ahead_of_time) {
        figures.read_wrong_flag = used_variant_flags(performer, context) || reread_new_flag(parts, head);
    }
    outcome_digest(figures.digests, parts, performance->ending, performance->jit_status);
    if (context->has_result && head->ending != ENDING_UNFINISHED) {
        uint64_t recorded[PART_COUNT];
        outcome_digest(recorded, context->parts, head->ending, head->jit_status);
        figures.was_verified = true;
        figures.mismatched_parts = outcome_differing_parts(figures.digests, recorded);
        figures.has_recorded_marks = figures.digests[PART_MARKS] == recorded[PART_MARKS];
        figures.has_recorded_metrics = figures.digests[PART_METRICS] == recorded[PART_METRICS];
        outcome->recorded_metrics = figures.has_recorded_metrics ? (Bytes){0} : context->parts[PART_METRICS];
    }
    outcome->figures = figures;
    judge(performer, performance, head, outcome);
    return !performer->is_damaged;
}

void performer_end(Performer *performer)
{
    JitCompiler *compiler = performer->jit.compiler;
    compiler->methods->shut_down(compiler, NULL);
}
