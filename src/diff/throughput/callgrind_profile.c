#include "diff/throughput/callgrind_profile.h"

#include <stdbool.h>
#include <stdlib.h>

GHashTable *function_counts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

uint64_t *function_counts_slot(GHashTable *functions, const char *name)
{
    uint64_t *count = g_hash_table_lookup(functions, name);
    if (!count) {
        count = g_new0(uint64_t, 1);
        g_hash_table_insert(functions, g_strdup(name), count);
    }
    return count;
}

// A name is "(ID) NAME" the first time, and "(ID)" from then on.
static const char *expand_name(GHashTable *names, const char *text)
{
    char *end;
    void *id = GSIZE_TO_POINTER(strtoul(text + (*text == '('), &end, 10));
    if (g_str_has_prefix(end, ") ")) {
        g_hash_table_insert(names, id, g_strndup(end + 2, strcspn(end + 2, "\n")));
    }
    const char *name = g_hash_table_lookup(names, id);
    return name ? name : "";
}

// A position, which may be relative, then the count.
static bool is_cost_line(const char *line)
{
    return g_ascii_isdigit(*line) || *line == '+' || *line == '-' || *line == '*';
}

size_t callgrind_profile_read(FILE *profile, const char *library, uint64_t *totals, size_t count,
                              GHashTable *functions)
{
    g_autoptr(GHashTable) object_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) function_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree char *line = NULL;
    size_t capacity = 0;
    size_t dump = 0;
    bool is_in_library = false;
    bool follows_call = false; // then the cost is the callee's
    uint64_t *function = NULL;
    while (getline(&line, &capacity, profile) > 0) {
        if (is_cost_line(line)) {
            if (function && !follows_call) {
                uint64_t cost = strtoull(line + strcspn(line, " "), NULL, 10);
                *function += cost;
                totals[dump - 1] += cost;
            }
        } else if (g_str_has_prefix(line, "ob=")) {
            is_in_library = strcmp(expand_name(object_names, line + strlen("ob=")), library) == 0;
        } else if (g_str_has_prefix(line, "fn=")) {
            const char *name = expand_name(function_names, line + strlen("fn="));
            function =
                is_in_library && dump >= 1 && dump <= count
                    ? function_counts_slot(functions, g_str_has_prefix(name, "0x") ? UNNAMED_FUNCTION : name)
                    : NULL;
        } else if (g_str_has_prefix(line, "cob=")) {
            expand_name(object_names, line + strlen("cob="));
        } else if (g_str_has_prefix(line, "cfn=")) {
            expand_name(function_names, line + strlen("cfn="));
        } else if (g_str_has_prefix(line, "totals:")) {
            dump++;
            function = NULL;
        }
        follows_call = g_str_has_prefix(line, "calls=");
    }
    return dump;
}
