#include "iface/lexer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

// Not isalnum, which follows the application's locale.
static bool is_word_character(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || character == '_';
}

static size_t token_length(const char *text)
{
    if (is_word_character(*text)) {
        // A hyphen or a dot joins the parts of a GUID or a version.
        size_t length = 1;
        while (is_word_character(text[length]) ||
               ((text[length] == '-' || text[length] == '.') && is_word_character(text[length + 1]))) {
            length++;
        }
        return length;
    }
    static const char *const pairs[] = {"->", "==", "!=", ".."};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (text[0] == pairs[i][0] && text[1] == pairs[i][1]) {
            return 2;
        }
    }
    return strchr("{}()[],*", *text) ? 1 : 0;
}

static void fail_at_character(Lexer *lexer, uint32_t line, const char *text)
{
    if (*text > ' ' && *text <= '~') {
        lexer_fail(lexer, line, "unexpected character '%c'", *text);
    } else {
        lexer_fail(lexer, line, "a character that is not printable ASCII, outside a comment");
    }
}

void lexer_add_text(Lexer *lexer, const char *text, bool is_inherited)
{
    uint32_t line = !is_inherited;
    int depth = 0;
    while (*text && !lexer->failed) {
        if (*text == '#') {
            text += strcspn(text, "\r\n");
        } else if (*text == ' ' || *text == '\t' || (*text == '\r' && text[1] == '\n')) {
            text++;
        } else if (*text == '\n' || *text == '\r') {
            if (depth <= 0) {
                VECTOR_PUSH(&lexer->tokens, (Token){"\n", line});
            }
            line += !is_inherited;
            text++;
        } else {
            size_t length = token_length(text);
            if (length == 0) {
                fail_at_character(lexer, line, text);
            }
            depth += (strchr("{([", *text) != NULL) - (strchr("})]", *text) != NULL);
            VECTOR_PUSH(&lexer->tokens, (Token){arena_copy(lexer->arena, text, length), line});
            text += length;
        }
    }
    VECTOR_PUSH(&lexer->tokens, (Token){"\n", line});
}

const char *lexer_peek(const Lexer *lexer)
{
    return lexer->failed || lexer->next >= lexer->tokens.count ? "" : lexer->tokens.items[lexer->next].text;
}

uint32_t lexer_line(const Lexer *lexer)
{
    return lexer->tokens.items[lexer->next < lexer->tokens.count ? lexer->next : lexer->tokens.count - 1]
        .line;
}

void lexer_fail(Lexer *lexer, uint32_t line, const char *format, ...)
{
    if (lexer->failed) {
        return;
    }
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (line > 0) {
        error_set(lexer->error, STATUS_BAD_INPUT, "line %u: %s", line, message);
    } else {
        error_set(lexer->error, STATUS_BAD_INPUT, "a change breaks what is inherited: %s", message);
    }
    lexer->failed = true;
}

static void fail_expecting(Lexer *lexer, const char *what, const char *quote)
{
    const char *found = lexer_peek(lexer);
    if (*found == '\n' || *found == 0) {
        lexer_fail(lexer, lexer_line(lexer), "expected %s%s%s before the end of the line", quote, what,
                   quote);
    } else {
        lexer_fail(lexer, lexer_line(lexer), "expected %s%s%s, not '%s'", quote, what, quote, found);
    }
}

bool lexer_accept(Lexer *lexer, const char *text)
{
    const char *found = lexer_peek(lexer);
    bool matches = *found == *text && strcmp(found, text) == 0;
    lexer->next += matches;
    return matches;
}

void lexer_expect(Lexer *lexer, const char *text)
{
    if (!lexer_accept(lexer, text)) {
        fail_expecting(lexer, *text == '\n' ? "the end of the line" : text, *text == '\n' ? "" : "'");
    }
}

const char *lexer_word(Lexer *lexer, const char *what)
{
    const char *word = lexer_peek(lexer);
    if (!is_word_character(*word)) {
        fail_expecting(lexer, what, "");
        return "";
    }
    lexer->next++;
    return word;
}

bool lexer_at_number(const Lexer *lexer)
{
    return *lexer_peek(lexer) >= '0' && *lexer_peek(lexer) <= '9';
}

uint64_t lexer_number(Lexer *lexer, uint64_t most)
{
    uint32_t line = lexer_line(lexer);
    const char *word = lexer_word(lexer, "a number");
    char *end;
    errno = 0;
    uint64_t number = strtoull(word, &end, strncmp(word, "0x", 2) == 0 ? 16 : 10);
    if (*end || errno || number > most) {
        lexer_fail(lexer, line, "'%s' is not a number from 0 to %llu", word, (unsigned long long)most);
        return 0;
    }
    return number;
}
