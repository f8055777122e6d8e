#include "diff/throughput/analyze_trace.h"

#include "os/text_file.h"

#include <string.h>

enum {
    LARGEST_TRACE = 256 << 20,
};

static void function_free(void *pointer)
{
    TracedFunction *function = pointer;
    g_free(function->name);
    g_free(function);
}

typedef struct {
    GPtrArray *functions;
    GHashTable *by_name;
    bool is_diff;
    uint64_t total;
} TraceReader;

// The first colon that has white space on either side, unlike those of "12:30" and "Compiler::lower".
static char *find_separator(char *line)
{
    char *colon = strchr(line, ':');
    while (colon && !g_ascii_isspace(colon[1]) && !(colon > line && g_ascii_isspace(colon[-1]))) {
        colon = strchr(colon + 1, ':');
    }
    return colon;
}

// Whether `text` is some spelling of a number, such as "1,000", "-5" or "1.2E+09", or ends in a whole number
// and a space, as after a log's timestamp.
static bool resembles_count(const char *text)
{
    return g_regex_match_simple("^[^A-Za-z]*[0-9][^A-Za-z]*([EeKkMG][-+0-9]*)?\\s*$|\\s[0-9]+\\s+$", text, 0,
                                0);
}

static bool read_trace_line(char *line, void *state, Error *error)
{
    TraceReader *reader = state;
    char *separator = find_separator(line);
    if (!separator) {
        return true;
    }
    *separator = '\0';
    const char *count_text = g_strchug(line);
    const char *after_digits = count_text + strspn(count_text, "0123456789");
    const char *name = g_strstrip(separator + 1);
    if (after_digits == count_text || after_digits[strspn(after_digits, " \t")]) {
        return !resembles_count(count_text) ||
               FAIL(error, "the count '%.60s' must be digits only", g_strstrip(line));
    }
    uint64_t count = g_ascii_strtoull(count_text, NULL, 10);
    if (count > INT64_MAX - reader->total) {
        return FAIL(error, "the counts add up to more than 63 bits");
    }
    reader->total += count;
    TracedFunction *function = g_hash_table_lookup(reader->by_name, name);
    if (!function) {
        function = g_new0(TracedFunction, 1);
        function->name = g_strdup(name);
        g_ptr_array_add(reader->functions, function);
        g_hash_table_insert(reader->by_name, function->name, function);
    }
    *(reader->is_diff ? &function->diff : &function->base) += (int64_t)count;
    return true;
}

static bool read_trace(const char *path, bool is_diff, GPtrArray *functions, GHashTable *by_name,
                       Error *error)
{
    TraceReader reader = {.functions = functions, .by_name = by_name, .is_diff = is_diff};
    if (!text_file_visit_lines(path, LARGEST_TRACE, read_trace_line, &reader, error)) {
        return false;
    }
    return reader.total > 0 ||
           FAIL(error, "nothing to compare: %s has no line of the form \"COUNT : FUNCTION\"", path);
}

static int by_growth(const void *left_slot, const void *right_slot)
{
    const TracedFunction *left = *(const TracedFunction *const *)left_slot;
    const TracedFunction *right = *(const TracedFunction *const *)right_slot;
    int64_t left_growth = left->diff - left->base;
    int64_t right_growth = right->diff - right->base;
    return left_growth == right_growth  ? strcmp(left->name, right->name)
           : left_growth < right_growth ? 1
                                        : -1;
}

GPtrArray *trace_compare(const char *base_path, const char *diff_path, Error *error)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(function_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    if (!read_trace(base_path, false, functions, by_name, error) ||
        !read_trace(diff_path, true, functions, by_name, error)) {
        return NULL;
    }
    g_ptr_array_sort(functions, by_growth);
    return g_steal_pointer(&functions);
}
