#include "report/listing_mask.h"

#include <string.h>

#define ANONYMOUS_LABEL "masked"
#define DIFFABLE_ADDRESS "0xD1FFAB1E"

enum {
    // A smaller value often equals one of the code's own constants. Naming that would give the value away.
    MIN_NAMED_VALUE = 1000,
    MAX_FOOTER_NAMES = 20,
};

typedef enum {
    GROUP_KEPT = 1,
    GROUP_STRING,
    GROUP_NUMBER,
} Group;

// For a comment line. "= VALUE" ends a line that gives a static field's value.
#define COMMENT_PATTERN                                                                                      \
    "(^; Assembly listing .*)|(" STRING_PATTERN ")|(\\b0x[[:xdigit:]]+|(?<= = )(?<!frame size = )[^ ]+$)"

// A literal with the hash of what it omits, or a Checked JIT's description of an object.
#define LITERAL_PATTERN "\"[^\"]*\"(?:\\.\\.\\.[[:xdigit:]]{16})?"
#define STRING_PATTERN "<" LITERAL_PATTERN ">|" LITERAL_PATTERN "|(?:(?<=; )|(?<=// ))'.*"

// For an instruction or for data. A number is an operand, a displacement, a scale, a datum, its
// floating-point reading, or the instruction's encoding. Digits within a name follow none of these
// separators.
#define CODE_PATTERN                                                                                         \
    "(^\\s+align\\b.*|;; (?:offset|size)=.*)|(" STRING_PATTERN ")|"                                          \
    "((?<=[\\s#])-?(?:[0-9A-F]{2,}h?|inf|nan)(?=[\\s,]|$)|(?:(?<=[\\s#])-|(?<=[\\s#\\[+*-]))"                \
    "[0-9][[:xdigit:]xXh.]*(?:(?<=e)[+-][0-9]+)?)"

// One masked token.
typedef struct {
    char *token;
    size_t offset;    // in MaskedListing.text, of the '>' that ends its placeholder
    const char *slot; // its line after masking, and its index in that line; a key of Masker.slots
} Placeholder;

typedef struct {
    GString *text;
    GArray *placeholders; // Placeholder
} MaskedListing;

// What stood at one index of all lines of one form.
typedef struct {
    bool is_on_side[2];
    GHashTable *ordinals; // from each distinct token to its number, from 1
} Slot;

typedef struct {
    const Statics *values;
    GHashTable *names; // from a uint64_t * to the name of the run-time value that has it as a part
    GRegex *comment_pattern;
    GRegex *code_pattern;
    GHashTable *slots; // Slot *
} Masker;

static void add_name(GHashTable *names, const StaticValue *value, const uint8_t *part, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, part, size);
    uint64_t magnitude = MIN(number, -number & (UINT64_MAX >> (64 - 8 * size)));
    if (magnitude >= MIN_NAMED_VALUE && !g_hash_table_contains(names, &number)) {
        g_hash_table_insert(names, g_memdup2(&number, sizeof number), value->field);
    }
}

// The code holds a struct as pieces of 8 bytes.
static GHashTable *index_names(const Statics *values)
{
    GHashTable *names = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < values->values->len; i++) {
        const StaticValue *value = values->values->pdata[i];
        size_t size = 0;
        const uint8_t *content = value->content ? g_bytes_get_data(value->content, &size) : NULL;
        for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
            add_name(names, value, content + offset, MIN(size - offset, sizeof(uint64_t)));
        }
    }
    return names;
}

static const char *find_label(const Masker *masker, const char *token)
{
    bool is_hexadecimal = g_str_has_prefix(token, "0x") || g_str_has_suffix(token, "h");
    char *end = NULL;
    uint64_t number = g_ascii_strtoull(token, &end, is_hexadecimal ? 16 : 10);
    const char *name = *end == 0 || *end == 'h' ? g_hash_table_lookup(masker->names, &number) : NULL;
    return name ? name : ANONYMOUS_LABEL;
}

static void free_slot(void *pointer)
{
    Slot *slot = pointer;
    g_hash_table_unref(slot->ordinals);
    g_free(slot);
}

static void add_to_slot(Masker *masker, char *key, size_t side, Placeholder *placeholder)
{
    Slot *slot = NULL;
    if (g_hash_table_lookup_extended(masker->slots, key, (void **)&placeholder->slot, (void **)&slot)) {
        g_free(key);
    } else {
        slot = g_new(Slot, 1);
        *slot = (Slot){.ordinals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        g_hash_table_insert(masker->slots, key, slot);
        placeholder->slot = key;
    }
    slot->is_on_side[side] = true;
    if (!g_hash_table_contains(slot->ordinals, placeholder->token)) {
        guint ordinal = g_hash_table_size(slot->ordinals) + 1;
        g_hash_table_insert(slot->ordinals, g_strdup(placeholder->token), GUINT_TO_POINTER(ordinal));
    }
}

static bool is_masked(const Masker *masker, const GMatchInfo *match, const char *token)
{
    // The count includes the whole match, and ends with the group that matched.
    Group group = (Group)(g_match_info_get_match_count(match) - 1);
    if (group == GROUP_NUMBER) {
        return masker->values->affects_numbers && strcmp(token, DIFFABLE_ADDRESS) != 0;
    }
    return group == GROUP_STRING && masker->values->affects_strings;
}

static void mask_line(Masker *masker, const char *line, size_t side, MaskedListing *listing)
{
    GString *text = listing->text;
    size_t line_start = text->len;
    guint first_index = listing->placeholders->len;
    int copied = 0;
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(line[0] == ';' ? masker->comment_pattern : masker->code_pattern, line, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *token = g_match_info_fetch(match, 0);
        if (!is_masked(masker, match, token)) {
            continue;
        }
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_string_append_len(text, line + copied, start - copied);
        // A datum's floating-point reading is padded to a width that depends on its digits.
        while (text->len > line_start + 2 && strchr(line, '\t') &&
               g_str_has_suffix(text->str + line_start, "  ")) {
            g_string_truncate(text, text->len - 1);
        }
        g_string_append_printf(text, "<%s>", find_label(masker, token));
        Placeholder placeholder = {.token = g_steal_pointer(&token), .offset = text->len - 1};
        g_array_append_val(listing->placeholders, placeholder);
        copied = end;
    }
    g_string_append(text, line + copied);
    for (guint i = first_index; i < listing->placeholders->len; i++) {
        add_to_slot(masker, g_strdup_printf("%u %s", i - first_index, text->str + line_start), side,
                    &g_array_index(listing->placeholders, Placeholder, i));
    }
}

static void clear_placeholder(void *pointer)
{
    g_free(((Placeholder *)pointer)->token);
}

static MaskedListing mask_listing(Masker *masker, const char *text, size_t side)
{
    MaskedListing listing = {.text = g_string_new(NULL),
                             .placeholders = g_array_new(FALSE, FALSE, sizeof(Placeholder))};
    g_array_set_clear_func(listing.placeholders, clear_placeholder);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        mask_line(masker, *line, side, &listing);
        g_string_append(listing.text, line[1] ? "\n" : "");
    }
    return listing;
}

// Whether lines of the two sides could differ only in this slot.
static bool needs_ordinals(const Slot *slot)
{
    return slot->is_on_side[0] && slot->is_on_side[1] && g_hash_table_size(slot->ordinals) > 1;
}

static void append_footer(GString *text, const Statics *values)
{
    g_string_append(text, text->len > 0 && text->str[text->len - 1] != '\n' ? "\n" : "");
    g_string_append(text, "; Masked without --show-values");
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < values->values->len && g_hash_table_size(printed) < MAX_FOOTER_NAMES; i++) {
        const StaticValue *value = values->values->pdata[i];
        if (value->content && g_hash_table_add(printed, value->field)) {
            g_string_append_printf(text, "%s %s", g_hash_table_size(printed) > 1 ? "," : ":", value->field);
        }
    }
    g_string_append_c(text, '\n');
}

// Frees `listing`.
static char *finish_listing(const Masker *masker, MaskedListing *listing)
{
    GString *text = g_string_sized_new(listing->text->len);
    size_t copied = 0;
    for (guint i = 0; i < listing->placeholders->len; i++) {
        const Placeholder *placeholder = &g_array_index(listing->placeholders, Placeholder, i);
        const Slot *slot = g_hash_table_lookup(masker->slots, placeholder->slot);
        if (needs_ordinals(slot)) {
            g_string_append_len(text, listing->text->str + copied, (gssize)(placeholder->offset - copied));
            g_string_append_printf(text, " #%u",
                                   GPOINTER_TO_UINT(g_hash_table_lookup(slot->ordinals, placeholder->token)));
            copied = placeholder->offset;
        }
    }
    g_string_append(text, listing->text->str + copied);
    append_footer(text, masker->values);
    g_string_free(listing->text, TRUE);
    g_array_unref(listing->placeholders);
    return g_string_free(text, FALSE);
}

void listing_mask_values(char **base, char **diff, const Statics *values)
{
    g_autoptr(GHashTable) names = index_names(values);
    g_autoptr(GRegex) comment_pattern = g_regex_new(COMMENT_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) code_pattern = g_regex_new(CODE_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) slots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_slot);
    Masker masker = {.values = values,
                     .names = names,
                     .comment_pattern = comment_pattern,
                     .code_pattern = code_pattern,
                     .slots = slots};
    char **texts[] = {base, diff};
    MaskedListing listings[] = {mask_listing(&masker, *base, 0), mask_listing(&masker, *diff, 1)};
    for (size_t side = 0; side < G_N_ELEMENTS(texts); side++) {
        g_autofree char *original = *texts[side];
        g_autofree char *masked = finish_listing(&masker, &listings[side]);
        *texts[side] = original ? g_steal_pointer(&masked) : NULL;
    }
}
