#include "iface/interface.h"

#include "iface/syntax.h"

static const Call *require_call(Syntax *syntax, Interface *interface, const char *name, KnownCall known)
{
    const Call *call = interface_call(interface, name);
    if (!call) {
        lexer_fail(&syntax->lexer, syntax->line, "jitdeck needs the call '%s'", name);
        return NULL;
    }
    interface->calls[call->id].known = known;
    return call;
}

// jitdeck makes room for the struct that such a call answers with. `index` counts the answer's ops.
static void require_buffer(Syntax *syntax, const Call *call, size_t index)
{
    index += call ? call->key_op_count : 0;
    if (call && (index >= call->op_count || call->ops[index].code != OP_BLOCK)) {
        lexer_fail(&syntax->lexer, syntax->calls.items[call->id].line,
                   "jitdeck needs '%s' to fill in a struct, as it does in .NET 10", call->name);
    }
}

static uint64_t get_constant(Syntax *syntax, const char *name, bool is_required)
{
    for (size_t i = syntax->constants.count; i-- > 0;) {
        if (strcmp(syntax->constants.items[i].name, name) == 0) {
            return syntax->constants.items[i].value;
        }
    }
    if (is_required) {
        lexer_fail(&syntax->lexer, syntax->line, "jitdeck needs the constant '%s'", name);
    }
    return 0;
}

#define KEEP(interface, vector)                                                                              \
    arena_copy(&(interface)->arena, (vector).items, (vector).count * sizeof *(vector).items)

static void build(Interface *interface, Syntax *syntax)
{
    Call *calls = arena_take(&interface->arena, syntax->calls.count * sizeof *calls);
    for (size_t id = 0; id < syntax->calls.count; id++) {
        CallSyntax *written = &syntax->calls.items[id];
        if (written->removed) {
            static const Op none;
            written->call.name = "";
            written->call.ops = &none;
        } else if (!syntax->lexer.failed) {
            plan_call(syntax, written);
        }
        calls[id] = written->call;
        calls[id].slot = interface->slot_of[id] = INTERFACE_MAX_SLOTS;
    }
    for (size_t slot = 0; slot < syntax->slots.count; slot++) {
        calls[syntax->slots.items[slot]].slot = interface->slot_of[syntax->slots.items[slot]] =
            (uint16_t)slot;
        interface->slots[slot] = &calls[syntax->slots.items[slot]];
    }
    interface->calls = calls;
    interface->call_count = syntax->calls.count;
    interface->slot_count = syntax->slots.count;
    interface->name = syntax->name;
    memcpy(interface->guid, syntax->guid, GUID_TEXT_SIZE);
    interface->relocations = KEEP(interface, syntax->relocations);
    interface->relocation_count = syntax->relocations.count;
    interface->features = KEEP(interface, syntax->features);
    interface->feature_count = syntax->features.count;
    interface->lineage = KEEP(interface, syntax->lineage);
    interface->lineage_count = syntax->lineage.count;
#define X(name) interface->known.name = require_call(syntax, interface, #name, KNOWN_##name);
    KNOWN_CALLS(X)
#undef X
#define X(name) interface->optional.name = interface_call(interface, #name);
    OPTIONAL_CALLS(X)
#undef X
    require_buffer(syntax, interface->known.compileMethod, 0);
    require_buffer(syntax, interface->known.getMethodSig, 0);
    require_buffer(syntax, interface->known.getJitFlags, 1);
#define X(name) interface->constant.name = get_constant(syntax, #name, true);
    KNOWN_CONSTANTS(X)
#undef X
#define X(name) interface->constant.name = get_constant(syntax, #name, false);
    OPTIONAL_CONSTANTS(X)
#undef X
}

Interface *interface_parse(const char *ancestors, const char *text, Error *error)
{
    size_t inherited = strlen(ancestors);
    size_t own = strlen(text);
    if (inherited + own >= INTERFACE_MAX_TEXT) {
        error_set(error, STATUS_BAD_INPUT, "a description is at most %d bytes", INTERFACE_MAX_TEXT);
        return NULL;
    }
    Interface *interface = memory_zeroed(1, sizeof *interface);
    char *whole = arena_take(&interface->arena, inherited + own + 2);
    stpcpy(stpcpy(stpcpy(whole, ancestors), inherited ? "\n" : ""), text);
    interface->text = whole;

    Syntax syntax = {.lexer = {.arena = &interface->arena, .error = error}};
    lexer_add_text(&syntax.lexer, ancestors, true);
    lexer_add_text(&syntax.lexer, text, false);
    syntax_parse(&syntax);
    if (!syntax.lexer.failed) {
        build(interface, &syntax);
    }
    bool failed = syntax.lexer.failed;
    syntax_free(&syntax);
    if (failed) {
        interface_free(interface);
        return NULL;
    }
    return interface;
}

void interface_free(Interface *interface)
{
    if (interface) {
        arena_free(&interface->arena);
        free(interface);
    }
}

const Call *interface_call(const Interface *interface, const char *name)
{
    for (size_t id = 0; id < interface->call_count; id++) {
        if (strcmp(interface->calls[id].name, name) == 0) {
            return &interface->calls[id];
        }
    }
    return NULL;
}

const Feature *interface_feature(const Interface *interface, uint32_t machine, const char *setting)
{
    for (size_t i = 0; i < interface->feature_count; i++) {
        const Feature *feature = &interface->features[i];
        if (feature->machine == machine && strcmp(feature->setting, setting) == 0) {
            return feature;
        }
    }
    return NULL;
}

uint64_t get_relocation_mask(const Interface *interface, uint32_t machine, uint32_t type)
{
    for (size_t i = interface->relocation_count; i-- > 0;) {
        const RelocationKind *kind = &interface->relocations[i];
        if (kind->type == type && (kind->machine == machine || kind->machine == 0)) {
            return kind->mask;
        }
    }
    return 0;
}

size_t enumeration_find(const Enumeration *enumeration, const char *name)
{
    size_t number = 0;
    while (number < enumeration->count && strcmp(enumeration->names[number], name) != 0) {
        number++;
    }
    return number;
}

static const struct {
    const char *name;
    uint32_t machine;
} machines[] = {
    {"x86", MACHINE_X86},
    {"x64", MACHINE_X64},
    {"arm", MACHINE_ARM},
    {"arm64", MACHINE_ARM64},
    {"loongarch64", MACHINE_LOONGARCH64},
    {"riscv64", MACHINE_RISCV64},
};

uint32_t machine_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (strcmp(machines[i].name, name) == 0) {
            return machines[i].machine;
        }
    }
    return 0;
}

const char *machine_name(uint32_t machine)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (machines[i].machine == machine) {
            return machines[i].name;
        }
    }
    return "unknown";
}

uint32_t interface_machine(const Interface *interface, uint32_t answer)
{
    const Call *call = interface->known.getExpectedTargetArchitecture;
    const Enumeration *names = call->op_count > 0 ? call->ops[0].enumeration : NULL;
    return names && answer < names->count ? machine_named(names->names[answer]) : answer;
}
