#include "cli/suggest.h"

#include <string.h>

static size_t edit_distance(const char *from, const char *to)
{
    size_t length = strlen(to);
    size_t *row = g_new(size_t, length + 1);
    for (size_t column = 0; column <= length; column++) {
        row[column] = column;
    }
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= length; column++) {
            size_t replaced = diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[column - 1]));
            diagonal = row[column];
            row[column] = MIN(replaced, MIN(row[column], row[column - 1]) + 1);
        }
    }
    size_t distance = row[length];
    g_free(row);
    return distance;
}

const char *suggest_nearest(const char *typed, const GPtrArray *known)
{
    const char *nearest = NULL;
    size_t least = MAX(3, strlen(typed) / 3 + 1);
    for (guint i = 0; i < known->len; i++) {
        const char *candidate = known->pdata[i];
        size_t distance = edit_distance(typed, candidate);
        if (strlen(typed) > 3 && g_str_has_prefix(candidate, typed)) {
            distance = MIN(distance, 1);
        }
        if (distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest;
}
