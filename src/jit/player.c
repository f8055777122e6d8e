#include "jit/player.h"

#include "iface/unrolled.h"
#include "jit/hooks.h"

#include <stdio.h>

enum {
    TRAP_COMPILE,
    TRAP_EXCEPTIONS,
    TRAP_NAMES,
};

static void choose_methods(Stage *stage);

void stage_prepare(Stage *stage, const Interface *interface, const Interface *recorded, uint32_t machine,
                   bool ahead_of_time, Settings options)
{
    *stage = (Stage){.interface = interface, .machine = machine, .ahead_of_time = ahead_of_time};
    translation_prepare(&stage->translation, interface, recorded);
    choose_methods(stage);
    for (size_t i = 0; i < interface->feature_count; i++) {
        const Feature *feature = &interface->features[i];
        const char *value = settings_find(options, feature->setting);
        uint32_t number;
        uint64_t own[2];
        feature_own_bit(feature, own);
        if (feature->machine == machine && value && setting_to_number(value, &number)) {
            for (size_t j = 0; j < COUNT_OF(own); j++) {
                stage->removed_features[j] |= number == 0 ? feature->bits[j] : 0;
                stage->wanted_features[j] |= number == 0 ? 0 : own[j];
            }
        }
    }
}

static Trap *innermost(const Player *player, int kind)
{
    Trap *trap = player->trap;
    while (trap->kind != kind && trap->kind != TRAP_COMPILE) {
        trap = trap->outer;
    }
    return trap;
}

// The JIT prints a placeholder for a name that it cannot get.
SELDOM static _Noreturn void miss(Player *player, const char *question)
{
    Trap *trap = innermost(player, TRAP_NAMES);
    if (trap->kind == TRAP_COMPILE) {
        player->performance.missed = question;
    }
    trap_escape(trap);
}

// For what depends on the machine or the runtime's settings, which a variant cannot change.
SELDOM static _Noreturn void miss_unrecordable(Player *player, const char *question)
{
    player->performance.is_unrecordable = true;
    miss(player, question);
}

SELDOM static _Noreturn void throw_exception(const Player *player)
{
    trap_escape(innermost(player, TRAP_EXCEPTIONS));
}

static Evidence evidence_of(Player *player, uint32_t call)
{
    const Script *script = &player->script;
    return (Evidence){script->answers,
                      script->get_pool && call < ENTRY_MAX_CALLS ? script->get_pool(script->pool_state, call)
                                                                 : NULL,
                      &player->made_up,
                      &player->arena,
                      player->stage->interface,
                      script->context_index};
}

typedef struct {
    Player *player;
    const Call *call;
    uint64_t *frame;
} LiveQuestion;

static void forward_live(void *state)
{
    const LiveQuestion *question = state;
    Player *player = question->player;
    hook_forward(player->script.runtime, player->stage->interface, question->call, question->frame,
                 player->stage->machine, &player->arena);
}

// The runtime's exception must not reach the application, so the JIT gets one of ours.
SELDOM static void ask_runtime(Player *player, const Call *call, Frame frame)
{
    LiveQuestion question = {player, call, frame};
    const Frame trapped = {0, (uintptr_t)forward_live, (uintptr_t)&question};
    if (!(uint8_t)jit_info_call(player->script.runtime,
                                player->stage->interface->known.runWithErrorTrap->slot, trapped)) {
        throw_exception(player);
    }
}

static const Entry *find_elsewhere(Player *player, const Call *call, Key key)
{
    Evidence evidence = evidence_of(player, key.call);
    const Entry *entry = NULL;
    if (call->unchanging &&
        (!player->script.is_transient || innermost(player, TRAP_NAMES)->kind == TRAP_NAMES)) {
        entry = guess_from_pool(evidence.pool, key);
    }
    if (!entry && (call->hook == HOOK_ADDRESS || call->hook == HOOK_RELOCATION_HINT)) {
        bool is_hint = call->hook == HOOK_RELOCATION_HINT;
        SynthesizedAnswer answer = is_hint ? guess_relocation_hint(&evidence, &player->question)
                                           : guess_address(&evidence, &player->question);
        entry = answer.entry;
        // Crossgen2 gives one hint for all addresses. Its other answers hold only within one compile.
        bool is_exact = player->stage->ahead_of_time ? is_hint : answer.is_exact;
        player->performance.assumed |= entry && !is_exact;
    }
    if (entry) {
        answers_add(player->script.answers, answers_place(player->script.answers, key), entry);
    }
    if (entry && player->script.note_loan) {
        player->script.note_loan(player->script.pool_state, entry);
    }
    return entry;
}

// Each call site has its own cell, and the JIT tells sites apart by it. Gives where the question is now.
static Question *add_cells_when_used_up(Player *player, Question *question)
{
    Answers *answers = player->script.answers;
    const Entry *last = answers_last(answers, question);
    Evidence evidence = {answers, NULL, &player->made_up, &player->arena};
    const Entry *entry = question->asks > last->turn && !player->stage->ahead_of_time
                             ? guess_new_cells(&evidence, last, question->asks)
                             : NULL;
    return entry ? answers_add(answers, question, entry) : question;
}

// NULL where the frame has been answered without an entry.
static const Entry *find_answer(Player *player, const Call *call, Frame frame)
{
    const Stage *stage = player->stage;
    Answers *answers = player->script.answers;
    codec_encode_key(&player->question, call, frame);
    if (stage->translation.renumbers) {
        translate_question(&stage->translation, call, &player->question, &player->arena);
    }
    player->question.call = stage->translation.call_ids[call->id];
    Key key = draft_key(&player->question);
    Question *question = answers_find_anywhere(answers, key);
    if (question) {
        return answers_ask(answers, call->has_cell ? add_cells_when_used_up(player, question) : question);
    }
    if (call->hook == HOOK_INSTRUMENTATION) {
        Evidence evidence = evidence_of(player, key.call);
        player->performance.assumed |= !guess_instrumentation(&evidence, key.call, frame, stage->machine);
        return NULL;
    }
    if (player->script.runtime) {
        ask_runtime(player, call, frame);
        return NULL;
    }
    if (call->hook == HOOK_FEATURE_USE && !stage->ahead_of_time) {
        frame[0] = (uint8_t)frame[2];
        return NULL;
    }
    const Entry *entry = key.call < ENTRY_MAX_CALLS ? find_elsewhere(player, call, key) : NULL;
    if (!entry) {
        miss(player, call->name);
    }
    return entry;
}

// The JIT leaves it to the runtime to apply settings such as EnableAVX2=0.
static void remove_features(Player *player, const Frame frame)
{
    const Stage *stage = player->stage;
    const Feature *vector_sizes = interface_feature(stage->interface, stage->machine, "VectorT");
    uint64_t *features = (uint64_t *)frame_pointer(frame[1]) + 1;
    for (size_t i = 0; i < COUNT_OF(stage->removed_features); i++) {
        if (stage->wanted_features[i] & ~features[i]) {
            miss_unrecordable(player, "a CPU feature that the recording lacks");
        }
        uint64_t removed = stage->removed_features[i] & features[i];
        if (vector_sizes && (removed & vector_sizes->bits[i])) {
            player->resized_vectors = true;
            features[i] |= vector_sizes->bits[i] & (0 - vector_sizes->bits[i]);
        }
        if (removed) {
            features[i] &= ~stage->removed_features[i];
        }
    }
}

ALWAYS_INLINE const Call *whole_call(const Player *player, const Call *call)
{
    return interface_whole_call(player->stage->interface, call);
}

// False where the call is not about a signature that the JIT prints.
static bool answer_for_printing(Player *player, const Call *call, Frame frame)
{
    const Script *script = &player->script;
    const Interface *interface = player->stage->interface;
    if (call->known != KNOWN_getMethodSig) {
        return printed_signature_answer(&player->printed_signature, interface, call, frame);
    }
    if (!script->get_printed_signature ||
        !script->get_printed_signature(script->pool_state, frame[1], &player->printed_signature)) {
        return false;
    }
    printed_signature_deliver(&player->printed_signature, interface, frame);
    return true;
}

__attribute__((noinline)) static uint64_t answer_question(Player *player, const Call *call, Frame frame)
{
    if (player->trap->kind == TRAP_NAMES && answer_for_printing(player, call, frame)) {
        return frame[0];
    }
    const Translation *translation = &player->stage->translation;
    const Entry *entry = find_answer(player, call, frame);
    if (entry && entry->threw) {
        throw_exception(player);
    }
    if (entry && translation->renumbers &&
        !(entry = translate_answer(translation, call, entry, &player->arena))) {
        miss(player, call->name);
    }
    hook_before_decoding(call, frame);
    if (entry && call->has_unstored_answer && player->script.runtime && call->slot < INTERFACE_MAX_SLOTS) {
        // A later question may go to the runtime, which then reads what entries leave out.
        ask_runtime(player, call, frame);
    } else if (entry) {
        codec_clear_answer(call, frame);
    }
    if (entry && !codec_overlay_answer(entry, call, frame, &player->arena)) {
        miss(player, call->name);
    }
    hook_deliver(call, frame);
    if (call->hook == HOOK_FLAGS) {
        remove_features(player, frame);
    } else if (call->known == KNOWN_getClassNameFromMetadata && player->resized_vectors && frame[0] &&
               strcmp(frame_pointer(frame[0]), "Vector`1") == 0) {
        // The recorded sizes and layouts are those of the wider Vector<T>.
        miss_unrecordable(player, "the size of Vector<T>");
    }
    return frame[0];
}

static void repeat_refusal(Player *player, const Call *call, const Frame frame)
{
    codec_encode_key(&player->question, call, frame);
    player->question.call = player->stage->translation.call_ids[call->id];
    if (answers_find_anywhere(player->script.answers, draft_key(&player->question))) {
        throw_exception(player);
    }
}

static bool run_trapped(Player *player, int kind, const Frame frame)
{
    Trap trap;
    trap.kind = kind;
    return trap_run(&trap, &player->trap, (void (*)(void *))frame[1], frame_pointer(frame[2]));
}

static void note_assertion(Player *player, const Frame frame)
{
    enum {
        LONGEST = 1024
    };
    if (!player->performance.assertion) {
        char *text = arena_take(&player->arena, LONGEST);
        snprintf(text, LONGEST, "%s (%s:%d)", (const char *)frame_pointer(frame[3]),
                 (const char *)frame_pointer(frame[1]), (int)frame[2]);
        player->performance.assertion = text;
    }
}

// For a call that is not a question.
ALWAYS_INLINE uint64_t serve(Player *player, const Call *call, Frame frame)
{
    if (call_can_refuse(call) && player->stage->ahead_of_time) {
        repeat_refusal(player, whole_call(player, call), frame);
    }
    result_before_call(&player->result, call, frame);
    switch (call->role) {
    case ROLE_TRAP:
        return run_trapped(player, TRAP_EXCEPTIONS, frame);
    case ROLE_NAME_TRAP:
        return run_trapped(player, TRAP_NAMES, frame);
    case ROLE_ALLOCATE_FOREVER:
        return (uintptr_t)memory_zeroed(frame[1], 1);
    case ROLE_ALLOCATE:
    case ROLE_ALLOCATE_GC_INFO:
        frame[0] = (uintptr_t)arena_zeroed(&player->arena, frame[1]);
        break;
    case ROLE_ALLOCATE_CODE:
        allocation_answer(whole_call(player, call), frame, player->script.code_address, &player->arena);
        break;
    case ROLE_ASSERT:
        // A JIT that went on past a failed assertion could do anything.
        note_assertion(player, frame);
        trap_escape(innermost(player, TRAP_COMPILE));
    default:
        break;
    }
    result_after_call(&player->result, call, frame);
    return frame[0];
}

static uint64_t respond(Responder *responder, size_t slot, Frame frame)
{
    Player *player = (Player *)responder;
    const Call *call = player->stage->interface->slots[slot];
    if (!call) {
        miss(player, "a call past the end of the interface");
    }
    return call->role == ROLE_QUESTION ? answer_question(player, call, frame) : serve(player, call, frame);
}

// Whether answer_question would only decode a question's one recorded answer, if it has such.
ALWAYS_INLINE bool takes_answer_as_it_is(const Player *player, const Call *call)
{
    return call->hook != HOOK_PRINT && call->hook != HOOK_GC_LAYOUT && call->hook != HOOK_FLAGS &&
           !(call->has_unstored_answer && player->script.runtime) &&
           !(call->known == KNOWN_getMethodSig && player->trap->kind == TRAP_NAMES) &&
           !(call->known == KNOWN_getClassNameFromMetadata && player->resized_vectors);
}

// Nearly all questions take the short way here, for which the frame can stay in registers.
ALWAYS_INLINE uint64_t play(Player *player, const Call *call, Frame frame)
{
    if (call->role != ROLE_QUESTION) {
        return serve(player, call, frame);
    }
    Question *question = answers_find_in_order(player->script.answers, call, frame);
    if (__builtin_expect(!question || question->chain || question->first->threw ||
                             (call->has_cell && question->asks > 0 && entry_has_cell(question->first)) ||
                             !takes_answer_as_it_is(player, call),
                         false)) {
        Frame copy = {0, frame[1], frame[2], frame[3], frame[4], frame[5], frame[6], frame[7]};
        return answer_question(player, whole_call(player, call), copy);
    }
    question->asks++;
    if (!codec_decode_answer(question->first, call, frame, &player->arena)) {
        miss(player, whole_call(player, call)->name);
    }
    return frame[0];
}

#define DEFINE_METHOD(number, hash) DEFINE_UNROLLED_METHOD(play, number)
#define NAME_METHOD(number, hash) play_##number,
EACH_UNROLLED_CALL(DEFINE_METHOD)

static void choose_methods(Stage *stage)
{
    static JitInfoMethod *const unrolled[] = {EACH_UNROLLED_CALL(NAME_METHOD)};
    const Translation *translation = &stage->translation;
    for (size_t slot = 0; slot < INTERFACE_MAX_SLOTS; slot++) {
        const Call *call = stage->interface->slots[slot];
        bool is_as_recorded = call && translation->call_ids[call->id] == call->id && !translation->renumbers;
        stage->table.methods[slot] =
            responder_method(stage->interface, slot, is_as_recorded ? unrolled : NULL);
    }
}

typedef struct {
    Player *player;
    JitCompiler *compiler;
    JitInfo *info;
} Compile;

static void run_compile(void *state)
{
    const Compile *compile = state;
    Player *player = compile->player;
    const Call *request = player->stage->interface->known.compileMethod;
    uint32_t flags = 0;
    void *method = arena_take(&player->arena, request->ops[0].stride);
    answer_question(player, request, (Frame){0, (uintptr_t)method, (uintptr_t)&flags});

    Performance *performance = &player->performance;
    uint8_t *entry = NULL;
    performance->jit_status = compile->compiler->methods->compile_method(
        compile->compiler, compile->info, method, flags, &entry, &performance->code_bytes);
    performance->ending = performance->jit_status == 0 ? ENDING_COMPILED : ENDING_REFUSED;
}

const Performance *player_compile(Player *player, const Stage *stage, const Script *script,
                                  JitCompiler *compiler, JitInfo *info)
{
    player->responder = responder_for(respond);
    player->responder.info.methods = stage->table.methods;
    player->stage = stage;
    player->script = *script;
    player->performance = (Performance){.ending = ENDING_THREW};
    player->resized_vectors = false;
    arena_reset(&player->arena);
    word_map_clear(&player->made_up);
    result_start(&player->result, stage->interface, stage->machine);

    Trap trap;
    trap.kind = TRAP_COMPILE;
    trap_run(&trap, &player->trap, run_compile,
             &(Compile){player, compiler, info ? info : &player->responder.info});
    if (player->performance.ending == ENDING_COMPILED) {
        result_finish(&player->result, player->performance.code_bytes, script->answers);
    } else {
        player->performance.code_bytes = 0;
        // The no-inline flags that the JIT set before it stopped would have reached the runtime.
        size_t flags_size = player->result.parts[PART_MARKS].size;
        result_start(&player->result, stage->interface, stage->machine);
        player->result.parts[PART_MARKS].size = flags_size;
    }
    return &player->performance;
}

void player_free(Player *player)
{
    result_free(&player->result);
    arena_free(&player->arena);
    draft_free(&player->question);
    word_map_free(&player->made_up);
}
