#include "diff/listing/listing_lines.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

size_t listing_count_instructions(const char *listing)
{
    size_t count = 0;
    // The data section, whose labels start with RWD, follows the code.
    for (const char *line = listing; *line && strncmp(line, "RWD", strlen("RWD")) != 0;) {
        const char *word = line + strspn(line, " \t");
        count += word > line && g_ascii_isalnum(*word) && strncmp(word, "align ", strlen("align ")) != 0;
        line = word + strcspn(word, "\n");
        line += *line == '\n';
    }
    return count;
}

enum {
    SHORTEST_ADDRESS = 2 + 11,
    LONGEST_ADDRESS = 2 + 12,
    STRIDE = 32,
};

// Has no branch and a fixed length, so that the compiler makes vector code of it.
static bool stride_may_start_address(const char *text)
{
    unsigned char found = 0;
    for (size_t i = 0; i < STRIDE; i++) {
        found |= (unsigned char)((text[i] == '0') & (text[i + 1] == 'x') & (text[i + 8] >= '0') &
                                 (text[i + SHORTEST_ADDRESS - 1] >= '0'));
    }
    return found;
}

// 0 where there is no address at `text`.
static size_t address_length(const char *text, const char *end)
{
    if (end - text < SHORTEST_ADDRESS || text[0] != '0' || text[1] != 'x') {
        return 0;
    }
    size_t length = 2;
    while (text + length < end && g_ascii_isxdigit(text[length])) {
        length++;
    }
    return length >= SHORTEST_ADDRESS && length <= LONGEST_ADDRESS ? length : 0;
}

size_t listing_mask_addresses(char *text, size_t size)
{
    static const char mask[10] = "0xD1FFAB1E";
    const char *end = text + size;
    const char *unmoved = text;
    char *out = text;
    for (const char *next = text; next < end;) {
        const char *stop = end - next > STRIDE + SHORTEST_ADDRESS ? next + STRIDE : end;
        if (stop < end && !stride_may_start_address(next)) {
            next = stop;
        }
        while (next < stop) {
            size_t length = address_length(next, end);
            if (length > 0) {
                out = (char *)memmove(out, unmoved, (size_t)(next - unmoved)) + (next - unmoved);
                out = mempcpy(out, mask, sizeof mask);
                unmoved = next + length;
            }
            next += MAX(length, 1);
        }
    }
    memmove(out, unmoved, (size_t)(end - unmoved));
    return (size_t)(out - text + (end - unmoved));
}

void listing_drop_offsets(char *listing)
{
    static const char offset[] = ";; offset=";
    char *out = listing;
    for (const char *line = listing; *line;) {
        size_t whole = strcspn(line, "\n");
        const char *comment = memmem(line, whole, offset, strlen(offset));
        size_t kept = comment ? (size_t)(comment - line) : whole;
        while (kept > 0 && g_ascii_isspace(line[kept - 1])) {
            kept--;
        }
        bool ended = line[whole] == '\n';
        out = (char *)memmove(out, line, kept) + kept;
        line += whole + ended;
        if (ended) {
            *out++ = '\n';
        }
    }
    *out = '\0';
}

void listing_drop_prefixes(char *listing, size_t length)
{
    char *out = listing;
    for (const char *line = listing; *line;) {
        size_t line_length = strcspn(line, "\n");
        // A blank line may have lost the trailing space of its prefix.
        size_t skipped = line == listing ? 0 : MIN(length, line_length);
        line_length += line[line_length] == '\n';
        memmove(out, line + skipped, line_length - skipped);
        out += line_length - skipped;
        line += line_length;
    }
    *out = '\0';
}

void listing_collapse_blanks(char *listing)
{
    char *out = listing;
    bool follows_quote = false;
    for (const char *next = listing; *next;) {
        size_t blank_count = follows_quote ? 0 : strspn(next, " \t");
        if (blank_count > 0) {
            *out++ = ' ';
            next += blank_count;
            continue;
        }
        follows_quote = *next != '\n' && (follows_quote || *next == '"' || *next == '\'');
        *out++ = *next++;
    }
    *out = '\0';
}

size_t listing_measure_indentation(const char *code, size_t size)
{
    size_t width = 0;
    for (size_t i = 0; i < size; i++) {
        bool is_blank = code[i] == ' ' || code[i] == '\t';
        if (is_blank && (width > 0 || i == 0 || code[i - 1] == '\n')) {
            width++;
        } else if (width > 0) {
            break;
        }
    }
    return width;
}

bool listing_has_tab_in_instruction(const char *code, size_t size)
{
    const char *tab = memchr(code, '\t', size);
    if (!tab) {
        return false;
    }
    const char *newline = memrchr(code, '\n', (size_t)(tab - code));
    return g_ascii_isspace(newline ? newline[1] : code[0]);
}

void listing_make_diffable(char *listing)
{
    listing[listing_mask_addresses(listing, strlen(listing))] = '\0';
    listing_drop_offsets(listing);
}
