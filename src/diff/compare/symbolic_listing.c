#include "diff/compare/symbolic_listing.h"

#include "deck/names.h"
#include "diff/listing/listing_lines.h"

enum {
    LAZY_LITERAL_LINES = 4, // from its token to the call
};

static const char token_load[] = "mov      edi, ";

// From the names of the context's methods as its own JIT prints them to the other spelling.
static GHashTable *respellings(const Context *context, const Interface *spelling)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    WordMap seen = {0};
    bool is_foreign = strcmp(spelling->guid, context->session->interface->guid) != 0;
    for (size_t i = 0; is_foreign && i < context->asked.count; i++) {
        const Entry *entry = context->asked.entries[i];
        for (size_t j = entry->key_count; j < entry->word_count; j++) {
            uint64_t method = entry->words[j];
            if (entry_kinds(entry)[j] == WORD_METHOD && method && (*word_map_slot(&seen, method))++ == 0) {
                GString *own = g_string_new(NULL);
                GString *other = g_string_new(NULL);
                name_method(own, context, method, NULL);
                name_method(other, context, method, spelling);
                g_hash_table_insert(names, g_string_free(own, FALSE), g_string_free(other, FALSE));
            }
        }
    }
    word_map_free(&seen);
    return names;
}

static bool respell_between(GString *line, const char *start, const char *end, GHashTable *names)
{
    g_autofree char *name = start < end ? g_strndup(start, (size_t)(end - start)) : NULL;
    const char *other = name ? g_hash_table_lookup(names, name) : NULL;
    if (other) {
        gssize place = start - line->str;
        g_string_insert(g_string_erase(line, place, end - start), place, other);
    }
    return other != NULL;
}

// A method's name is in the header before the tier, or an operand: NAME, [NAME], [rax+8]NAME or rax ; NAME.
static void respell(GString *line, GHashTable *names)
{
    static const char header[] = "; Assembly listing for method ";
    const char *tier = g_str_has_prefix(line->str, header) ? g_strrstr(line->str, " (") : NULL;
    if (tier) {
        respell_between(line, line->str + strlen(header), tier, names);
        return;
    }
    const char *end = line->str + line->len;
    const char *operand = line->str + strspn(line->str, " ");
    operand += strcspn(operand, " ");
    operand += strspn(operand, " ");
    if (*operand != '[' || !respell_between(line, operand + 1, end - 1, names)) {
        const char *before = strchr(operand, *operand == '[' ? ']' : ';');
        respell_between(line, before ? before + 1 + strspn(before + 1, " ") : operand, end, names);
    }
}

// The JIT prints 0x1F or 31, and 1Fh among data. Gives the length of the number that starts at `text`, or 0.
static size_t read_number(const char *text, uint64_t *number)
{
    char *end;
    size_t digits = strspn(text, "0123456789ABCDEF");
    *number = g_ascii_strtoull(text, &end, text[digits] == 'h' || text[1] == 'x' ? 16 : 10);
    return (size_t)(end - text) + (*end == 'h');
}

static void name_addresses(GString *line, Symbols *symbols)
{
    for (size_t i = 1; i < line->len && line->str[i] != ';'; i++) {
        uint64_t number;
        size_t length = g_ascii_isdigit(line->str[i]) && g_ascii_isspace(line->str[i - 1])
                            ? read_number(line->str + i, &number)
                            : 0;
        bool is_address = length > 0 && (number > UINT32_MAX || strstr(line->str, "(reloc "));
        const char *symbol = length > 0 && number && number == symbols->cookie ? SYMBOL_COOKIE
                             : is_address ? symbols_describe_address(symbols, number, SYMBOL_SHORT)
                                          : NULL;
        if (symbol) {
            g_autofree char *text = g_strconcat("<", symbol, ">", NULL);
            g_string_insert(g_string_erase(line, (gssize)i, (gssize)length), (gssize)i, text);
            i += strlen(text) - 1;
        }
    }
}

static void name_lazy_literal(GString *line, char *const *following, Symbols *symbols)
{
    const char *load = strstr(line->str, token_load);
    for (size_t i = 0; load && i < LAZY_LITERAL_LINES && following[i]; i++) {
        if (strstr(following[i], SYMBOL_LAZY_LITERAL)) {
            uint64_t row;
            const char *operand = load + strlen(token_load);
            const char *literal = g_ascii_isdigit(*operand) && read_number(operand, &row)
                                      ? symbols_lazy_literal(symbols, (uint32_t)row)
                                      : NULL;
            if (literal) {
                g_string_append_printf(g_string_truncate(line, (size_t)(operand - line->str)), "<%s>",
                                       literal);
            }
            return;
        }
        load = strstr(following[i], "call ") ? NULL : load;
    }
}

char *symbolic_listing(const char *listing, Symbols *symbols, const Context *context,
                       const Interface *spelling)
{
    g_autofree char *plain = g_strdup(listing);
    listing_drop_offsets(plain);
    g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
    g_autoptr(GHashTable) names = respellings(context, spelling);
    g_autoptr(GString) line = g_string_new(NULL);
    GString *text = g_string_new(NULL);
    for (char **next = lines; *next; next++) {
        g_string_assign(line, *next);
        if (g_hash_table_size(names) > 0) {
            respell(line, names);
        }
        if (*line->str != ';') {
            name_addresses(line, symbols);
            name_lazy_literal(line, next + 1, symbols);
        }
        g_string_append(g_string_append(text, line->str), next[1] ? "\n" : "");
    }
    return g_string_free(text, FALSE);
}
