#include "startup/display_name.h"

#include <string.h>

#define ESCAPE "\\\\[\\\\,='\"tnr]"

// Group 1 is the simple name without its quotes, and group 2 is the version.
static const GRegex *get_pattern(void)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern)) {
        g_once_init_leave(
            &pattern, g_regex_new("^(?|\"((?:[^\"\\\\]|" ESCAPE ")++)\"|'((?:[^'\\\\]|" ESCAPE ")++)'"
                                  "|((?:[^\"',=\\\\]|" ESCAPE ")++))"
                                  ", Version=([0-9.]+), Culture=[\\w-]+, PublicKeyToken=(?:null|[0-9a-f]{16})"
                                  "(?:, processorArchitecture=(?:MSIL|x86|IA64|AMD64|ARM))?"
                                  "(?:, Retargetable=Yes)?(?:, ContentType=WindowsRuntime)?\\z",
                                  G_REGEX_RAW, 0, NULL));
    }
    return pattern;
}

bool display_name_is_valid(const StartupModule *module)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(get_pattern(), module->display_name, 0, &match)) {
        return false;
    }
    g_autofree char *escaped_name = g_match_info_fetch(match, 1);
    g_autofree char *name = g_strcompress(escaped_name);
    g_autofree char *version = g_match_info_fetch(match, 2);
    g_autofree char *expected_version = module_version_text(&module->build);
    return strcmp(name, module->name) == 0 && strcmp(version, expected_version) == 0;
}
