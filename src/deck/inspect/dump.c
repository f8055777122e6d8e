#include "deck/inspect/dump.h"

#include "deck/names.h"
#include "iface/visit.h"
#include "os/json_text.h"

// A name or a literal with a line break in it must not look like two entries.
static void keep_on_one_line(GString *text, size_t start)
{
    if (!memchr(text->str + start, '\n', text->len - start)) {
        return;
    }
    g_auto(GStrv) lines = g_strsplit(text->str + start, "\n", -1);
    g_autofree char *joined = g_strjoinv("\\n", lines);
    g_string_append(g_string_truncate(text, start), joined);
}

static void put_bytes(GString *text, Bytes bytes)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++) {
        g_string_append_c(text, digits[bytes.data[i] >> 4]);
        g_string_append_c(text, digits[bytes.data[i] & 15]);
    }
}

static void put_hexadecimal(GString *text, uint64_t number)
{
    char digits[24];
    g_string_append_len(text, digits, snprintf(digits, sizeof digits, "0x%" G_GINT64_MODIFIER "x", number));
}

static void put_utf16(GString *text, Bytes bytes)
{
    for (size_t i = 0; i + 1 < bytes.size; i += 2) {
        gunichar unit = (gunichar)(bytes.data[i] | bytes.data[i + 1] << 8);
        if (g_unichar_isprint(unit) && unit != '\\') {
            g_string_append_unichar(text, unit);
        } else {
            g_string_append_printf(text, "\\u%04x", unit);
        }
    }
}

// "locals.numArgs"
static GString *put_name(GString *text, const Nesting *within, const char *name)
{
    if (within) {
        g_string_append_c(put_name(text, within->outer, within->name), '.');
    }
    return g_string_append(text, name);
}

typedef struct {
    GString *text;
    const Context *context;
    bool in_answer;
    bool is_first;   // of its list
    uint64_t arrays; // a bit for each open bracket, the innermost lowest
    bool is_profile;
    unsigned hidden; // depth within a profile, which gets lines of its own
} Line;

static void put_word(const Line *line, const Value *value)
{
    GString *text = line->text;
    char digits[24];
    if (value->kind == WORD_SELF) {
        g_string_append(text, "<this method>");
    } else if (word_is_handle((uint8_t)value->kind, value->word)) {
        put_hexadecimal(text, value->word);
        size_t before = text->len;
        g_string_append(text, " <");
        if (name_handle(text, line->context, word_handle((uint8_t)value->kind, value->word), NULL)) {
            g_string_append_c(text, '>');
        } else {
            g_string_truncate(text, before);
        }
    } else if (value->kind >= WORD_ADDRESS && value->word == 0) {
        g_string_append(text, "null");
    } else if (value->label) {
        g_string_append(text, value->label);
    } else if (value->is_signed || value->word < 256) {
        g_string_append_len(text, digits,
                            snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, (int64_t)value->word));
    } else {
        put_hexadecimal(text, value->word);
    }
}

static void start_answer(Line *line)
{
    if (!line->in_answer) {
        g_string_append(line->text, ") -> ");
        line->in_answer = line->is_first = true;
    }
}

static void put_value(const Value *value, void *state)
{
    Line *line = state;
    GString *text = line->text;
    if (line->hidden || (line->is_profile && value->form == VALUE_OPEN) || text->len >= DUMP_MAX_TEXT) {
        line->hidden += (unsigned)((value->form == VALUE_OPEN) - (value->form == VALUE_CLOSE));
        return;
    }
    if (value->in_answer) {
        start_answer(line);
    }
    if (value->form == VALUE_CLOSE) {
        g_string_append_c(text, value->is_array ? ']' : '}');
        line->arrays >>= 1;
        line->is_first = false;
        return;
    }
    g_string_append(text, line->is_first ? "" : ", ");
    if (!(line->arrays & 1)) {
        g_string_append_c(put_name(text, value->within, value->name), '=');
    }
    line->is_first = value->form == VALUE_OPEN;
    if (value->form == VALUE_OPEN) {
        g_string_append_c(text, value->is_array ? '[' : '{');
        line->arrays = line->arrays << 1 | value->is_array;
    } else if (value->form == VALUE_WORD) {
        put_word(line, value);
    } else if (value->form == VALUE_NULL) {
        g_string_append(text, "null");
    } else if (value->form == VALUE_TEXT) {
        g_string_append_printf(text, "\"%s\"", (const char *)value->bytes.data);
    } else if (value->element_size == 2) {
        put_utf16(g_string_append_c(text, '"'), value->bytes);
        g_string_append_c(text, '"');
    } else {
        put_bytes(g_string_append_c(text, '('), value->bytes);
        g_string_append_c(text, ')');
    }
}

static void put_entry(GString *text, const Context *context, const Entry *entry)
{
    const Interface *interface = context->session->interface;
    const Call *call = &interface->calls[entry->call];
    size_t start = text->len;
    g_string_append_c(g_string_append(text, call->name), '(');
    Line line = {text, context, .is_first = true, .is_profile = call->hook == HOOK_PROFILE};
    bool fits = entry_visit(interface, entry, put_value, &line);
    if (entry->threw) {
        start_answer(&line);
        g_string_append(text, "an exception");
    }
    g_string_append(text, line.in_answer ? "" : ")");
    if (entry->turn > 0) {
        g_string_append_printf(text, " (from asking %" G_GUINT64_FORMAT " on)", (uint64_t)entry->turn + 1);
    }
    g_string_append(text, fits ? "" : " (the rest does not fit the description of the call)");
    keep_on_one_line(text, start);
    g_string_append_c(text, '\n');
}

void dump_calls(GString *text, const Context *context)
{
    const Session *session = context->session;
    for (size_t list = 0; list <= session->variant_count; list++) {
        EntryList entries = list ? context->variants[list - 1] : context->asked;
        if (list && entries.count > 0) {
            g_string_append_printf(text, "; variant: %s\n", session->variants[list - 1].label);
        }
        for (size_t i = 0; i < entries.count && text->len < DUMP_MAX_TEXT; i++) {
            put_entry(text, context, entries.entries[i]);
        }
    }
    g_string_append(text, text->len < DUMP_MAX_TEXT ? "" : DUMP_CUT_SHORT "\n");
}

// JSON takes far more memory than its text, so each value counts for this much.
enum {
    JSON_VALUE_COST = 64
};

typedef struct {
    const Context *context;
    json_t *question;
    json_t *answer;
    GPtrArray *open; // the objects and arrays being filled
    GString *text;
    size_t cost;
} Tree;

static json_t *word_json(const Tree *tree, const Value *value)
{
    GString *text = tree->text;
    if (value->kind == WORD_SELF) {
        return json_string("this method");
    }
    if (word_is_handle((uint8_t)value->kind, value->word)) {
        put_hexadecimal(text, value->word);
        json_t *handle = json_pack("{s:s}", "handle", text->str);
        if (name_handle(g_string_truncate(text, 0), tree->context,
                        word_handle((uint8_t)value->kind, value->word), NULL)) {
            json_object_set_new(handle, "name", json_text(text->str));
        }
        return handle;
    }
    if (value->kind >= WORD_ADDRESS || value->label) {
        return json_text(value->label);
    }
    // Most readers of JSON round numbers above 2^53.
    if (!value->is_signed && value->word >> 53) {
        put_hexadecimal(text, value->word);
        return json_string(text->str);
    }
    return json_integer((json_int_t)value->word);
}

static json_t *value_json(const Tree *tree, const Value *value)
{
    switch (value->form) {
    case VALUE_WORD:
        return word_json(tree, value);
    case VALUE_TEXT:
        return json_text(g_string_append(tree->text, (const char *)value->bytes.data)->str);
    case VALUE_BYTES:
        (value->element_size == 2 ? put_utf16 : put_bytes)(tree->text, value->bytes);
        return json_text(tree->text->str);
    case VALUE_OPEN:
        return value->is_array ? json_array() : json_object();
    default:
        return json_null();
    }
}

static void add_value(const Value *value, void *state)
{
    Tree *tree = state;
    GPtrArray *open = tree->open;
    if (tree->cost >= DUMP_MAX_TEXT) {
        return;
    }
    if (value->form == VALUE_CLOSE) {
        g_ptr_array_set_size(open, (int)open->len - 1);
        return;
    }
    g_string_truncate(tree->text, 0);
    json_t *made = value_json(tree, value);
    tree->cost += JSON_VALUE_COST + tree->text->len;
    json_t *parent = open->len          ? open->pdata[open->len - 1]
                     : value->in_answer ? tree->answer
                                        : tree->question;
    if (value->form == VALUE_OPEN) {
        g_ptr_array_add(open, made);
    }
    if (json_is_array(parent)) {
        json_array_append_new(parent, made);
    } else {
        put_name(g_string_truncate(tree->text, 0), value->within, value->name);
        tree->cost += tree->text->len;
        json_object_set_new_nocheck(parent, tree->text->str, made);
    }
}

json_t *dump_calls_json(const Context *context)
{
    const Session *session = context->session;
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    Tree tree = {context, .open = open, .text = text};
    json_t *calls = json_array();
    for (size_t list = 0; list <= session->variant_count; list++) {
        EntryList entries = list ? context->variants[list - 1] : context->asked;
        for (size_t i = 0; i < entries.count && tree.cost < DUMP_MAX_TEXT; i++) {
            const Entry *entry = entries.entries[i];
            tree.question = json_object();
            tree.answer = entry->threw ? json_null() : json_object();
            tree.cost += 4 * JSON_VALUE_COST;
            g_ptr_array_set_size(open, 0);
            bool fits = entry_visit(session->interface, entry, add_value, &tree);
            json_t *call =
                json_pack("{s:o, s:o, s:o}", "call", json_text(session->interface->calls[entry->call].name),
                          "question", tree.question, "answer", tree.answer);
            if (list) {
                json_object_set_new(call, "variant", json_text(session->variants[list - 1].label));
            }
            if (entry->turn) {
                json_object_set_new(call, "turn", json_integer(entry->turn));
            }
            if (!fits || tree.cost >= DUMP_MAX_TEXT) {
                json_object_set_new(
                    call, "problem",
                    json_string(fits ? DUMP_CUT_SHORT : "does not fit the description of the call"));
            }
            json_array_append_new(calls, call);
        }
    }
    return calls;
}
