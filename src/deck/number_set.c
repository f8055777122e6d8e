#include "deck/number_set.h"

#include "os/output.h"
#include "os/text_file.h"

#include <inttypes.h>
#include <string.h>

// Room for ten million contexts, even in UTF-16.
enum {
    MAX_MCL_BYTES = 256 << 20
};

typedef struct {
    uint32_t first;
    uint32_t last;
} NumberRange;

struct NumberSet {
    GArray *ranges; // sorted, with a gap between neighbours
};

NumberSet *number_set_new(void)
{
    NumberSet *set = g_new(NumberSet, 1);
    set->ranges = g_array_new(FALSE, FALSE, sizeof(NumberRange));
    return set;
}

void number_set_free(NumberSet *set)
{
    if (set) {
        g_array_unref(set->ranges);
        g_free(set);
    }
}

static NumberRange *range_at(const NumberSet *set, guint index)
{
    return &g_array_index(set->ranges, NumberRange, index);
}

// Makes `range` cover `next` as well, where `next` starts inside it or right after it.
static bool absorb(NumberRange *range, NumberRange next)
{
    if (next.first < range->first || next.first - 1 > range->last) {
        return false;
    }
    range->last = MAX(range->last, next.last);
    return true;
}

// False where the set then needs put_in_order.
static bool append(NumberSet *set, NumberRange range)
{
    NumberRange *last = set->ranges->len > 0 ? range_at(set, set->ranges->len - 1) : NULL;
    bool in_order = !last || last->first <= range.first;
    if (!last || !absorb(last, range)) {
        g_array_append_val(set->ranges, range);
    }
    return in_order;
}

static int compare_starts(const void *left, const void *right)
{
    uint32_t left_start = ((const NumberRange *)left)->first;
    uint32_t right_start = ((const NumberRange *)right)->first;
    return (left_start > right_start) - (left_start < right_start);
}

static void put_in_order(NumberSet *set)
{
    g_array_sort(set->ranges, compare_starts);
    guint kept = 0;
    for (guint i = 0; i < set->ranges->len; i++) {
        if (kept == 0 || !absorb(range_at(set, kept - 1), *range_at(set, i))) {
            *range_at(set, kept++) = *range_at(set, i);
        }
    }
    g_array_set_size(set->ranges, kept);
}

void number_set_add(NumberSet *set, uint32_t number)
{
    if (!append(set, (NumberRange){number, number})) {
        put_in_order(set);
    }
}

static bool parse_number(char *text, uint32_t *number, Error *error)
{
    g_strstrip(text);
    if (!*text) {
        return FAIL(error, "a context number is missing");
    }
    if (text[strspn(text, "0123456789")]) {
        return FAIL(error, "'%.40s' is not a context number", text);
    }
    guint64 value = g_ascii_strtoull(text, NULL, 10);
    if (value == 0) {
        return FAIL(error, "contexts are numbered from 1");
    }
    if (value > UINT32_MAX) {
        return FAIL(error, "%.40s is too large for a context number", text);
    }
    *number = (uint32_t)value;
    return true;
}

// Cuts up `list`. Nothing between two commas, or after the last, is no mistake.
static bool append_list(NumberSet *set, char *list, Error *error)
{
    for (char *item; (item = strsep(&list, ","));) {
        if (!*g_strchug(item)) {
            continue;
        }
        NumberRange range;
        if (!parse_number(strsep(&item, "-"), &range.first, error)) {
            return false;
        }
        range.last = range.first;
        if (item && !parse_number(item, &range.last, error)) {
            return false;
        }
        if (range.last < range.first) {
            return FAIL(error, "the range %" PRIu32 "-%" PRIu32 " runs backwards", range.first, range.last);
        }
        append(set, range);
    }
    return true;
}

static bool append_typed(NumberSet *set, const char *argument, Error *error)
{
    g_autofree char *list = g_strdup(argument);
    if (!append_list(set, list, error)) {
        error_prefix(error, "contexts '%.80s'", argument);
        return false;
    }
    return set->ranges->len > 0 || FAIL(error, "contexts '%s': a context number is missing", argument);
}

static bool append_line(char *line, void *set, Error *error)
{
    line[strcspn(line, "#")] = '\0';
    return append_list(set, line, error);
}

static bool append_file(NumberSet *set, const char *path, Error *error)
{
    return text_file_visit_lines(path, MAX_MCL_BYTES, append_line, set, error);
}

NumberSet *number_set_parse(const char *argument, Error *error)
{
    NumberSet *set = number_set_new();
    bool is_typed = argument[strspn(argument, "0123456789,- ")] == '\0';
    // "1-x" is a slip of the finger, not a missing file.
    bool is_mistyped =
        g_ascii_isdigit(*argument) && !strpbrk(argument, "./") && !g_file_test(argument, G_FILE_TEST_EXISTS);
    if (!(is_typed || is_mistyped ? append_typed : append_file)(set, argument, error)) {
        number_set_free(set);
        return NULL;
    }
    put_in_order(set);
    return set;
}

uint32_t number_set_next(const NumberSet *set, uint32_t after)
{
    guint low = 0;
    guint high = set->ranges->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (range_at(set, middle)->last > after) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low < set->ranges->len ? MAX(range_at(set, low)->first, after + 1) : 0;
}

bool number_set_contains(const NumberSet *set, uint32_t number)
{
    return number > 0 && number_set_next(set, number - 1) == number;
}

uint32_t number_set_count(const NumberSet *set)
{
    uint32_t count = 0;
    for (guint i = 0; i < set->ranges->len; i++) {
        count += range_at(set, i)->last - range_at(set, i)->first + 1;
    }
    return count;
}

bool number_set_write_mcl(const NumberSet *set, const char *path, Error *error)
{
    Output *output = output_open(path, 0666, error);
    if (!output) {
        return false;
    }
    for (uint32_t number = 0; (number = number_set_next(set, number));) {
        fprintf(output_stream(output), "%" PRIu32 "\n", number);
    }
    return output_commit(output, error);
}
