// The description language.
#include "iface/translation.h"
#include "iface/versions.h"

#include "scratch.h"

#define NET_10 "7a8cbc56-9e19-4321-80b9-a0d2c578c945"
#define HEADING "interface next extends 10\nguid 01234567-89ab-cdef-0123-456789abcdef\n"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interface, interface_free)

static Interface *extend(const char *changes)
{
    Error error;
    g_autofree char *text = g_strconcat(HEADING, changes, NULL);
    Interface *interface = interface_parse(versions_find(NET_10)->text, text, &error);
    if (!interface) {
        fail_msg("%s", error.message);
    }
    return interface;
}

static void assert_mistake(const char *text, const char *message)
{
    Error error;
    assert_null(interface_parse(strstr(text, "extends 10") ? versions_find(NET_10)->text : "", text, &error));
    assert_contains(error.message, message);
}

// How many bytes the runtime writes through the call's first pointer to a struct.
static uint32_t answer_size(const Interface *interface, const char *name)
{
    const Call *call = interface_call(interface, name);
    const Op *op = call->ops + call->key_op_count;
    while (op->code != OP_BLOCK) {
        op++;
    }
    return op->size;
}

static void built_in_versions_have_the_sizes_of_the_runtimes(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *guid;
        uint32_t slots, allocation_slot, call_info, ee_info, devirtualization, patchpoints;
    } versions[] = {
        {"4bceb905-d550-4a5d-b1eb-276fff68d183", 170, 154, 345, 88, 224, 32},
        {"d6218a78-9a34-4c6f-8db5-077a06022fae", 174, 158, 345, 96, 224, 32},
        {NET_10, 176, 160, 345, 88, 218, 40},
        {"0d18a7df-af1f-4481-a72f-aa6cf8aa0a65", 184, 167, 344, 80, 304, 56},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
        const Interface *interface = versions_find(versions[i].guid);
        assert_non_null(interface);
        assert_int_equal(interface->slot_count, versions[i].slots);
        assert_int_equal(interface_call(interface, "allocMem")->slot, versions[i].allocation_slot);
        const Call *call_info = interface->known.getCallInfo;
        const Op *info = call_info->ops + call_info->key_op_count;
        assert_int_equal(info[1 + info->span].size, versions[i].call_info); // after the token
        assert_int_equal(answer_size(interface, "getEEInfo"), versions[i].ee_info);
        assert_int_equal(answer_size(interface, "resolveVirtualMethod"), versions[i].devirtualization);
        assert_int_equal(answer_size(interface, "getOSRInfo"), versions[i].patchpoints);
        assert_int_equal(answer_size(interface, "getMethodInfo"), 272);
        assert_int_equal(answer_size(interface, "getFieldInfo"), 128);
        assert_int_equal(versions_replays(interface, NET_10), i == 2);
    }
}

static void calls_move_and_keep_their_answers(G_GNUC_UNUSED void **state)
{
    g_autoptr(Interface) next = extend("remove notifyMethodInfoUsage\n"
                                       "call first(class cls) -> bool before isIntrinsic\n"
                                       "call getJitFlags(out JIT_FLAGS* flags, u32 size) -> u32 after first\n"
                                       "call getClassSize(class cls, bool exact) -> u32\n");
    const char *const order[] = {"first", "getJitFlags", "isIntrinsic", "getMethodAttribs"};
    for (size_t slot = 0; slot < G_N_ELEMENTS(order); slot++) {
        assert_string_equal(next->slots[slot]->name, order[slot]);
    }
    assert_int_equal(next->slot_count, 176);
    assert_int_equal(next->known.getJitFlags->hook, HOOK_FLAGS);

    const Interface *parent = versions_find(NET_10);
    Translation translation;
    translation_prepare(&translation, next, parent);
    assert_false(translation.renumbers);
    for (size_t slot = 0; slot < next->slot_count; slot++) {
        const Call *call = next->slots[slot];
        bool is_new = slot == 0 || call == next->known.getClassSize;
        assert_int_equal(translation.call_ids[call->id],
                         is_new ? ENTRY_MAX_CALLS : interface_call(parent, call->name)->id);
    }
}

static void helpers_are_renumbered_by_name(G_GNUC_UNUSED void **state)
{
    g_autoptr(Interface) next = extend("enum HELPER { UNDEF, ADDED, MOD, DIV }");
    Translation translation;
    translation_prepare(&translation, next, versions_find(NET_10));
    Arena arena = {0};
    Draft draft = {0};
    const Call *get_address = interface_call(next, "getHelperFtn");
    const uint64_t recorded[] = {0, (1 << 16) + 1, 2, 1};
    for (uint64_t helper = 0; helper < G_N_ELEMENTS(recorded); helper++) {
        draft.call = get_address->id;
        draft.count = 0;
        draft_put(&draft, WORD_NUMBER, helper);
        draft.key_count = 1;
        translate_question(&translation, get_address, &draft, &arena);
        assert_int_equal(draft.words[0], recorded[helper]);
    }

    const Call *get_helper = interface_call(next, "getBoxHelper");
    draft.call = get_helper->id;
    draft_put(&draft, WORD_NUMBER, 1); // DIV
    assert_int_equal(
        translate_answer(&translation, get_helper, draft_to_entry(&draft, 0, &arena), &arena)->words[1], 3);
    draft.words[1] = 3; // UDIV, which has gone
    assert_null(translate_answer(&translation, get_helper, draft_to_entry(&draft, 0, &arena), &arena));
    draft_free(&draft);
    arena_free(&arena);
}

static void mistakes_have_a_line_and_a_cause(G_GNUC_UNUSED void **state)
{
    assert_mistake("\nguid 1", "line 2: a description starts with 'interface");
    assert_mistake("# nothing\n", "line 1: the description is empty");
    assert_mistake("interface next extends 12", "line 1: there is no version '12'");
    assert_mistake("\ninterface next extends 10\n", "line 2: version 'next' has no 'guid'");
    assert_mistake("interface next extends 10\nguid 0123", "line 2: '0123' is not a GUID");
    static const char *const mistakes[][2] = {
        {"cal isEnum()", "line 3: 'cal' starts no statement"},
        {"call isEnun(class cls)", "line 3: 'isEnun' is new"},
        {"call added() after nothing", "line 3: there is no call 'nothing'"},
        {"call isEnum(class cls\ncall isSDArray()", "line 4: expected ')', not 'call'"},
        {"call isEnum(class cls);", "line 3: unexpected character ';'"},
        {"call\xc2\xa0isEnum()", "line 3: a character that is not printable ASCII"},
        {"call isEnum(class cls,\n  out class type)", "line 4: 'type' is 'out', so it must be a pointer"},
        {"call isEnum(SIG sig)", "line 3: 'sig' must be a pointer"},
        {"call isEnum(out u32* list[count])", "line 3: 'count' is not a number"},
        {"call isEnum(u8* bytes[4])", "line 3: a question cannot hold an array of bytes"},
        {"call isEnum() hook hock", "line 3: 'hock' is not a hook"},
        {"call doAssert(string file) -> i32", "line 3: 'doAssert' needs 3 arguments"},
        {"call getMethodSig(method ftn)", "line 3: jitdeck needs 'getMethodSig' to fill in a struct"},
        {"remove getArgNext", "line 1: jitdeck needs the call 'getArgNext'"},
        {"\nstruct TOKEN { u32 token }", "line 4: TOKEN has no field"},
        {"struct EE_INFO { EE_INFO again }", "line 3: EE_INFO contains itself"},
        {"constant flag_osr 64", "line 3: '64' is not a number from 0 to 63"},
        {"relocation sparc 1 1", "line 3: 'sparc' is not a machine"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *text = g_strconcat(HEADING, mistakes[i][0], NULL);
        assert_mistake(text, mistakes[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_versions_have_the_sizes_of_the_runtimes),
        cmocka_unit_test(calls_move_and_keep_their_answers),
        cmocka_unit_test(helpers_are_renumbered_by_name),
        cmocka_unit_test(mistakes_have_a_line_and_a_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
