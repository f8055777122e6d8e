#include "os/process_title.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/prctl.h>

void process_title_set(const char *title)
{
    prctl(PR_SET_NAME, title);
    g_autofree char *command_line = NULL;
    gsize size = 0;
    if (g_file_get_contents("/proc/self/cmdline", &command_line, &size, NULL)) {
        memset(program_invocation_name, 0, size);
        g_strlcpy(program_invocation_name, title, size);
    }
}
