// Steps through the instructions of a method body.
#pragma once

#include "deck/context.h"

enum {
    IL_NOP = 0x00,
    IL_LDC_I8 = 0x21,
    IL_LDIND_I = 0x4d,
    IL_CONV_I = 0xd3,
    IL_CONV_U = 0xe0,
};

typedef struct {
    const char *name; // not ended by a 0; NULL where the opcode is not in use
    int length;
    // 0 for none. b and w are unsigned, 1, 4 and 8 are signed, f and d are floating, j and J are branches, s
    // is a switch, and t is a token.
    char operand;
} Opcode;

typedef struct {
    uint32_t offset;
    uint32_t next_offset;
    uint16_t number; // with 0xfe in the high byte for a two-byte opcode
    const Opcode *opcode;
    Bytes operand; // empty where the body is truncated
    bool is_truncated;
} IlInstruction;

// Reads the instruction at instruction->next_offset, which starts as 0. False after the last.
bool il_next_instruction(Bytes body, IlInstruction *instruction);

// Whether the entry is one of compileMethod or getMethodInfo, which give a method's IL as "il".
static inline bool entry_has_il(const Interface *interface, const Entry *entry)
{
    return entry_is_call(entry, interface->known.compileMethod) ||
           entry_is_call(entry, interface->optional.getMethodInfo);
}

// Whether such an entry's IL was generated at run time, as for a stub or a dynamic method.
bool entry_has_generated_il(const Entry *entry);

// Generated IL holds addresses as constants. Reads on to the next ldc.i8 whose operand looks like one.
bool il_next_address(Bytes body, IlInstruction *instruction);

// What the runtime answered for a token.
typedef struct {
    uint64_t scope;
    uint64_t token;
    uint64_t handle; // of the literal, field, method or class; 0 where the entry resolves no token
    bool is_own;     // no inlinee's generic context can have given the token another meaning
} ResolvedToken;

ResolvedToken read_resolved_token(const Interface *interface, const Entry *entry);
