#include "cli/compat/superpmi_flags.h"

#include "cli/suggest.h"

#include <stdio.h>
#include <string.h>

static bool refuse(const Flag *flags, const char *name, Error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; flags->name; flags++) {
        g_ptr_array_add(names, (void *)flags->name);
    }
    const char *nearest = suggest_nearest(name, names);
    return nearest ? FAIL(error, "unknown flag -%s; did you mean -%s?", name, nearest)
                   : FAIL(error, "unknown flag -%s; see '%s -?'", name, g_get_prgname());
}

bool flags_read(const Flag *flags, char ***words, size_t *index, char **value, Error *error)
{
    const char *name = *(*words)++ + 1;
    name = strcmp(name, "?") == 0 || strcmp(name, "-help") == 0 ? "help" : name;
    const Flag *flag = flags;
    while (flag->name && (!*name || g_ascii_strncasecmp(flag->name, name, strlen(name)) != 0)) {
        flag++;
    }
    if (!flag->name) {
        return refuse(flags, name, error);
    }
    if (flag->takes_value && !**words) {
        return FAIL(error, "-%s needs %s", flag->name, flag->arguments);
    }
    *index = (size_t)(flag - flags);
    *value = flag->takes_value ? *(*words)++ : NULL;
    return true;
}

void flags_print_help(const char *introduction, const Flag *flags)
{
    printf("%s\nFlags ignore case and may be shortened.\n\n", introduction);
    for (; flags->name; flags++) {
        g_autofree char *usage = g_strjoin(" ", flags->name, flags->arguments, NULL);
        printf("  -%-29s %s\n", usage, flags->help);
    }
}

bool flags_to_count(const char *flag, const char *text, unsigned most, unsigned *count, Error *error)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, 1, most, &number, NULL)) {
        return FAIL(error, "-%s takes a number from 1 to %u, not '%s'", flag, most, text);
    }
    *count = (unsigned)number;
    return true;
}
