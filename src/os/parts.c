#include "os/parts.h"

#include <glib.h>

char *parts_executable(void)
{
    return g_file_read_link("/proc/self/exe", NULL);
}

char *parts_find(const char *name, Error *error)
{
    g_autofree char *executable = parts_executable();
    g_autofree char *relative = g_build_filename("..", "..", "lib", "jitdeck", name, NULL);
    g_autofree char *path = g_canonicalize_filename(relative, executable);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        error_set(error, STATUS_BAD_INPUT, "%s is missing: build or install jitdeck again", path);
        return NULL;
    }
    return g_steal_pointer(&path);
}
