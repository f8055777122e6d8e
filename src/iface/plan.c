// Lays out a description's structs as the C compiler does, and flattens each call into a copy plan.
#include "base/hash.h"
#include "iface/decode.h"
#include "iface/encode.h"
#include "iface/syntax.h"

enum {
    MAX_DEPTH = 8,
    MAX_STRUCT_SIZE = 1 << 16,
    MAX_STEPS = 1 << 16, // for a whole description; .NET's take under a twentieth of that
    MAX_SCOPE = 130,
};

typedef struct {
    const char *name;
    OpCode code;
    WordKind kind;
    uint8_t width;
    bool is_signed;
} Primitive;

static const Primitive primitives[] = {
    {"u32", OP_U32, WORD_NUMBER, 4},        {"class", OP_U64, WORD_CLASS, 8},
    {"method", OP_U64, WORD_METHOD, 8},     {"addr", OP_U64, WORD_ADDRESS, 8},
    {"bool", OP_U8, WORD_NUMBER, 1},        {"u8", OP_U8, WORD_NUMBER, 1},
    {"u16", OP_U16, WORD_NUMBER, 2},        {"i32", OP_U32, WORD_NUMBER, 4, true},
    {"u64", OP_U64, WORD_NUMBER, 8},        {"cell", OP_U64, WORD_CELL, 8},
    {"module", OP_U64, WORD_MODULE, 8},     {"object", OP_U64, WORD_OBJECT, 8},
    {"field", OP_U64, WORD_FIELD, 8},       {"context", OP_CONTEXT, WORD_METHOD, 8},
    {"string", OP_STRING, WORD_BYTES, 8},   {"present", OP_PRESENT, WORD_NUMBER, 8},
    {"content", OP_CONTENT, WORD_BYTES, 1}, {"profile", OP_PROFILE, WORD_NUMBER, 8},
};

// A type by name: a primitive, which for an enum is u32, or a struct, seen whole or through a view.
typedef struct {
    const Primitive *primitive;
    const Enumeration *enumeration;
    const TypeSyntax *record;
    const Enumeration *visible;
    uint32_t size; // without tail padding
    uint32_t alignment;
} Type;

// The members that lengths and conditions may name.
typedef struct {
    const Member *members;
    size_t count;
    uint32_t base;
    bool is_frame;
    uint16_t ops[MAX_SCOPE]; // for each member, 1 + the op that copies its value, or 0
} Scope;

typedef struct {
    Syntax *syntax;
    Lexer *lexer;
    Call *call;
    Op ops[CALL_MAX_OPS + 1]; // the last takes what overflows
    size_t count;
    unsigned depth;
    bool in_key;
    const Nesting *within;
} Planner;

static void lay_out(Planner *planner, TypeSyntax *record);

static size_t find_member(const Member *members, size_t count, const char *name)
{
    size_t index = 0;
    while (index < count && strcmp(members[index].name, name) != 0) {
        index++;
    }
    return index;
}

static Type find_type(Planner *planner, const char *name, uint32_t line)
{
    const Type number = {.primitive = &primitives[0], .size = 4, .alignment = 4};
    for (const Primitive *primitive = primitives; primitive < primitives + COUNT_OF(primitives);
         primitive++) {
        if (strcmp(primitive->name, name) == 0) {
            return (Type){.primitive = primitive, .size = primitive->width, .alignment = primitive->width};
        }
    }
    TypeSyntax *named = syntax_type(planner->syntax, name);
    if (named && named->form == TYPE_ENUM) {
        Type type = number;
        type.enumeration = named->names;
        return type;
    }
    const Enumeration *visible = named && named->form == TYPE_VIEW ? named->names : NULL;
    TypeSyntax *record = visible ? syntax_type(planner->syntax, named->viewed) : named;
    if (!record || record->form != TYPE_STRUCT) {
        lexer_fail(planner->lexer, visible ? named->line : line, "there is no %s '%s'",
                   visible ? "struct" : "type", visible ? named->viewed : name);
        return number;
    }
    for (size_t i = 0; visible && !named->is_checked && i < visible->count; i++) {
        if (find_member(record->members, record->member_count, visible->names[i]) == record->member_count) {
            lexer_fail(planner->lexer, named->line ? named->line : record->line,
                       "%s has no field '%s', which the view %s shows", record->name, visible->names[i],
                       name);
        }
    }
    named->is_checked = true;
    lay_out(planner, record);
    if (planner->lexer->failed) {
        return number;
    }
    return (Type){.record = record, .visible = visible, .size = record->size, .alignment = record->alignment};
}

static uint32_t stride_of(Type type)
{
    return (uint32_t)align_up(type.size, type.alignment);
}

// The size and alignment of the member itself. An array whose length is a field takes no room: it ends the
// struct.
static Type storage_of(Planner *planner, const Member *member)
{
    if (member->stars > 0) {
        return (Type){.size = sizeof(void *), .alignment = sizeof(void *)};
    }
    Type type = find_type(planner, member->type, member->line);
    type.size = stride_of(type) * (member->is_array ? member->capacity.number : 1);
    return type;
}

static void lay_out(Planner *planner, TypeSyntax *record)
{
    if (record->alignment > 0 || planner->lexer->failed) {
        return;
    }
    if (record->being_laid_out || planner->depth >= 2 * MAX_DEPTH) {
        lexer_fail(planner->lexer, record->line, "%s contains itself or nests too deeply", record->name);
        return;
    }
    record->being_laid_out = true;
    planner->depth++;
    size_t end = 0;
    uint32_t alignment = 1;
    for (size_t first = 0, next; first < record->member_count; first = next) {
        Type all = {.alignment = 1};
        for (next = first;
             next == first || (next < record->member_count && record->members[next].overlays_previous);
             next++) {
            Type one = storage_of(planner, &record->members[next]);
            all.size = one.size > all.size ? one.size : all.size;
            all.alignment = one.alignment > all.alignment ? one.alignment : all.alignment;
        }
        end = align_up(end, all.alignment);
        for (size_t i = first; i < next; i++) {
            record->members[i].offset = (uint32_t)end;
        }
        end += stride_of(all);
        alignment = all.alignment > alignment ? all.alignment : alignment;
    }
    if (end == 0 || end > MAX_STRUCT_SIZE) {
        lexer_fail(planner->lexer, record->line, "%s is empty or larger than %d bytes", record->name,
                   MAX_STRUCT_SIZE);
    }
    planner->depth--;
    record->size = (uint32_t)end;
    record->alignment = alignment;
}

static Op *add_op(Planner *planner, const Member *member, OpCode code, uint32_t offset)
{
    if (planner->count == CALL_MAX_OPS) {
        lexer_fail(planner->lexer, member->line, "%s has more than %d values", planner->call->name,
                   CALL_MAX_OPS);
    }
    Op *op = &planner->ops[planner->count];
    planner->count += planner->count < CALL_MAX_OPS;
    *op = (Op){.code = (uint8_t)code, .offset = offset, .name = member->name, .within = planner->within};
    return op;
}

static void close_span(const Planner *planner, Op *op)
{
    size_t next = (size_t)(op - planner->ops) + 1;
    op->span = (uint16_t)(planner->count > next ? planner->count - next : 0);
}

static Operand find_operand(Planner *planner, const Scope *scope, Term term, uint32_t line)
{
    if (!term.name) {
        return (Operand){.offset = term.number};
    }
    size_t index = find_member(scope->members, scope->count, term.name);
    const Member *member = index < scope->count ? &scope->members[index] : NULL;
    const Primitive *primitive = member ? find_type(planner, member->type, member->line).primitive : NULL;
    if (!primitive || primitive->code > OP_U64 || member->is_array || member->stars > scope->is_frame) {
        lexer_fail(planner->lexer, line, "'%s' is not a number beside this member", term.name);
        return (Operand){0};
    }
    return (Operand){scope->base + member->offset, primitive->width, primitive->is_signed, scope->is_frame,
                     member->stars > 0};
}

static void plan_member(Planner *planner, Scope *scope, size_t index, const char *type_name, Place place);

static void plan_value(Planner *planner, const Member *member, Type type, uint32_t offset)
{
    if (type.primitive) {
        OpCode code = type.primitive->code;
        if (code == OP_CONTENT || (code == OP_PROFILE && planner->in_key)) {
            lexer_fail(planner->lexer, member->line, "'%s' cannot be used here", type.primitive->name);
        }
        bool is_hashed = code == OP_STRING && planner->in_key && planner->call->role == ROLE_QUESTION;
        Op *op = add_op(planner, member, is_hashed ? OP_STRING_HASH : code, offset);
        op->kind = (uint8_t)type.primitive->kind;
        op->is_signed = type.primitive->is_signed;
        op->enumeration = type.enumeration;
        planner->call->has_cell |= op->kind == WORD_CELL;
        return;
    }
    if (planner->depth >= MAX_DEPTH) {
        lexer_fail(planner->lexer, member->line, "structs nest more than %d deep", MAX_DEPTH);
        return;
    }
    planner->depth++;
    Scope scope = {type.record->members, type.record->member_count, offset, false, {0}};
    for (size_t i = 0; i < scope.count && !planner->lexer->failed; i++) {
        const Member *field = &scope.members[i];
        planner->call->has_unstored_answer |= field->is_unused && !planner->in_key;
        if (++planner->syntax->steps > MAX_STEPS) {
            lexer_fail(planner->lexer, field->line, "the calls have more than %d fields in all", MAX_STEPS);
        } else if (field->is_out || field->gives || field->stars > 1) {
            lexer_fail(planner->lexer, field->line, "'out', 'gives' and '**' are for arguments");
        } else if (!field->is_unused &&
                   (!type.visible || enumeration_find(type.visible, field->name) < type.visible->count)) {
            plan_member(planner, &scope, i, field->type, field->stars ? PLACE_POINTED : PLACE_INLINE);
        }
    }
    planner->depth--;
}

static uint32_t find_trailing_stride(const Op *block)
{
    for (const Op *op = block + 1; op <= block + block->span; op++) {
        if (op->code == OP_BLOCK && op->place == PLACE_INLINE && op->capacity.width > 0) {
            return op->stride;
        }
    }
    return 0;
}

// An array, or what a pointer points to.
static void plan_block(Planner *planner, const Scope *scope, const Member *member, Type type, Place place,
                       uint32_t offset)
{
    OpCode code = OP_BLOCK;
    if (member->is_array && place != PLACE_INLINE && type.primitive && type.primitive->width <= 2) {
        code = type.primitive->code == OP_CONTENT ? OP_CONTENT : OP_BYTES;
        if (planner->in_key && planner->call->role == ROLE_QUESTION) {
            lexer_fail(planner->lexer, member->line, "a question cannot hold an array of bytes");
        }
    }
    Op *op = add_op(planner, member, code, offset);
    op->place = (uint8_t)place;
    op->is_array = member->is_array;
    op->cleared = place == PLACE_BUFFER && member->is_out && code == OP_BLOCK;
    op->size = type.size;
    op->stride = stride_of(type);
    op->count = op->capacity = (Operand){.offset = 1};
    if (member->is_array) {
        op->count = find_operand(planner, scope, member->count, member->line);
        op->capacity = find_operand(planner, scope, member->capacity, member->line);
    }
    if (code == OP_BLOCK) {
        const Nesting *outside = planner->within;
        planner->within = NULL;
        plan_value(planner, member, type, 0);
        planner->within = outside;
        close_span(planner, op);
        op->trailing_stride = find_trailing_stride(op);
    }
}

static Op *plan_condition(Planner *planner, const Scope *scope, const Member *member)
{
    Op *op = add_op(planner, member, OP_IF, 0);
    op->count = find_operand(planner, scope, (Term){.name = member->condition}, member->line);
    op->low = member->low;
    op->high = member->high;
    op->negated = member->negated;
    size_t source = find_member(scope->members, scope->count, member->condition);
    if (source < scope->count && scope->ops[source] > 0) {
        op->source = (uint16_t)(scope->ops[source] - 1);
    } else {
        lexer_fail(planner->lexer, member->line, "'%s' is not stored before '%s'", member->condition,
                   member->name);
    }
    return op;
}

static void plan_member(Planner *planner, Scope *scope, size_t index, const char *type_name, Place place)
{
    const Member *member = &scope->members[index];
    Type type = find_type(planner, type_name, member->line);
    uint32_t offset = scope->base + member->offset;
    Op *condition = member->condition ? plan_condition(planner, scope, member) : NULL;
    if (member->stars == 2) {
        Op *buffer = add_op(planner, member, OP_BLOCK, offset);
        buffer->place = PLACE_BUFFER;
        buffer->cleared = true;
        buffer->size = buffer->stride = sizeof(void *);
        buffer->count = buffer->capacity = (Operand){.offset = 1};
        plan_block(planner, scope, member, type, PLACE_POINTED, 0);
        close_span(planner, buffer);
    } else if (member->stars == 1 || member->is_array) {
        plan_block(planner, scope, member, type, place, offset);
    } else {
        Nesting nesting = {planner->within, member->name};
        planner->within =
            type.record ? arena_copy(planner->lexer->arena, &nesting, sizeof nesting) : nesting.outer;
        plan_value(planner, member, type, offset);
        planner->within = nesting.outer;
    }
    scope->ops[index] = (uint16_t)planner->count;
    if (condition) {
        close_span(planner, condition);
    }
}

static void check_argument(Planner *planner, const Member *argument)
{
    const char *mistake = NULL;
    Type type = find_type(planner, argument->type, argument->line);
    if (argument->stars == 0 && (type.record || argument->is_array || argument->gives)) {
        mistake = "must be a pointer";
    } else if (argument->stars == 0 && argument->is_out && type.primitive->code != OP_PROFILE) {
        mistake = "is 'out', so it must be a pointer";
    } else if (argument->stars > 1U + argument->is_out) {
        mistake = "has too many '*'";
    } else if (argument->is_out && argument->gives) {
        mistake = "cannot have both 'out' and 'gives'";
    } else if (argument->gives && find_type(planner, argument->gives, argument->line).size != type.size) {
        mistake = "gives a type of another size";
    }
    if (mistake) {
        lexer_fail(planner->lexer, argument->line, "'%s' %s", argument->name, mistake);
    }
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

// Offsets are left out: entries stay valid when a struct is only laid out differently.
static void take_fingerprint(Call *call)
{
    uint64_t hash = hash_text(call->role, call->name);
    uint64_t numbering = 0;
    for (const Op *op = call->ops; op < call->ops + call->op_count; op++) {
        uint64_t traits[] = {op->code,
                             op->kind,
                             op->place,
                             op->is_array,
                             op->negated,
                             op->span,
                             op->source,
                             op->low,
                             op->high,
                             op->code == OP_BYTES ? op->stride : 0,
                             op->enumeration != NULL};
        hash = hash_text(hash_words(hash, traits, COUNT_OF(traits)), op->name);
        numbering = op->enumeration ? hash_mix(numbering, op->enumeration->hash) : numbering;
    }
    call->shape = hash_mix(hash, call->key_op_count);
    call->fingerprint = hash_mix(call->shape, numbering);
}

static void find_cleared_arguments(Call *call)
{
    for (const Op *op = call->ops + call->key_op_count; op < call->ops + call->op_count; op++) {
        if (op->cleared) {
            call->cleared_arguments |= (uint8_t)(1U << op->offset / 8);
            call->cleared_ops[op->offset / 8] = (uint16_t)(op - call->ops);
        }
        op += op->code == OP_BLOCK ? op->span : 0;
    }
}

void plan_call(Syntax *syntax, CallSyntax *written)
{
    Call *call = &written->call;
    Planner *planner = memory_resize(NULL, 1, sizeof *planner);
    planner->syntax = syntax;
    planner->lexer = &syntax->lexer;
    planner->call = call;
    planner->count = planner->depth = 0;
    planner->in_key = true;
    planner->within = NULL;

    Member *members = written->members;
    Scope frame = {members, written->member_count, 0, true, {0}};
    for (size_t i = 0; i < frame.count; i++) {
        members[i].offset = (uint32_t)(i * sizeof(uint64_t));
        check_argument(planner, &members[i]);
    }
    for (size_t i = 1; i < frame.count; i++) {
        if (!members[i].is_unused && !members[i].is_out) {
            plan_member(planner, &frame, i, members[i].type, PLACE_POINTED);
        }
    }
    call->key_op_count = planner->count;
    planner->in_key = false;
    if (!members[0].is_unused) {
        plan_member(planner, &frame, 0, members[0].type, PLACE_POINTED);
        planner->ops[call->key_op_count].is_result = true;
    }
    for (size_t i = 1; i < frame.count; i++) {
        if (!members[i].is_unused && (members[i].is_out || members[i].gives)) {
            plan_member(planner, &frame, i, members[i].gives ? members[i].gives : members[i].type,
                        PLACE_BUFFER);
            call->buffer_arguments |= (uint8_t)(1U << i);
        }
    }
    call->op_count = planner->count;
    call->ops = arena_copy(syntax->lexer.arena, planner->ops, planner->count * sizeof(Op));
    call->codec = (Codec){encode_key_by_plan, encode_answer_by_plan, decode_answer_by_plan};
    if (!syntax->lexer.failed) {
        find_cleared_arguments(call);
    }
    take_fingerprint(call);
    free(planner);
}
