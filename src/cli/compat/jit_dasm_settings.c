#include "cli/compat/jit_dasm_settings.h"

#include "replay/side.h"

#include <unistd.h>

// The NAME=VALUE of a DOTNET_ variable that may change code, or NULL.
static const char *setting_in(const char *variable)
{
    bool is_setting = g_str_has_prefix(variable, "DOTNET_") || g_str_has_prefix(variable, "COMPlus_");
    const char *setting = is_setting ? strchr(variable, '_') + 1 : NULL;
    return setting && !setting_only_prints(setting) ? setting : NULL;
}

char **dasm_settings_as_arguments(void)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    for (char **variable = environ; *variable; variable++) {
        const char *setting = setting_in(*variable);
        if (setting && g_ascii_strncasecmp(setting, "Jit", strlen("Jit")) == 0) {
            g_strv_builder_add_many(arguments, "--codegenopt", setting, NULL);
        }
    }
    return g_strv_builder_end(arguments);
}

char **dasm_settings_new_in(const char *second_jit, const char *first_jit)
{
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    for (char **variable = environ; *variable; variable++) {
        const char *setting = setting_in(*variable);
        if (setting && jit_takes_option(second_jit, setting) && !jit_takes_option(first_jit, setting)) {
            g_strv_builder_add(settings, setting);
        }
    }
    return g_strv_builder_end(settings);
}
