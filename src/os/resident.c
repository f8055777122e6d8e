#include "os/resident.h"

#include <glib.h>
#include <unistd.h>

uint64_t resident_bytes(pid_t process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", (int)process);
    g_autofree char *sizes = NULL;
    const char *resident = g_file_get_contents(path, &sizes, NULL, NULL) ? strchr(sizes, ' ') : NULL;
    return resident ? g_ascii_strtoull(resident, NULL, 10) * (uint64_t)getpagesize() : 0;
}
