#include "shim/recorder.h"

#include "iface/unrolled.h"
#include "jit/hooks.h"

SELDOM static void record_refusal(Recorder *recorder)
{
    recorder->is_in_runtime = false;
    recorder->draft.threw = true;
    answers_record(&recorder->answers, &recorder->draft, &recorder->arena);
}

// Runs when an exception passes, too, and then finds its recorder still set.
ALWAYS_INLINE void record_exception(Recorder **pending)
{
    if (*pending) {
        record_refusal(*pending);
    }
}

// Crossgen2's answer to getCallInfo can point to the constrained token, which it reads when the JIT hands
// that back. The JIT's stack has one place for all such tokens, and is gone when a second JIT gets the
// answer.
static void keep_constrained_token(Recorder *recorder, const Call *call, const Frame frame)
{
    enum {
        CONSTRAINED_TOKEN = 2,
        CALL_INFO = 5,
    };
    const Op *answer = call->ops + call->key_op_count;
    while (answer + answer->span + 1 < call->ops + call->op_count) {
        answer += answer->span + 1;
    }
    uint64_t *words = frame_pointer(frame[CALL_INFO]);
    for (size_t i = 0; frame[CONSTRAINED_TOKEN] && i < answer->size / sizeof *words; i++) {
        if (words[i] == frame[CONSTRAINED_TOKEN]) {
            words[i] = (uintptr_t)arena_copy(&recorder->arena, frame_pointer(words[i]), call->ops[0].stride);
        }
    }
}

// Most questions have been asked before in the compile. Giving the answer again is quicker than the runtime
// is.
ALWAYS_INLINE bool may_repeat(const Recorder *recorder, const Call *call, const Question *question)
{
    return call->unchanging && !call->has_unstored_answer && call->hook == HOOK_NONE && question->first &&
           !question->chain && !question->first->threw && !recorder->ahead_of_time;
}

static void add_inherited_flag(Recorder *recorder, KnownCall call, const Question *question, uint64_t method)
{
    // Every compile starts by reading the attributes of its own method, which is not an inline candidate
    // then.
    if (method == recorder->root_method && call == KNOWN_getMethodAttribs && question->asks == 0) {
        return;
    }
    for (size_t i = 0; i < recorder->inherited_flags.count; i++) {
        if (recorder->inherited_flags.items[i] == method) {
            return;
        }
    }
    VECTOR_PUSH(&recorder->inherited_flags, method);
}

ALWAYS_INLINE uint64_t record_question(Recorder *recorder, const Call *call, Frame frame)
{
    const Interface *interface = recorder->interface;
    Draft *draft = &recorder->draft;
    // An unrolled call needs no draft to find that it has been asked before.
    bool is_unrolled = call->codec.key_steps != NULL;
    size_t key_count = is_unrolled ? 0 : codec_encode_key(draft, call, frame);
    Question *question = is_unrolled ? answers_place_of_call(&recorder->answers, call, frame)
                                     : answers_place(&recorder->answers, draft_key(draft));
    if (may_repeat(recorder, call, question)) {
        codec_decode_answer(question->first, call, frame, &recorder->arena);
        question->asks++;
        return frame[0];
    }
    if (is_unrolled) {
        key_count = codec_encode_key(draft, call, frame);
    }
    {
        Recorder *pending __attribute__((cleanup(record_exception))) = recorder;
        recorder->is_in_runtime = true;
        hook_forward(recorder->next, interface, call, frame, recorder->result.machine, &recorder->arena);
        if (call_shows_no_inline_flag(call) && recorder->marks) {
            uint64_t flagged_method =
                marks_apply(recorder->marks, recorder->runtime, interface, call->known, frame);
            if (flagged_method) {
                add_inherited_flag(recorder, call->known, question, flagged_method);
            }
        }
        recorder->is_in_runtime = false;
        pending = NULL; // NOLINT(clang-analyzer-deadcode.DeadStores): the cleanup reads it
    }
    if (call->known == KNOWN_getCallInfo && recorder->ahead_of_time) {
        keep_constrained_token(recorder, interface->known.getCallInfo, frame);
    }
    codec_encode_answer(draft, key_count, call, frame);
    const Entry *entry = answers_record_at(&recorder->answers, question, draft, &recorder->arena);

    if (call->hook == HOOK_PROFILE) {
        codec_decode_answer(entry, call, frame, &recorder->arena);
    } else if (call->hook == HOOK_FLAGS) {
        recorder->jit_flags = load_word(frame_pointer(frame[1]), 8);
    } else if (call->hook == HOOK_INSTRUMENTATION) {
        recorder->has_instrumentation = true;
    }
    hook_deliver(call, frame);
    return frame[0];
}

static uint64_t forward_refusable(Recorder *recorder, const Call *call, const Frame frame)
{
    codec_encode_key(&recorder->draft, call, frame);
    Recorder *pending __attribute__((cleanup(record_exception))) = recorder;
    uint64_t result = jit_info_call(recorder->next, call->slot, frame);
    pending = NULL; // NOLINT(clang-analyzer-deadcode.DeadStores): the cleanup reads it
    return result;
}

ALWAYS_INLINE uint64_t record(Recorder *recorder, const Call *call, Frame frame)
{
    if (call->role == ROLE_QUESTION) {
        return record_question(recorder, call, frame);
    }
    result_before_call(&recorder->result, call, frame);
    if (call->role == ROLE_MARK && recorder->marks && (frame[2] & MARK_BAD_INLINEE)) {
        handle_set_add(&recorder->marks->methods, frame[1]);
        frame[2] &= recorder->marks->kept_from_runtime ? ~(uint64_t)MARK_BAD_INLINEE : UINT64_MAX;
    } else if (call->role == ROLE_ALLOCATE_GC_INFO) {
        // The code is final now. A hook on compileMethod, such as Harmony's, patches it before the shim
        // regains control.
        result_snapshot_sections(&recorder->result, &recorder->arena);
    } else if (call->role == ROLE_ASSERT && recorder->before_assert) {
        recorder->before_assert();
    }
    frame[0] = call_can_refuse(call) && recorder->ahead_of_time
                   ? forward_refusable(recorder, interface_whole_call(recorder->interface, call), frame)
                   : jit_info_call(recorder->next, recorder->interface->slot_of[call->id], frame);
    result_after_call(&recorder->result, call, frame);
    return frame[0];
}

static uint64_t respond(Responder *responder, size_t slot, Frame frame)
{
    Recorder *recorder = (Recorder *)responder;
    const Call *call = recorder->interface->slots[slot];
    return call ? record(recorder, call, frame) : jit_info_call(recorder->next, slot, frame);
}

#define DEFINE_METHOD(number, hash) DEFINE_UNROLLED_METHOD(record, number)
#define NAME_METHOD(number, hash) record_##number,
EACH_UNROLLED_CALL(DEFINE_METHOD)

static MethodTable table;

void recorder_prepare(const Interface *interface)
{
    static JitInfoMethod *const unrolled[] = {EACH_UNROLLED_CALL(NAME_METHOD)};
    for (size_t slot = 0; slot < INTERFACE_MAX_SLOTS; slot++) {
        table.methods[slot] = responder_method(interface, slot, unrolled);
    }
}

void recorder_start(Recorder *recorder, const Session *session, JitInfo *next, JitInfo *runtime, Marks *marks)
{
    recorder->responder = responder_for(respond);
    recorder->responder.info.methods = table.methods;
    recorder->interface = session->interface;
    recorder->ahead_of_time = session->ahead_of_time;
    recorder->next = next;
    recorder->runtime = runtime;
    // Crossgen2 keeps no marks, and its handles can mean other methods in another compile.
    recorder->marks = session->ahead_of_time ? NULL : marks;
    recorder->jit_flags = 0;
    recorder->has_instrumentation = recorder->is_in_runtime = false;
    recorder->inherited_flags.count = 0;
    arena_reset(&recorder->arena);
    // Both growing the table and clearing too large a one take time.
    recorder->usual_count = (recorder->usual_count * 15 + recorder->answers.entries.count) / 16;
    answers_clear(&recorder->answers, recorder->usual_count * 2 + 32);
    result_start(&recorder->result, session->interface, session->machine);
}

void recorder_add_request(Recorder *recorder, void *method_info, uint32_t flags)
{
    const Call *request = recorder->interface->known.compileMethod;
    const Frame frame = {0, (uintptr_t)method_info, (uintptr_t)&flags};
    codec_encode_entry(&recorder->draft, request, frame);
    recorder->root_method = answers_record(&recorder->answers, &recorder->draft, &recorder->arena)->words[0];
}

void recorder_free(Recorder *recorder)
{
    arena_free(&recorder->arena);
    draft_free(&recorder->draft);
    answers_free(&recorder->answers);
    result_free(&recorder->result);
    free(recorder->inherited_flags.items);
}
