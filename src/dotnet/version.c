#include "dotnet/version.h"

#include <glib.h>
#include <string.h>

bool version_is_full(const char *text)
{
    return g_regex_match_simple("^[0-9]+\\.[0-9]+\\.[0-9]+(-[0-9A-Za-z.-]+)?\\z", text, G_REGEX_RAW, 0);
}

bool version_is_partial(const char *text)
{
    return g_regex_match_simple("^[0-9]+(\\.[0-9]+)?\\z", text, G_REGEX_RAW, 0);
}

bool version_matches(const char *version, const char *wanted)
{
    if (version_is_partial(wanted)) {
        return g_str_has_prefix(version, wanted) && version[strlen(wanted)] == '.';
    }
    return g_ascii_strcasecmp(version, wanted) == 0;
}

int version_compare(const char *left, const char *right)
{
    size_t left_length = strcspn(left, "-");
    size_t right_length = strcspn(right, "-");
    bool same_release = left_length == right_length && strncmp(left, right, left_length) == 0;
    if (same_release && left[left_length] != right[right_length]) {
        return left[left_length] == '-' ? -1 : 1;
    }
    return strverscmp(left, right);
}
