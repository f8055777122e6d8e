#include "shim/upstream.h"

#include "base/memory.h"
#include "os/clock.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((format(printf, 1, 2))) static char *text_of(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        abort();
    }
    return text;
}

static const char *variable(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

static const char *jit_beside(const char *shim_path)
{
    char *path = text_of("%.*slibclrjit.so", (int)(basename(shim_path) - shim_path), shim_path);
    if (strcmp(path, shim_path) == 0 || access(path, F_OK) != 0) {
        free(path);
        return NULL;
    }
    return path;
}

// Process ids repeat, above all in containers, so the clock is part of the name. The program's arguments,
// which upstream puts there, may be secret.
static const char *output_path(const char *extension)
{
    const char *folder = variable("SuperPMIShimLogPath", variable("HOME", "."));
    char *whole = realpath(folder, NULL); // the application may change its folder
    char *path = text_of("%s/%.100s-%" PRIx64 "-%d.%s", whole ? whole : folder, program_invocation_short_name,
                         clock_nanoseconds(), (int)getpid(), extension);
    free(whole);
    return path;
}

UpstreamSetup upstream_setup(void)
{
    static const char marker;
    Dl_info self = {.dli_fname = ""};
    dladdr(&marker, &self);
    const char *name = basename(self.dli_fname);
    ShimMode mode = strstr(name, "shim-simple")    ? MODE_FORWARD
                    : strstr(name, "shim-counter") ? MODE_COUNT
                                                   : MODE_RECORD;
    const char *named_jit = variable("SuperPMIShimPath", NULL);
    const char *filter = variable("SuperPMIShimFilter", NULL);
    return (UpstreamSetup){
        .mode = mode,
        .runtime_jit = jit_beside(self.dli_fname),
        .named_jit = named_jit ? memory_copy_text(named_jit) : NULL,
        .output = output_path(mode == MODE_COUNT ? "csv" : "mc"),
        .only = filter ? text_of("*%s*:* *%s*", filter, filter) : "",
    };
}
