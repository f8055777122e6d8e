#include "dotnet/crossgen_target.h"

#include "dotnet/runtimes.h"

// 1 + CORINFO_OS.
enum {
    WINDOWS = 1,
    UNIX,
    APPLE,
};

static const CrossgenTarget targets[] = {
    {"linux-x64", "linux", "x64", "unix", MACHINE_X64, UNIX},
    {"linux-arm64", "linux", "arm64", "universal", MACHINE_ARM64, UNIX},
    {"linux-arm", "linux", "arm", "universal", MACHINE_ARM, UNIX},
    {"linux-musl-x64", "linux", "x64", "unix", MACHINE_X64, UNIX},
    {"linux-musl-arm64", "linux", "arm64", "universal", MACHINE_ARM64, UNIX},
    {"linux-musl-arm", "linux", "arm", "universal", MACHINE_ARM, UNIX},
    {"win-x64", "windows", "x64", "win", MACHINE_X64, WINDOWS},
    {"win-x86", "windows", "x86", "win", MACHINE_X86, WINDOWS},
    {"win-arm64", "windows", "arm64", "universal", MACHINE_ARM64, WINDOWS},
    {"osx-x64", "osx", "x64", "unix", MACHINE_X64, APPLE},
    {"osx-arm64", "osx", "arm64", "universal", MACHINE_ARM64, APPLE},
};

const CrossgenTarget *crossgen_target_find(const char *rid, Error *error)
{
    rid = rid ? rid : runtimes_host_rid();
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        if (g_ascii_strcasecmp(targets[i].rid, rid) == 0) {
            return &targets[i];
        }
        g_string_append_printf(known, "%s%s", i > 0 ? ", " : "", targets[i].rid);
    }
    error_set(error, STATUS_BAD_INPUT, "crossgen2 has no target '%s'; it has %s", rid, known->str);
    return NULL;
}

const CrossgenTarget *crossgen_target_of_architecture(const char *architecture)
{
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        if (g_ascii_strcasecmp(targets[i].architecture, architecture) == 0) {
            return &targets[i];
        }
    }
    return NULL;
}

const CrossgenTarget *crossgen_target_of_library(const char *library)
{
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        if (g_str_equal(crossgen_target_library(&targets[i]), library)) {
            return &targets[i];
        }
    }
    return NULL;
}

const CrossgenTarget *crossgen_target_of_session(const Session *session)
{
    for (size_t i = 0; session->ahead_of_time && i < G_N_ELEMENTS(targets); i++) {
        if (targets[i].machine == session->machine && targets[i].target_os == session->target_os) {
            return &targets[i];
        }
    }
    return NULL;
}

const char *crossgen_target_library(const CrossgenTarget *target)
{
    g_autofree char *name = g_strdup_printf("libclrjit_%s_%s_%s.so", target->jit_family, target->architecture,
                                            runtimes_host_architecture());
    return g_intern_string(name);
}
