#include "deck/inspect/il.h"

#include "deck/il_reader.h"
#include "deck/inspect/dump.h"
#include "deck/names.h"
#include "iface/visit.h"

typedef struct {
    GString *text;
    const Context *context;
    WordMap tokens; // to the handles that they stand for
    IlInstruction instruction;
    Cursor code; // the instruction's operand
} Disassembler;

// Inlinees of other modules use the same tokens for other things.
static void find_tokens(Disassembler *disassembler, uint64_t scope)
{
    const Context *context = disassembler->context;
    for (size_t i = 0; i < context->asked.count; i++) {
        ResolvedToken resolved = read_resolved_token(context->session->interface, context->asked.entries[i]);
        if (resolved.handle && resolved.token && resolved.scope == scope &&
            (resolved.is_own || !word_map_get(&disassembler->tokens, resolved.token))) {
            *word_map_slot(&disassembler->tokens, resolved.token) = resolved.handle;
        }
    }
}

static uint64_t take(Disassembler *disassembler, size_t size)
{
    uint64_t number = 0;
    Bytes bytes = cursor_take(&disassembler->code, size);
    if (bytes.size == size) {
        memcpy(&number, bytes.data, size);
    }
    return number;
}

static void print_switch(Disassembler *disassembler)
{
    uint32_t count = (uint32_t)take(disassembler, 4);
    uint32_t next = disassembler->instruction.next_offset;
    g_string_append_c(disassembler->text, '(');
    for (uint32_t i = 0; i < count && !disassembler->code.failed; i++) {
        g_string_append_printf(disassembler->text, "%sIL_%04x", i ? ", " : "",
                               next + (uint32_t)take(disassembler, 4));
    }
    g_string_append_c(disassembler->text, ')');
}

static void print_floating(Disassembler *disassembler, bool is_double)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } number = {take(disassembler, is_double ? 8 : 4)};
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(disassembler->text, g_ascii_formatd(digits, sizeof digits, is_double ? "%.17g" : "%.9g",
                                                        is_double ? number.wide : number.single));
}

static void print_operand(Disassembler *disassembler, char operand)
{
    GString *text = disassembler->text;
    if (operand == 'b' || operand == 'w') {
        g_string_append_printf(text, "%u", (unsigned)take(disassembler, operand == 'b' ? 1 : 2));
    } else if (g_ascii_isdigit(operand)) {
        int unused_bits = 64 - 8 * (operand - '0');
        uint64_t number = take(disassembler, (size_t)(operand - '0')) << unused_bits;
        g_string_append_printf(text, "%" G_GINT64_FORMAT, (int64_t)number >> unused_bits);
    } else if (operand == 'j' || operand == 'J') {
        int32_t distance = operand == 'j' ? (int8_t)take(disassembler, 1) : (int32_t)take(disassembler, 4);
        g_string_append_printf(text, "IL_%04x", disassembler->instruction.next_offset + (uint32_t)distance);
    } else if (operand == 't') {
        uint32_t token = (uint32_t)take(disassembler, 4);
        uint64_t handle = token ? word_map_get(&disassembler->tokens, token) : 0;
        if (!handle || !name_handle(text, disassembler->context, handle, NULL)) {
            g_string_append_printf(text, "0x%08x", token);
        }
    } else if (operand == 's') {
        print_switch(disassembler);
    } else {
        print_floating(disassembler, operand == 'd');
    }
}

static void print_instruction(Disassembler *disassembler)
{
    GString *text = disassembler->text;
    const IlInstruction *instruction = &disassembler->instruction;
    const Opcode *opcode = instruction->opcode;
    disassembler->code = cursor_over(instruction->operand);
    g_string_append_printf(text, "IL_%04x  ", instruction->offset);
    if (!opcode->name) {
        g_string_append_printf(text, "(invalid: 0x%02x)", instruction->number);
    } else if (!opcode->operand) {
        g_string_append_len(text, opcode->name, opcode->length);
    } else {
        g_string_append_printf(text, "%-12.*s ", opcode->length, opcode->name);
        print_operand(disassembler, opcode->operand);
    }
    g_string_append(text, instruction->is_truncated ? " (cut off)\n" : "\n");
}

static void print_clause(const Disassembler *disassembler, const Entry *entry)
{
    enum {
        FILTER = 1,
        FINALLY = 2,
        FAULT = 4,
    };
    static const char *const fields[] = {"flags",         "tryOffset",     "tryLength",
                                         "handlerOffset", "handlerLength", "classOrFilter"};
    uint32_t clause[COUNT_OF(fields)];
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        clause[i] = (uint32_t)entry_value(disassembler->context->session->interface, entry, fields[i]).word;
    }
    GString *text = disassembler->text;
    g_string_append_printf(text, ".try IL_%04x to IL_%04x ", clause[1], clause[1] + clause[2]);
    if (clause[0] & (FINALLY | FAULT)) {
        g_string_append(text, clause[0] & FINALLY ? "finally" : "fault");
    } else if (clause[0] & FILTER) {
        g_string_append_printf(text, "filter IL_%04x", clause[5]);
    } else {
        g_string_append_printf(text, "catch 0x%08x", clause[5]);
    }
    g_string_append_printf(text, " handler IL_%04x to IL_%04x\n", clause[3], clause[3] + clause[4]);
}

void il_disassemble(GString *text, const Context *context)
{
    if (context->asked.count == 0) {
        return;
    }
    const Interface *interface = context->session->interface;
    const Entry *request = context->asked.entries[0];
    Bytes code = entry_value(interface, request, "il").bytes;
    Disassembler disassembler = {.text = text, .context = context};
    find_tokens(&disassembler, entry_value(interface, request, "scope").word);
    while (text->len < DUMP_MAX_TEXT && il_next_instruction(code, &disassembler.instruction)) {
        print_instruction(&disassembler);
    }
    g_string_append(text, text->len < DUMP_MAX_TEXT ? "" : DUMP_CUT_SHORT "\n");
    const Call *get_clause = interface_call(interface, "getEHinfo");
    for (size_t i = 0; get_clause && i < context->asked.count; i++) {
        const Entry *entry = context->asked.entries[i];
        if (entry->call == get_clause->id && entry->key_count > 0 &&
            entry->words[0] == context_method(context)) {
            print_clause(&disassembler, entry);
        }
    }
    word_map_free(&disassembler.tokens);
}
