#include "shim/variants.h"

#include "os/clock.h"
#include "os/library.h"
#include "shim/recording.h"

#include <stdio.h>

typedef struct {
    Jit jit;
    Stage stage;
    Marks marks;
} RunningVariant;

static RunningVariant *running[SESSION_MAX_VARIANTS];

static const char *make_label(const char *path, Settings options)
{
    Buffer label = {0};
    buffer_put(&label, path, strlen(path));
    for (; *options; options++) {
        buffer_put(&label, " ", label.size > 0);
        buffer_put(&label, *options, strlen(*options));
    }
    buffer_put_text(&label, "");
    return (const char *)label.data;
}

static bool load(RunningVariant *variant, const char *path, Settings settings, const Jit *primary,
                 Error *error)
{
    // A copy, because the same path would give the same instance, and starting it would replace its settings.
    if (!jit_bind(&variant->jit, library_open_copy(path, error), path, error) ||
        !jit_start(&variant->jit, host_with_settings(settings, primary->host->runtime), path, error)) {
        return false;
    }
    if (strcmp(variant->jit.guid, primary->guid) != 0) {
        return FAIL(error, "%s has the interface %s, and the process %s", path, variant->jit.guid,
                    primary->guid);
    }
    return true;
}

static void add_variant(Session *session, const Jit *primary, Marks *primary_marks, unsigned place,
                        const char *order, Settings options)
{
    const char *path = *order ? order : session->jit_path;
    const char *label = make_label(order, options);
    Settings settings = settings_for_replay(session->settings, options);
    RunningVariant *variant = memory_zeroed(1, sizeof *variant);
    uint64_t jit_hash;
    Error error;
    if (!library_hash(path, &jit_hash, &error) || !load(variant, path, settings, primary, &error) ||
        !host_check_options(variant->jit.host, session->interface, options, &error)) {
        recording_report(PROBLEM_VARIANT + place, "'%s': %s", label, error.message);
        free((void *)label);
        free(variant);
        return;
    }
    if (session->target_os) {
        variant->jit.compiler->methods->set_target_os(variant->jit.compiler, session->target_os - 1);
    }
    stage_prepare(&variant->stage, session->interface, session->interface, session->machine,
                  session->ahead_of_time, options);
    variant->marks = (Marks){{PTHREAD_MUTEX_INITIALIZER}, .kept_from_runtime = true, .shown = primary_marks};
    primary_marks->kept_from_runtime = true;
    recording_use_variant(place);
    running[session->variant_count] = variant;
    session->variants[session->variant_count++] = (Variant){configuration_hash(jit_hash, settings), label};
}

void variants_start(Session *session, const Jit *primary, Marks *primary_marks)
{
    const char *key = NULL;
    const char *value = NULL;
    bool has_order = recording_next_order(&key, &value);
    for (unsigned place = 0; has_order && place < SESSION_MAX_VARIANTS;) {
        const char *path = strcmp(key, ORDER_VARIANT) == 0 ? value : NULL;
        VECTOR(const char *) options = {0};
        while ((has_order = recording_next_order(&key, &value)) && strcmp(key, ORDER_OPTION) == 0) {
            VECTOR_PUSH(&options, value);
        }
        VECTOR_PUSH(&options, NULL);
        if (path) {
            add_variant(session, primary, primary_marks, place++, path, options.items);
        }
        free((void *)options.items);
    }
}

static bool is_same_entry(const Entry *one, const Entry *other)
{
    return one->size == other->size && memcmp(one, other, one->size) == 0;
}

// Whether the primary's answers to a question, in their order, would give the variant what it saw.
static bool has_same_answers(const Answers *seen, Key key, const Answers *primary)
{
    const Question *question = answers_place(seen, key);
    AnswerLink other = answers_first_link(primary, answers_place(primary, key));
    AnswerLink own = answers_first_link(seen, question);
    while (own.entry && other.entry && is_same_entry(own.entry, other.entry)) {
        own = answers_next_link(seen, own);
        other = answers_next_link(primary, other);
    }
    return !own.entry && (!other.entry || other.entry->turn >= question->asks);
}

static EntryList keep_differences(VariantRunner *runner, const Answers *primary)
{
    const Answers *seen = &runner->recorder.answers;
    const Entry **kept = arena_take(&runner->arena, seen->entries.count * sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; i < seen->entries.count; i++) {
        const Entry *entry = seen->entries.items[i];
        Key key = entry_key(entry);
        if (entry->turn > 0 || has_same_answers(seen, key, primary)) {
            continue;
        }
        for (AnswerLink link = answers_first_link(seen, answers_place(seen, key)); link.entry;
             link = answers_next_link(seen, link)) {
            kept[count++] = arena_copy(&runner->arena, link.entry, link.entry->size);
        }
    }
    return (EntryList){kept, count};
}

// Safe in a signal handler. `detail` is truncated to fit `runner->failure`.
static void set_failure(VariantRunner *runner, size_t variant_index, const char *event, const char *detail,
                        Context *context)
{
    runner->failure[0] = (uint8_t)variant_index;
    uint8_t *end = mempcpy(runner->failure + 1, event, strlen(event));
    end = mempcpy(end, detail, strnlen(detail, (size_t)(runner->failure + sizeof runner->failure - end)));
    context->head.variant_failure = (Bytes){.data = runner->failure, .size = (size_t)(end - runner->failure)};
}

bool variants_record_crash(VariantRunner *runner, bool is_fatal, Context *context)
{
    if (runner->running_number == 0 || (runner->recorder.is_in_runtime && !is_fatal)) {
        return false;
    }
    size_t index = runner->running_number - 1;
    runner->running_number = 0;
    context->variants[index] = answers_list(&runner->recorder.answers);
    set_failure(runner, index, "crashed", "", context);
    return true;
}

bool variants_record_hang(const VariantRunner *runner, Arena *arena, Context *context)
{
    size_t running_number = runner->running_number;
    if (running_number == 0 || runner->recorder.is_in_runtime) {
        return false;
    }
    static const char failure_template[] = "?hung or was still running";
    uint8_t *failure = arena_copy(arena, failure_template, strlen(failure_template));
    failure[0] = (uint8_t)(running_number - 1);
    context->head.variant_failure = (Bytes){.data = failure, .size = strlen(failure_template)};
    context->variants[running_number - 1] = answers_copy_entries(&runner->recorder.answers, arena);
    return true;
}

void variants_compile(VariantRunner *runner, const Recorder *primary, Context *context,
                      WatchedCompile *watched)
{
    arena_reset(&runner->arena);
    for (size_t i = 0; i < context->session->variant_count; i++) {
        RunningVariant *variant = running[i];
        answers_await(&runner->script, context->asked);
        Script script = {&runner->script, context->head.code_address, .runtime = primary->runtime};
        recorder_start(&runner->recorder, context->session, &runner->player.responder.info, primary->runtime,
                       &variant->marks);
        runner->running_number = i + 1;
        watchdog_add_compile(watched, clock_nanoseconds());
        const Performance *performance =
            player_compile(&runner->player, &variant->stage, &script, variant->jit.compiler,
                           &runner->recorder.responder.info);
        watchdog_remove_compile(watched);
        runner->running_number = 0;
        if (performance->assertion && context->head.variant_failure.size == 0) {
            set_failure(runner, i, "failed the assertion ", performance->assertion, context);
        }
        // Giving up looks like an exception to the recorder, and the runtime threw none.
        if (!performance->missed) {
            context->variants[i] = keep_differences(runner, &primary->answers);
        }
    }
}

void variant_runner_free(VariantRunner *runner)
{
    player_free(&runner->player);
    recorder_free(&runner->recorder);
    answers_free(&runner->script);
    arena_free(&runner->arena);
}
