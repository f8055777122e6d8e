#include "os/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static FILE *stream_of(int descriptor, const char *place, Error *error)
{
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!stream) {
        error_set(error, STATUS_BAD_INPUT, "cannot make a temporary file in %s: %s", place,
                  g_strerror(errno));
    }
    return stream;
}

FILE *scratch_file_on_disk(Error *error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "jitdeck-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor >= 0) {
        unlink(path);
    }
    return stream_of(descriptor, g_get_tmp_dir(), error);
}

FILE *scratch_file_in_memory(Error *error)
{
    return stream_of(memfd_create("jitdeck", MFD_CLOEXEC), "memory", error);
}

bool scratch_file_append(FILE *file, int source, uint64_t offset, uint64_t size, Error *error)
{
    for (off_t next = (off_t)offset, end = (off_t)(offset + size); next < end;) {
        ssize_t copied = sendfile(fileno(file), source, &next, (size_t)(end - next));
        if (copied <= 0) {
            return FAIL(error, "cannot write a temporary file: %s", g_strerror(copied < 0 ? errno : EIO));
        }
    }
    return true;
}
