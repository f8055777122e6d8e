#include "cli/deck_output.h"

#include "os/json_text.h"
#include "os/terminal.h"

enum {
    MOST_PRINTED = 100
};

json_t *head_json(uint32_t number, const ContextHead *head)
{
    char id[CONTEXT_ID_TEXT_SIZE];
    context_id_format(head->id, id);
    return json_pack("{s:I, s:s, s:o, s:s, s:I, s:I, s:o, s:I}", "context", (json_int_t)number, "id", id,
                     "name", json_text(head->name), "tier", tier_names[head->tier], "il_bytes",
                     (json_int_t)head->il_bytes, "code_bytes", (json_int_t)head->code_bytes, "assembly",
                     json_text(head->assembly), "microseconds", (json_int_t)head->microseconds);
}

void print_deck_size(FILE *stream, const char *path, DeckSize size)
{
    g_autofree char *bytes = g_format_size(size.bytes);
    terminal_put(stream, path);
    fprintf(stream, ": %u context%s, %s", size.contexts, size.contexts == 1 ? "" : "s", bytes);
}

void print_statics(FILE *stream, const Statics *statics, bool shows_values)
{
    const GPtrArray *values = statics->values;
    fprintf(stream, "Besides IL, names and string literals, it holds %s\n",
            values->len ? "these run-time values:" : "no run-time value.");
    for (guint i = 0; i < MIN(values->len, MOST_PRINTED); i++) {
        const StaticValue *value = values->pdata[i];
        g_autofree char *line =
            g_strdup_printf("  %s = %s", value->name, shows_values ? value->value : "<masked>");
        terminal_put(stream, line);
        fputc('\n', stream);
    }
    if (values->len > MOST_PRINTED) {
        fprintf(stream, "  and %u more, which 'jitdeck extract --json' lists\n", values->len - MOST_PRINTED);
    }
}

void statics_add_to_json(const Statics *statics, json_t *object)
{
    json_t *values = json_array();
    for (guint i = 0; i < statics->values->len; i++) {
        const StaticValue *value = statics->values->pdata[i];
        json_array_append_new(values, json_pack("{s:o, s:o}", "name", json_text(value->name), "value",
                                                json_text(value->value)));
    }
    json_object_set_new(object, "static_values", values);
    json_object_set_new(object, "more_static_values", json_false());
}
