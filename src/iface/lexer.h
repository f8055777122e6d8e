// The tokens of the description language.
#pragma once

#include "base/arena.h"
#include "base/error.h"

// Tokens are strings. A line break outside brackets is "\n", and the end of the text is "".
typedef struct {
    const char *text;
    uint32_t line; // 0 in an ancestor's text
} Token;

// The first mistake stays in `error`. After it the lexer is at the end, so parsers need few checks.
typedef struct {
    VECTOR(Token) tokens;
    size_t next;
    Arena *arena;
    Error *error;
    bool failed;
} Lexer;

// Appends the text's tokens. Its lines are numbered from 1, unless it is inherited.
void lexer_add_text(Lexer *lexer, const char *text, bool is_inherited);

const char *lexer_peek(const Lexer *lexer);
bool lexer_accept(Lexer *lexer, const char *text);
void lexer_expect(Lexer *lexer, const char *text);

// `what` names the thing in an error, such as "a type".
const char *lexer_word(Lexer *lexer, const char *what);
uint64_t lexer_number(Lexer *lexer, uint64_t most);
bool lexer_at_number(const Lexer *lexer);

uint32_t lexer_line(const Lexer *lexer);
void lexer_fail(Lexer *lexer, uint32_t line, const char *format, ...) __attribute__((format(printf, 3, 4)));
