#include "report/explanation.h"

#include "diff/inline_tree.h"
#include "iface/visit.h"
#include "os/json_text.h"
#include "report/explanation_profile.h"

enum {
    CALLED = 1,
    INLINED,
};

static json_t *calls_json(const GNode *caller, WordMap *uses)
{
    json_t *calls = json_array();
    for (const GNode *node = caller->children; node; node = node->next) {
        const InlineSite *site = node->data;
        json_t *call = json_pack("{s:o, s:s, s:o, s:o}", "callee", json_text(site->callee), "outcome",
                                 inline_outcome_name(site->outcome), "reason", json_text(site->reason),
                                 "calls", calls_json(node, uses));
        if (site->guarded) {
            json_object_set_new(call, "guess_for", json_text(site->guarded));
        }
        if (site->is_late) {
            json_object_set_new(call, "late", json_true());
        }
        if (site->outcome == INLINE_DONE && site->handle) {
            *word_map_slot(uses, site->handle) = INLINED;
        }
        json_array_append_new(calls, call);
    }
    return calls;
}

static bool is_call(const Context *context, const Entry *entry, const char *name)
{
    return !entry->threw && strcmp(context->session->interface->calls[entry->call].name, name) == 0;
}

static uint64_t word_of(const Context *context, const Entry *entry, const char *name)
{
    return entry_value(context->session->interface, entry, name).word;
}

static json_t *tail_calls_json(const Context *context, Bytes decisions)
{
    // CorInfoTailCall. A refusal is negative.
    static const char *const outcomes[] = {"jump", "loop", "helper"};
    json_t *calls = json_array();
    Decision decision;
    for (Cursor cursor = cursor_over(decisions); result_next_decision(&cursor, &decision);) {
        if (decision.is_tail_call) {
            bool is_made = (size_t)decision.verdict < COUNT_OF(outcomes);
            json_array_append_new(calls, json_pack("{s:o, s:s, s:o}", "callee",
                                                   explanation_name(context, decision.callee), "outcome",
                                                   is_made ? outcomes[decision.verdict] : "refused", "reason",
                                                   json_text(*decision.reason ? decision.reason : NULL)));
        }
    }
    // The JIT does not report what the runtime forbids, and the runtime does not give it the reason.
    for (size_t i = 0; i < context->asked.count; i++) {
        const Entry *entry = context->asked.entries[i];
        if (is_call(context, entry, "canTailCall") && !word_of(context, entry, "result")) {
            json_array_append_new(
                calls, json_pack("{s:o, s:s, s:s}", "callee",
                                 explanation_name(context, word_of(context, entry, "declaredCallee")),
                                 "outcome", "refused", "reason",
                                 "by the runtime, as when the caller is NoInlining or the entry point"));
        }
    }
    return calls;
}

// The JIT asks for a method's entry point when it emits a direct call. A struct's method has a second handle,
// for a `this` that is not boxed.
static void find_uses(const Context *context, WordMap *uses)
{
    for (size_t i = 0; i < context->asked.count; i++) {
        const Entry *entry = context->asked.entries[i];
        uint64_t method =
            is_call(context, entry, "getFunctionEntryPoint") ? word_of(context, entry, "ftn") : 0;
        if (method && !word_map_get(uses, method)) {
            *word_map_slot(uses, method) = CALLED;
        }
    }
    for (size_t i = 0; i < context->asked.count; i++) {
        const Entry *entry = context->asked.entries[i];
        bool is_alias =
            is_call(context, entry, "getUnboxedEntry") || is_call(context, entry, "getInstantiatedEntry");
        uint64_t method = is_alias ? word_of(context, entry, "ftn") : 0;
        uint64_t use = method ? word_map_get(uses, word_of(context, entry, "result")) : 0;
        if (method && use > word_map_get(uses, method)) {
            *word_map_slot(uses, method) = use;
        }
    }
}

static json_t *devirtualisation_json(const Context *context, const Entry *entry, const WordMap *uses)
{
    static const char *const outcomes[] = {"not used", [CALLED] = "called directly", [INLINED] = "inlined"};
    uint64_t target = word_of(context, entry, "devirtualizedMethod");
    g_autofree char *reason =
        target ? NULL : g_strdup(entry_value(context->session->interface, entry, "detail").label);
    return json_pack("{s:o, s:o, s:o, s:s, s:s?}", "method",
                     explanation_name(context, word_of(context, entry, "virtualMethod")), "class",
                     explanation_name(context, word_of(context, entry, "objClass")), "target",
                     explanation_name(context, target), "outcome",
                     target ? outcomes[word_map_get(uses, target)] : "not resolved", "reason",
                     reason ? g_strdelimit(reason, "_", ' ') : NULL);
}

// A question comes again for each call site, and about the target itself behind a guard.
static bool is_news(const Context *context, const Entry *entry, WordMap *seen)
{
    uint64_t target = word_of(context, entry, "devirtualizedMethod");
    uint64_t key = hash_mix(hash_mix(0, word_of(context, entry, "objClass")),
                            target ? target : word_of(context, entry, "virtualMethod"));
    return (*word_map_slot(seen, key | 1))++ == 0;
}

static void add_answers(json_t *explanation, const Context *context, const WordMap *uses)
{
    json_t *devirtualisations = json_array();
    json_t *profiles = json_array();
    WordMap seen = {0};
    for (size_t i = 0; i < context->asked.count; i++) {
        const Entry *entry = context->asked.entries[i];
        Hook hook = context->session->interface->calls[entry->call].hook;
        if (is_call(context, entry, "resolveVirtualMethod") && is_news(context, entry, &seen)) {
            json_array_append_new(devirtualisations, devirtualisation_json(context, entry, uses));
        } else if (is_call(context, entry, "getOSRInfo")) {
            json_object_set_new(explanation, "osr_il_offset",
                                json_integer((json_int_t)word_of(context, entry, "ilOffset")));
        } else if (hook == HOOK_PROFILE && entry->turn == 0) {
            uint64_t method = word_of(context, entry, "ftn");
            bool is_in_code = method == context_method(context) || word_map_get(uses, method) == INLINED;
            json_t *profile = is_in_code ? explanation_profile(context, entry) : NULL;
            if (profile) {
                json_array_append_new(profiles, profile);
            }
        }
    }
    word_map_free(&seen);
    json_object_set_new(explanation, "devirtualisation", devirtualisations);
    json_object_set_new(explanation, "profiles", profiles);
}

json_t *explanation_of(const Context *context, uint32_t number, Bytes decisions)
{
    static const char *const endings[ENDING_COUNT] = {"compiled", "refused", "threw", "crashed",
                                                      "unfinished"};
    const ContextHead *head = &context->head;
    char id[CONTEXT_ID_TEXT_SIZE];
    context_id_format(head->id, id);
    WordMap uses = {0};
    GNode *tree = inline_tree_new(context, decisions, NULL);
    json_t *explanation = json_pack(
        "{s:I, s:s, s:o, s:s, s:o, s:s, s:I, s:I, s:I, s:o, s:o}", "context", (json_int_t)number, "id", id,
        "name", json_text(head->name), "tier", tier_names[head->tier], "assembly", json_text(head->assembly),
        "ending", endings[head->ending], "il_bytes", (json_int_t)head->il_bytes, "code_bytes",
        (json_int_t)head->code_bytes, "microseconds", (json_int_t)head->microseconds, "inlining",
        calls_json(tree, &uses), "tail_calls", tail_calls_json(context, decisions));
    inline_tree_free(tree);
    find_uses(context, &uses);
    add_answers(explanation, context, &uses);
    word_map_free(&uses);
    return explanation;
}
