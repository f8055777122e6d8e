#include "deck/il_reader.h"

#include "iface/step.h"
#include "iface/visit.h"

#include <pthread.h>

enum {
    TWO_BYTE_PREFIX = 0xfe,
};

// Opcodes in order from 0, with "-" for one that is not in use. After a colon comes Opcode.operand.
static const char one_byte_opcodes[] =
    "nop break ldarg.0 ldarg.1 ldarg.2 ldarg.3 ldloc.0 ldloc.1 ldloc.2 ldloc.3 stloc.0 stloc.1 stloc.2 "
    "stloc.3 "
    "ldarg.s:b ldarga.s:b starg.s:b ldloc.s:b ldloca.s:b stloc.s:b ldnull ldc.i4.m1 ldc.i4.0 ldc.i4.1 "
    "ldc.i4.2 "
    "ldc.i4.3 ldc.i4.4 ldc.i4.5 ldc.i4.6 ldc.i4.7 ldc.i4.8 ldc.i4.s:1 ldc.i4:4 ldc.i8:8 ldc.r4:f ldc.r8:d - "
    "dup "
    "pop jmp:t call:t calli:t ret br.s:j brfalse.s:j brtrue.s:j beq.s:j bge.s:j bgt.s:j ble.s:j blt.s:j "
    "bne.un.s:j bge.un.s:j bgt.un.s:j ble.un.s:j blt.un.s:j br:J brfalse:J brtrue:J beq:J bge:J bgt:J ble:J "
    "blt:J "
    "bne.un:J bge.un:J bgt.un:J ble.un:J blt.un:J switch:s ldind.i1 ldind.u1 ldind.i2 ldind.u2 ldind.i4 "
    "ldind.u4 "
    "ldind.i8 ldind.i ldind.r4 ldind.r8 ldind.ref stind.ref stind.i1 stind.i2 stind.i4 stind.i8 stind.r4 "
    "stind.r8 add sub mul div div.un rem rem.un and or xor shl shr shr.un neg not conv.i1 conv.i2 conv.i4 "
    "conv.i8 conv.r4 conv.r8 conv.u4 conv.u8 callvirt:t cpobj:t ldobj:t ldstr:t newobj:t castclass:t "
    "isinst:t "
    "conv.r.un - - unbox:t throw ldfld:t ldflda:t stfld:t ldsfld:t ldsflda:t stsfld:t stobj:t conv.ovf.i1.un "
    "conv.ovf.i2.un conv.ovf.i4.un conv.ovf.i8.un conv.ovf.u1.un conv.ovf.u2.un conv.ovf.u4.un "
    "conv.ovf.u8.un "
    "conv.ovf.i.un conv.ovf.u.un box:t newarr:t ldlen ldelema:t ldelem.i1 ldelem.u1 ldelem.i2 ldelem.u2 "
    "ldelem.i4 ldelem.u4 ldelem.i8 ldelem.i ldelem.r4 ldelem.r8 ldelem.ref stelem.i stelem.i1 stelem.i2 "
    "stelem.i4 stelem.i8 stelem.r4 stelem.r8 stelem.ref ldelem:t stelem:t unbox.any:t - - - - - - - - - - - "
    "- - "
    "conv.ovf.i1 conv.ovf.u1 conv.ovf.i2 conv.ovf.u2 conv.ovf.i4 conv.ovf.u4 conv.ovf.i8 conv.ovf.u8 - - - - "
    "- - - "
    "refanyval:t ckfinite - - mkrefany:t - - - - - - - - - ldtoken:t conv.u2 conv.u1 conv.i conv.ovf.i "
    "conv.ovf.u add.ovf add.ovf.un mul.ovf mul.ovf.un sub.ovf sub.ovf.un endfinally leave:J leave.s:j "
    "stind.i "
    "conv.u";

static const char two_byte_opcodes[] = "arglist ceq cgt cgt.un clt clt.un ldftn:t ldvirtftn:t - ldarg:w "
                                       "ldarga:w starg:w ldloc:w ldloca:w stloc:w "
                                       "localloc - endfilter unaligned.:b volatile. tail. initobj:t "
                                       "constrained.:t cpblk initblk no.:b rethrow - "
                                       "sizeof:t refanytype readonly.";

static Opcode opcode_tables[2][256];

static void read_opcodes(Opcode *opcodes, const char *list)
{
    for (; *list; opcodes++) {
        size_t length = strcspn(list, ": ");
        *opcodes = (Opcode){*list == '-' ? NULL : list, (int)length,
                            (char)(list[length] == ':' ? list[length + 1] : 0)};
        list += strcspn(list, " ");
        list += *list == ' ';
    }
}

static void read_opcode_tables(void)
{
    read_opcodes(opcode_tables[0], one_byte_opcodes);
    read_opcodes(opcode_tables[1], two_byte_opcodes);
}

// `rest` starts with the operand.
static size_t get_operand_size(char operand, Cursor rest)
{
    switch (operand) {
    case 0:
        return 0;
    case 'b':
    case '1':
    case 'j':
        return 1;
    case 'w':
        return 2;
    case '8':
    case 'd':
        return 8;
    case 's':
        return 4 + (cursor_left(&rest) >= 4 ? 4 * load_word(rest.next, 4) : 0);
    default:
        return 4;
    }
}

bool il_next_instruction(Bytes body, IlInstruction *instruction)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_opcode_tables);
    uint32_t offset = instruction->next_offset;
    if (offset >= body.size) {
        return false;
    }
    Cursor rest = cursor_over((Bytes){.data = body.data + offset, .size = body.size - offset});
    uint16_t number = *cursor_take(&rest, 1).data;
    if (number == TWO_BYTE_PREFIX) {
        Bytes second = cursor_take(&rest, 1);
        number = (uint16_t)(number << 8 | (second.size ? *second.data : 0));
    }
    const Opcode *opcode = &opcode_tables[number > UINT8_MAX][number & UINT8_MAX];
    Bytes operand = cursor_take(&rest, get_operand_size(opcode->operand, rest));
    *instruction =
        (IlInstruction){.offset = offset,
                        .next_offset = (uint32_t)(rest.failed ? body.size : body.size - cursor_left(&rest)),
                        .number = number,
                        .opcode = opcode,
                        .operand = operand,
                        .is_truncated = rest.failed};
    return true;
}

// The runtime sets the lowest bit of such IL's scope.
bool entry_has_generated_il(const Entry *entry)
{
    const uint8_t *kinds = entry_kinds(entry);
    const uint8_t *scope = memchr(kinds, WORD_MODULE, entry->word_count);
    return scope && (entry->words[scope - kinds] & 1);
}

bool il_next_address(Bytes body, IlInstruction *instruction)
{
    while (il_next_instruction(body, instruction)) {
        // Linux maps heaps and libraries in the upper part of a 47-bit or 48-bit space.
        uint64_t high_bits = instruction->number == IL_LDC_I8 && !instruction->is_truncated
                                 ? load_word(instruction->operand.data, 8) >> 46
                                 : 0;
        if (high_bits >= 1 && high_bits <= 3) {
            return true;
        }
    }
    return false;
}

ResolvedToken read_resolved_token(const Interface *interface, const Entry *entry)
{
    static const char *const targets[] = {"literal", "hField", "hMethod", "hClass"};
    bool is_literal = entry_is_call(entry, interface->known.constructStringLiteral);
    if (entry->threw || (!is_literal && !entry_is_call(entry, interface->optional.resolveToken))) {
        return (ResolvedToken){0};
    }
    ResolvedToken resolved = {
        .scope = entry_value(interface, entry, is_literal ? "scope" : "tokenScope").word,
        .token = entry_value(interface, entry, "token").word,
        .is_own = is_literal || entry_value(interface, entry, "tokenContext").kind == WORD_SELF};
    for (size_t i = 0; !resolved.handle && i < COUNT_OF(targets); i++) {
        resolved.handle = entry_value(interface, entry, targets[i]).word;
    }
    return resolved;
}
