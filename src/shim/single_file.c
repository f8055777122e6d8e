#include "shim/single_file.h"

#include "iface/codec.h"
#include "jit/jit.h"
#include "os/library.h"
#include "shim/recording.h"
#include "shim/shim.h"

#include <stdio.h>

// What the application exports for debuggers.
typedef struct {
    char signature[18];
    int32_t format; // from 2 on, there is a version
    uint8_t build_ids[3][24];
    int32_t major;
    int32_t minor;
    int32_t build; // the patch number, then two digits of the year
} RuntimeInfo;

bool single_file_is_running(void)
{
    return library_symbol(NULL, SINGLE_FILE_SYMBOL) && !library_is_loaded("libcoreclr.so");
}

static const char *spare_jit(const char *version)
{
    const char *key = NULL;
    const char *value = NULL;
    while (recording_next_order(&key, &value)) {
        const char *path =
            strcmp(key, ORDER_SPARE) == 0 ? settings_find((const char *[]){value, NULL}, version) : NULL;
        if (path) {
            return path;
        }
    }
    return NULL;
}

// The runtime would end the application over a JIT with another interface, so a copy is tried first.
static bool fits(const char *path, Error *error)
{
    Jit jit;
    if (!jit_bind(&jit, library_open_copy(path, error), path, error) ||
        !jit_start(&jit, host_with_settings(NULL, NULL), path, error)) {
        return false;
    }
    Guid guid;
    jit.compiler->methods->get_version(jit.compiler, &guid);
    return library_program_holds(&guid, sizeof guid) || FAIL(error, "%s has another interface", path);
}

const char *single_file_choose_jit(Error *error)
{
    const RuntimeInfo *info = library_symbol(NULL, SINGLE_FILE_SYMBOL);
    if (info->format < 2) {
        error_set(error, STATUS_NO_JIT, "it is single-file self-contained, and older than .NET 8");
        return NULL;
    }
    char version[48];
    snprintf(version, sizeof version, "%d.%d.%d", info->major, info->minor, info->build / 100);
    const char *path = recording_order(ORDER_JIT);
    path = path ? path : spare_jit(version);
    if (getenv(ALTERNATIVE_JIT_METHODS) || getenv("COMPlus_AltJit")) {
        error_set(error, STATUS_NO_JIT, "it has an AltJit already");
    } else if (!path) {
        error_set(error, STATUS_NO_JIT,
                  "this machine has no JIT library of that version; --jit %s fetches one", version);
    } else if (fits(path, error)) {
        return path;
    }
    error_prefix(error, "it is single-file self-contained, with the JIT of .NET %s linked in", version);
    return NULL;
}

static uint64_t respond(Responder *responder, size_t slot, Frame frame)
{
    const Disguise *disguise = (Disguise *)responder;
    uint64_t result = jit_info_call(disguise->runtime, slot, frame);
    if (slot == disguise->interface->known.getJitFlags->slot) {
        *(uint64_t *)frame_pointer(frame[1]) &=
            ~((uint64_t)1 << disguise->interface->constant.flag_alternative_jit);
    }
    return result;
}

Disguise single_file_disguise(JitInfo *runtime, const Interface *interface)
{
    return (Disguise){responder_for(respond), runtime, interface};
}
