#include "iface/syntax.h"

#include "base/hash.h"

enum {
    MAX_DEFINITIONS = ENTRY_MAX_CALLS,
    MAX_MEMBERS = 128,
    MAX_NAMES = 2048,
};

const char *const part_names[PART_COUNT] = {"code",        "rodata",    "relocs", "unwind",
                                            "gc",          "eh",        "vars",   "boundaries",
                                            "patchpoints", "decisions", "marks",  "metrics"};

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_QUESTION] = "question",
    [ROLE_NOTICE] = "notice",
    [ROLE_REPORT] = "report",
    [ROLE_TRAP] = "trap",
    [ROLE_NAME_TRAP] = "name_trap",
    [ROLE_ALLOCATE] = "allocate",
    [ROLE_ALLOCATE_FOREVER] = "allocate_forever",
    [ROLE_ALLOCATE_CODE] = "allocate_code",
    [ROLE_ALLOCATE_GC_INFO] = "allocate_gc_info",
    [ROLE_RELOCATION] = "relocation",
    [ROLE_INLINING] = "inlining",
    [ROLE_TAIL_CALL] = "tail_call",
    [ROLE_MARK] = "mark",
    [ROLE_METRIC] = "metric",
    [ROLE_ASSERT] = "assert",
};

static const char *const hook_names[HOOK_COUNT] = {
    [HOOK_NONE] = "none",
    [HOOK_PRINT] = "print",
    [HOOK_GC_LAYOUT] = "gc_layout",
    [HOOK_PROFILE] = "profile",
    [HOOK_INSTRUMENTATION] = "instrumentation",
    [HOOK_ADDRESS] = "address",
    [HOOK_RELOCATION_HINT] = "relocation_hint",
    [HOOK_FEATURE_USE] = "feature_use",
    [HOOK_FLAGS] = "flags",
    [HOOK_CHUNKS] = "chunks",
};

typedef VECTOR(Member) Members;

static unsigned parse_choice(Lexer *lexer, const char *what, const char *const *names, unsigned count)
{
    uint32_t line = lexer_line(lexer);
    const char *word = lexer_word(lexer, what);
    for (unsigned i = 0; i < count; i++) {
        if (strcmp(word, names[i]) == 0) {
            return i;
        }
    }
    lexer_fail(lexer, line, "'%s' is not %s", word, what);
    return 0;
}

static Term parse_term(Lexer *lexer)
{
    return lexer_at_number(lexer) ? (Term){.number = (uint32_t)lexer_number(lexer, 4096)}
                                  : (Term){.name = lexer_word(lexer, "a length")};
}

static void parse_type(Lexer *lexer, Member *member)
{
    member->line = lexer_line(lexer);
    member->type = lexer_word(lexer, "a type");
    while (lexer_accept(lexer, "*")) {
        member->stars++;
    }
}

static void parse_condition(Lexer *lexer, Member *member)
{
    member->condition = lexer_word(lexer, "the name of an earlier member");
    member->negated = !lexer_accept(lexer, "==");
    if (!member->negated || lexer_accept(lexer, "!=")) {
        member->low = (uint32_t)lexer_number(lexer, UINT32_MAX);
        member->high = lexer_accept(lexer, "..") ? (uint32_t)lexer_number(lexer, UINT32_MAX) : member->low;
    }
}

static Member parse_member(Lexer *lexer)
{
    Member member = {0};
    member.is_unused = lexer_accept(lexer, "unused");
    member.is_out = lexer_accept(lexer, "out");
    parse_type(lexer, &member);
    member.name = lexer_word(lexer, "a name");
    member.is_array = lexer_accept(lexer, "[");
    if (member.is_array) {
        member.count = parse_term(lexer);
        member.has_capacity = lexer_accept(lexer, "max");
        member.capacity = member.has_capacity ? parse_term(lexer) : member.count;
        lexer_expect(lexer, "]");
    }
    if (lexer_accept(lexer, "gives")) {
        member.gives = lexer_word(lexer, "a type");
    }
    if (lexer_accept(lexer, "if")) {
        parse_condition(lexer, &member);
    }
    return member;
}

// Whether another item follows in a list that `closer` ends. A comma may follow the last.
static bool list_goes_on(Lexer *lexer, const char *closer, bool is_first)
{
    if (!is_first && !lexer_accept(lexer, ",")) {
        lexer_expect(lexer, closer);
        return false;
    }
    return !lexer->failed && !lexer_accept(lexer, closer);
}

static void parse_members(Lexer *lexer, Members *members, const char *closer, bool allow_unions)
{
    for (bool is_first = true; list_goes_on(lexer, closer, is_first); is_first = false) {
        if (members->count >= MAX_MEMBERS) {
            lexer_fail(lexer, lexer_line(lexer), "more than %d members", MAX_MEMBERS);
        } else if (allow_unions && lexer_accept(lexer, "union")) {
            size_t first = members->count;
            lexer_expect(lexer, "{");
            parse_members(lexer, members, "}", false);
            for (size_t i = first + 1; i < members->count; i++) {
                members->items[i].overlays_previous = true;
            }
        } else {
            Member member = parse_member(lexer);
            VECTOR_PUSH(members, member);
        }
    }
}

static Member *keep_members(Lexer *lexer, Members *members)
{
    Member *kept = arena_copy(lexer->arena, members->items, members->count * sizeof(Member));
    free(members->items);
    return kept;
}

static Enumeration *parse_names(Lexer *lexer, int most)
{
    uint64_t hash = 1;
    VECTOR(const char *) names = {0};
    lexer_expect(lexer, "{");
    for (bool is_first = true; list_goes_on(lexer, "}", is_first); is_first = false) {
        if (names.count >= (size_t)most) {
            lexer_fail(lexer, lexer_line(lexer), "more than %d names", most);
        }
        const char *name = lexer_word(lexer, "a name");
        VECTOR_PUSH(&names, name);
        hash = XXH3_64bits_withSeed(name, strlen(name), hash);
    }
    Enumeration *enumeration = arena_take(lexer->arena, sizeof *enumeration);
    *enumeration =
        (Enumeration){arena_copy(lexer->arena, names.items, names.count * sizeof(char *)), names.count, hash};
    free(names.items);
    return enumeration;
}

TypeSyntax *syntax_type(const Syntax *syntax, const char *name)
{
    for (size_t i = 0; i < syntax->types.count; i++) {
        if (strcmp(syntax->types.items[i].name, name) == 0) {
            return &syntax->types.items[i];
        }
    }
    return NULL;
}

static void parse_type_definition(Syntax *syntax, TypeForm form)
{
    Lexer *lexer = &syntax->lexer;
    TypeSyntax type = {.line = lexer_line(lexer), .form = form};
    type.name = lexer_word(lexer, "a name");
    if (form == TYPE_STRUCT) {
        Members members = {0};
        lexer_expect(lexer, "{");
        parse_members(lexer, &members, "}", true);
        type.member_count = members.count;
        type.members = keep_members(lexer, &members);
    } else {
        if (form == TYPE_VIEW) {
            lexer_expect(lexer, "of");
            type.viewed = lexer_word(lexer, "the name of a struct");
        }
        type.names = parse_names(lexer, form == TYPE_VIEW ? MAX_MEMBERS : MAX_NAMES);
    }
    TypeSyntax *earlier = syntax_type(syntax, type.name);
    if (earlier) {
        *earlier = type;
    } else {
        VECTOR_PUSH(&syntax->types, type);
    }
}

static size_t find_call(const Syntax *syntax, const char *name)
{
    size_t id = 0;
    while (id < syntax->calls.count && strcmp(syntax->calls.items[id].call.name, name) != 0) {
        id++;
    }
    return id;
}

static size_t find_slot(const Syntax *syntax, size_t id)
{
    size_t slot = 0;
    while (slot < syntax->slots.count && syntax->slots.items[slot] != id) {
        slot++;
    }
    return slot;
}

// Reads the name of a call that has a slot, and gives its id.
static size_t parse_slotted_call(Syntax *syntax)
{
    uint32_t line = lexer_line(&syntax->lexer);
    const char *name = lexer_word(&syntax->lexer, "the name of a call");
    size_t id = find_call(syntax, name);
    if (find_slot(syntax, id) == syntax->slots.count) {
        lexer_fail(&syntax->lexer, line, "there is no call '%s'", name);
    }
    return id;
}

static void remove_slot(Syntax *syntax, size_t id)
{
    size_t slot = find_slot(syntax, id);
    if (slot < syntax->slots.count) {
        uint32_t *place = syntax->slots.items + slot;
        memmove(place, place + 1, (--syntax->slots.count - slot) * sizeof *place);
    }
}

static void insert_slot(Syntax *syntax, size_t id, size_t slot)
{
    VECTOR_PUSH(&syntax->slots, 0);
    uint32_t *place = syntax->slots.items + slot;
    memmove(place + 1, place, (syntax->slots.count - 1 - slot) * sizeof *place);
    *place = (uint32_t)id;
}

// A call that is written anew keeps its slot, its role and its hook, unless it names others.
static void parse_call_attributes(Syntax *syntax, Call *call)
{
    Lexer *lexer = &syntax->lexer;
    if (call->id < syntax->calls.count) {
        const Call *earlier = &syntax->calls.items[call->id].call;
        call->role = earlier->role;
        call->part = earlier->part;
        call->hook = earlier->hook;
    }
    while (!lexer->failed && *lexer_peek(lexer) != '\n') {
        bool is_after = lexer_accept(lexer, "after");
        if (is_after || lexer_accept(lexer, "before")) {
            remove_slot(syntax, call->id);
            size_t slot = find_slot(syntax, parse_slotted_call(syntax));
            if (!lexer->failed) {
                insert_slot(syntax, call->id, slot + is_after);
            }
        } else if (lexer_accept(lexer, "unchanging")) {
            call->unchanging = true;
        } else if (lexer_accept(lexer, "hook")) {
            call->hook = parse_choice(lexer, "a hook", hook_names, HOOK_COUNT);
        } else if (lexer_accept(lexer, "as")) {
            call->role = parse_choice(lexer, "a role", role_names, ROLE_COUNT);
            if (call->role == ROLE_REPORT) {
                call->part = parse_choice(lexer, "a part of a result", part_names, COMPARED_PART_COUNT);
            }
        } else {
            lexer_fail(lexer, lexer_line(lexer),
                       "expected 'unchanging', 'hook', 'as', 'after' or 'before', not '%s'",
                       lexer_peek(lexer));
        }
    }
}

// Roles and hooks find their arguments by position.
static size_t arguments_needed(const Call *call)
{
    static const uint8_t for_role[ROLE_COUNT] = {
        [ROLE_TRAP] = 2,          [ROLE_NAME_TRAP] = 2,
        [ROLE_ALLOCATE] = 1,      [ROLE_ALLOCATE_FOREVER] = 1,
        [ROLE_ALLOCATE_CODE] = 1, [ROLE_ALLOCATE_GC_INFO] = 1,
        [ROLE_RELOCATION] = 5,    [ROLE_INLINING] = 4,
        [ROLE_TAIL_CALL] = 5,     [ROLE_MARK] = 2,
        [ROLE_METRIC] = 3,        [ROLE_ASSERT] = 3,
    };
    static const uint8_t for_hook[HOOK_COUNT] = {
        [HOOK_PRINT] = 1,           [HOOK_GC_LAYOUT] = 3,   [HOOK_PROFILE] = 4, [HOOK_INSTRUMENTATION] = 4,
        [HOOK_RELOCATION_HINT] = 1, [HOOK_FEATURE_USE] = 2, [HOOK_FLAGS] = 1,
    };
    return call->role == ROLE_QUESTION ? for_hook[call->hook] : for_role[call->role];
}

static void parse_call(Syntax *syntax, bool has_slot)
{
    Lexer *lexer = &syntax->lexer;
    CallSyntax call = {.line = lexer_line(lexer)};
    call.call.name = lexer_word(lexer, "the name of the call");
    call.call.id = (uint32_t)find_call(syntax, call.call.name);

    Members members = {0};
    VECTOR_PUSH(&members, (Member){.type = "u64", .name = "result", .line = call.line, .is_unused = true});
    lexer_expect(lexer, "(");
    parse_members(lexer, &members, ")", false);
    if (members.count > 1 + CALL_MAX_ARGUMENTS) {
        lexer_fail(lexer, call.line, "a call has at most %d arguments", CALL_MAX_ARGUMENTS);
    }
    if (lexer_accept(lexer, "->")) {
        members.items[0].is_unused = false;
        parse_type(lexer, &members.items[0]);
    }
    call.member_count = members.count;
    call.members = keep_members(lexer, &members);

    parse_call_attributes(syntax, &call.call);
    if (call.member_count <= arguments_needed(&call.call)) {
        lexer_fail(lexer, call.line, "'%s' needs %zu arguments for its role or hook", call.call.name,
                   arguments_needed(&call.call));
    }
    if (has_slot && find_slot(syntax, call.call.id) == syntax->slots.count) {
        // At the end by default, a misspelt name would shift nothing and so go unnoticed.
        if (syntax->parent) {
            lexer_fail(lexer, call.line, "'%s' is new: say which call it comes 'after' or 'before'",
                       call.call.name);
        }
        insert_slot(syntax, call.call.id, syntax->slots.count);
    }
    if (syntax->slots.count > INTERFACE_MAX_SLOTS) {
        lexer_fail(lexer, call.line, "more than %d calls", INTERFACE_MAX_SLOTS);
    }
    if (call.call.id < syntax->calls.count) {
        syntax->calls.items[call.call.id] = call;
    } else {
        VECTOR_PUSH(&syntax->calls, call);
    }
}

static void parse_removal(Syntax *syntax)
{
    do {
        size_t id = parse_slotted_call(syntax);
        if (!syntax->lexer.failed) {
            remove_slot(syntax, id);
            syntax->calls.items[id].removed = true;
        }
    } while (lexer_accept(&syntax->lexer, ","));
}

static void parse_heading(Syntax *syntax)
{
    Lexer *lexer = &syntax->lexer;
    const char *previous = syntax->name;
    syntax->line = lexer_line(lexer);
    syntax->name = lexer_word(lexer, "the name of the version");
    syntax->parent = lexer_accept(lexer, "extends") ? lexer_word(lexer, "the name of a version") : NULL;
    syntax->guid = NULL;
    if (syntax->parent && (!previous || strcmp(previous, syntax->parent) != 0)) {
        lexer_fail(lexer, syntax->line, "there is no version '%s' to extend", syntax->parent);
    } else if (previous && !syntax->parent) {
        lexer_fail(lexer, syntax->line, "a file describes one version");
    }
}

static void parse_guid(Syntax *syntax)
{
    uint32_t line = lexer_line(&syntax->lexer);
    const char *word = lexer_word(&syntax->lexer, "a GUID");
    char *guid = arena_copy(syntax->lexer.arena, word, strlen(word));
    bool is_valid = strlen(guid) == GUID_TEXT_SIZE - 1;
    for (size_t i = 0; is_valid && guid[i]; i++) {
        guid[i] = (char)(guid[i] >= 'A' && guid[i] <= 'F' ? guid[i] - 'A' + 'a' : guid[i]);
        is_valid =
            strchr(i == 8 || i == 13 || i == 18 || i == 23 ? "-" : "0123456789abcdef", guid[i]) != NULL;
    }
    if (!is_valid) {
        lexer_fail(&syntax->lexer, line, "'%s' is not a GUID like 01234567-89ab-cdef-0123-456789abcdef",
                   word);
    }
    syntax->guid = guid;
    VECTOR_PUSH(&syntax->lineage, guid);
}

static void parse_constant(Syntax *syntax)
{
#define X(name) #name,
    static const char *const names[] = {KNOWN_CONSTANTS(X) OPTIONAL_CONSTANTS(X)};
#undef X
    const char *name = names[parse_choice(&syntax->lexer, "a constant", names, COUNT_OF(names))];
    uint64_t value = lexer_number(&syntax->lexer, strncmp(name, "flag_", 5) == 0 ? 63 : UINT32_MAX);
    VECTOR_PUSH(&syntax->constants, (Constant){name, value});
}

static uint32_t parse_machine(Lexer *lexer)
{
    uint32_t line = lexer_line(lexer);
    const char *name = lexer_word(lexer, "a machine");
    if (!machine_named(name) && strcmp(name, "any") != 0) {
        lexer_fail(lexer, line, "'%s' is not a machine", name);
    }
    return machine_named(name);
}

static void parse_relocation(Syntax *syntax)
{
    RelocationKind kind = {.machine = parse_machine(&syntax->lexer)};
    kind.type = (uint32_t)lexer_number(&syntax->lexer, UINT16_MAX);
    kind.mask = lexer_number(&syntax->lexer, UINT64_MAX);
    VECTOR_PUSH(&syntax->relocations, kind);
}

static void parse_feature(Syntax *syntax)
{
    Lexer *lexer = &syntax->lexer;
    Feature feature = {.machine = parse_machine(lexer)};
    feature.setting = lexer_word(lexer, "the name of a setting");
    do {
        uint64_t first = lexer_number(lexer, 127);
        uint64_t last = lexer_accept(lexer, "..") ? lexer_number(lexer, 127) : first;
        for (uint64_t bit = first; bit <= last; bit++) {
            feature.bits[bit / 64] |= (uint64_t)1 << (bit % 64);
        }
    } while (lexer_accept(lexer, ","));
    size_t place = 0;
    while (place < syntax->features.count &&
           (syntax->features.items[place].machine != feature.machine ||
            strcmp(syntax->features.items[place].setting, feature.setting) != 0)) {
        place++;
    }
    if (place < syntax->features.count) {
        syntax->features.items[place] = feature;
    } else {
        VECTOR_PUSH(&syntax->features, feature);
    }
}

static void parse_forgetting(Syntax *syntax)
{
    static const char *const tables[] = {"relocations", "features"};
    if (parse_choice(&syntax->lexer, "'relocations' or 'features'", tables, COUNT_OF(tables)) == 0) {
        syntax->relocations.count = 0;
    } else {
        syntax->features.count = 0;
    }
}

static void parse_statement(Syntax *syntax)
{
    Lexer *lexer = &syntax->lexer;
    if (lexer_accept(lexer, "interface")) {
        parse_heading(syntax);
    } else if (!syntax->name) {
        lexer_fail(lexer, lexer_line(lexer), "a description starts with 'interface NAME extends VERSION'");
    } else if (lexer_accept(lexer, "call")) {
        parse_call(syntax, true);
    } else if (lexer_accept(lexer, "record")) {
        parse_call(syntax, false);
    } else if (lexer_accept(lexer, "remove")) {
        parse_removal(syntax);
    } else if (lexer_accept(lexer, "struct")) {
        parse_type_definition(syntax, TYPE_STRUCT);
    } else if (lexer_accept(lexer, "view")) {
        parse_type_definition(syntax, TYPE_VIEW);
    } else if (lexer_accept(lexer, "enum")) {
        parse_type_definition(syntax, TYPE_ENUM);
    } else if (lexer_accept(lexer, "guid")) {
        parse_guid(syntax);
    } else if (lexer_accept(lexer, "constant")) {
        parse_constant(syntax);
    } else if (lexer_accept(lexer, "relocation")) {
        parse_relocation(syntax);
    } else if (lexer_accept(lexer, "feature")) {
        parse_feature(syntax);
    } else if (lexer_accept(lexer, "forget")) {
        parse_forgetting(syntax);
    } else {
        lexer_fail(lexer, lexer_line(lexer), "'%s' starts no statement", lexer_peek(lexer));
    }
    if (syntax->calls.count >= MAX_DEFINITIONS || syntax->types.count >= MAX_DEFINITIONS ||
        syntax->features.count >= MAX_DEFINITIONS || syntax->relocations.count >= MAX_DEFINITIONS) {
        lexer_fail(lexer, lexer_line(lexer), "more than %d calls, types, features or relocations",
                   MAX_DEFINITIONS - 1);
    }
    lexer_expect(lexer, "\n");
}

void syntax_parse(Syntax *syntax)
{
    Lexer *lexer = &syntax->lexer;
    while (*lexer_peek(lexer)) {
        if (!lexer_accept(lexer, "\n")) {
            parse_statement(syntax);
        }
    }
    if (!syntax->name) {
        lexer_fail(lexer, 1, "the description is empty");
    } else if (!syntax->guid) {
        lexer_fail(lexer, syntax->line, "version '%s' has no 'guid'", syntax->name);
    }
}

void syntax_free(Syntax *syntax)
{
    free(syntax->lexer.tokens.items);
    free(syntax->lineage.items);
    free(syntax->types.items);
    free(syntax->calls.items);
    free(syntax->slots.items);
    free(syntax->constants.items);
    free(syntax->relocations.items);
    free(syntax->features.items);
}
