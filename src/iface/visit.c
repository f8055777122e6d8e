#include "iface/visit.h"

#include "iface/codec.h"
#include "iface/profile.h"

typedef struct {
    EntryCursor cursor;
    const Call *call;
    ValueVisitor *visitor;
    void *state;
    bool in_answer;
    const Nesting *within;
    uint64_t declined;
    uint64_t latest[CALL_MAX_OPS]; // each op's last word, for conditions
} Walk;

static void visit_ops(Walk *walk, const Op *op, const Op *end);

static void emit(const Walk *walk, Value value)
{
    value.in_answer = walk->in_answer;
    value.within = walk->within;
    if (!walk->cursor.failed) {
        walk->visitor(&value, walk->state);
    }
}

static WordKind next_kind(const EntryCursor *cursor)
{
    return cursor->next < cursor->entry->word_count ? entry_kinds(cursor->entry)[cursor->next] : WORD_NUMBER;
}

static uint64_t visit_word(Walk *walk, const char *name, bool is_signed, const Enumeration *enumeration)
{
    Value value = {
        .form = VALUE_WORD, .name = name, .kind = next_kind(&walk->cursor), .is_signed = is_signed};
    value.place = walk->cursor.entry->words + walk->cursor.next;
    value.word = entry_next_word(&walk->cursor);
    value.enumeration = enumeration;
    value.label = enumeration && value.word < enumeration->count ? enumeration->names[value.word] : NULL;
    value.word = is_signed ? (uint64_t)(int64_t)(int32_t)value.word : value.word;
    emit(walk, value);
    return (int64_t)value.word < 0 && is_signed ? 0 : value.word;
}

static void visit_string(Walk *walk, const Op *op)
{
    if (next_kind(&walk->cursor) == WORD_ADDRESS) {
        visit_word(walk, op->name, false, NULL);
        return;
    }
    Bytes bytes = entry_next_string(&walk->cursor);
    ValueForm form = !bytes.data ? VALUE_NULL : op->code == OP_STRING ? VALUE_TEXT : VALUE_BYTES;
    emit(walk, (Value){.form = form, .name = op->name, .bytes = bytes, .element_size = op->stride});
}

static void bracket(const Walk *walk, ValueForm form, const char *name, bool is_array, size_t count)
{
    emit(walk, (Value){.form = form, .name = name, .is_array = is_array, .word = count});
}

static void visit_element(Walk *walk, const Op *op)
{
    bool is_struct = op->span != 1 + op[op->span > 0].span || op[op->span > 0].name != op->name;
    if (is_struct) {
        bracket(walk, VALUE_OPEN, op->name, false, 1);
    }
    visit_ops(walk, op + 1, op + 1 + op->span);
    if (is_struct) {
        bracket(walk, VALUE_CLOSE, op->name, false, 1);
    }
}

static void visit_block(Walk *walk, const Op *op)
{
    if (op->place == PLACE_BUFFER && (walk->declined >> (op->offset / 8) & 1)) {
        return;
    }
    if (op->code != OP_BLOCK) {
        visit_string(walk, op);
        return;
    }
    uint64_t stored = op->is_array || op->place == PLACE_POINTED ? entry_next_word(&walk->cursor) : 2;
    if (stored == 0) {
        emit(walk, (Value){.form = VALUE_NULL, .name = op->name});
    } else if (!op->is_array) {
        visit_element(walk, op);
    } else {
        bracket(walk, VALUE_OPEN, op->name, true, stored - 1);
        for (uint64_t i = 1; i < stored && !walk->cursor.failed; i++) {
            size_t before = walk->cursor.next;
            visit_element(walk, op);
            walk->cursor.failed |= walk->cursor.next == before;
        }
        bracket(walk, VALUE_CLOSE, op->name, true, stored - 1);
    }
}

static void visit_profile(Walk *walk, const char *name)
{
    uint64_t count = entry_next_word(&walk->cursor);
    bracket(walk, VALUE_OPEN, name, true, count);
    for (uint64_t i = 0; i < count && !walk->cursor.failed; i++) {
        bracket(walk, VALUE_OPEN, name, false, 1);
        visit_word(walk, "offset", false, NULL);
        ProfileItem item = {.kind = (uint32_t)visit_word(walk, "kind", false, NULL)};
        visit_word(walk, "ilOffset", true, NULL);
        item.count = (uint32_t)visit_word(walk, "count", false, NULL);
        visit_word(walk, "other", false, NULL);
        size_t values = profile_value_count(&item);
        bracket(walk, VALUE_OPEN, "values", true, values);
        for (size_t j = 0; j < values && !walk->cursor.failed; j++) {
            visit_word(walk, "values", false, NULL);
        }
        bracket(walk, VALUE_CLOSE, "values", true, values);
        bracket(walk, VALUE_CLOSE, name, false, 1);
    }
    bracket(walk, VALUE_CLOSE, name, true, count);
}

static void visit_ops(Walk *walk, const Op *op, const Op *end)
{
    for (; op < end && !walk->cursor.failed; op++) {
        walk->within = op->within;
        if (op->code == OP_IF) {
            op += condition_holds(op, walk->latest[op->source]) ? 0 : op->span;
        } else if (op->code == OP_PROFILE) {
            visit_profile(walk, op->name);
        } else if (op->code == OP_STRING) {
            visit_string(walk, op);
        } else if (op->code > OP_IF) {
            visit_block(walk, op);
            op += op->span;
        } else {
            walk->latest[op - walk->call->ops] = visit_word(walk, op->name, op->is_signed, op->enumeration);
        }
    }
}

bool entry_visit(const Interface *interface, const Entry *entry, ValueVisitor *visitor, void *state)
{
    if (entry->call >= interface->call_count) {
        return false;
    }
    Walk walk;
    const Call *call = walk.call = &interface->calls[entry->call];
    walk.cursor = entry_cursor(entry, 0);
    walk.visitor = visitor;
    walk.state = state;
    walk.in_answer = false;
    walk.declined = 0;
    memset(walk.latest, 0, call->op_count * sizeof *walk.latest);

    visit_ops(&walk, call->ops, call->ops + call->key_op_count);
    if (walk.cursor.next < entry->key_count) {
        walk.declined = entry_next_word(&walk.cursor);
    }
    walk.cursor.failed |= walk.cursor.next != entry->key_count;
    walk.in_answer = true;
    if (!entry->threw) {
        visit_ops(&walk, call->ops + call->key_op_count, call->ops + call->op_count);
    }
    return !walk.cursor.failed && walk.cursor.next == entry->word_count;
}

typedef struct {
    const char *name;
    Value found;
} Search;

static void match_value(const Value *value, void *state)
{
    Search *search = state;
    if (value->form >= VALUE_NULL || !value_is_named(value, search->name)) {
        return;
    }
    if (search->found.form == VALUE_NULL || (value->in_answer && !search->found.in_answer)) {
        search->found = *value;
    }
}

Value entry_value(const Interface *interface, const Entry *entry, const char *name)
{
    Search search = {.name = name, .found = {.form = VALUE_NULL}};
    entry_visit(interface, entry, match_value, &search);
    return search.found;
}
