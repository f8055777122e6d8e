// The JIT settings of the environment, which upstream's tools pass on. Free each list with g_strfreev.
#pragma once

// The runtime reads the environment, but crossgen2 takes them on its command line.
char **dasm_settings_as_arguments(void);

// A recording has only the settings that its first JIT read, and a change often comes with a new one.
char **dasm_settings_new_in(const char *second_jit, const char *first_jit);
