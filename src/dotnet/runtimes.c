#include "dotnet/runtimes.h"

#include "dotnet/version.h"
#include "os/folder.h"
#include "os/text_file.h"

#include <stdlib.h>

#if defined(__x86_64__)
#define ARCHITECTURE "x64"
#elif defined(__aarch64__)
#define ARCHITECTURE "arm64"
#elif defined(__arm__)
#define ARCHITECTURE "arm"
#elif defined(__i386__)
#define ARCHITECTURE "x86"
#elif defined(__loongarch64)
#define ARCHITECTURE "loongarch64"
#elif defined(__riscv)
#define ARCHITECTURE "riscv64"
#else
#error "the .NET JIT does not run on this architecture"
#endif

#ifdef __GLIBC__
#define SYSTEM "linux"
#else
#define SYSTEM "linux-musl"
#endif

const char *runtimes_host_architecture(void)
{
    return ARCHITECTURE;
}

const char *runtimes_host_rid(void)
{
    return SYSTEM "-" ARCHITECTURE;
}

static void add_root(GPtrArray *roots, const char *folder)
{
    char *root = folder ? realpath(folder, NULL) : NULL;
    if (root && !g_ptr_array_find_with_equal_func(roots, root, g_str_equal, NULL)) {
        g_ptr_array_add(roots, g_strdup(root));
    }
    free(root);
}

// Installers name their folder on the first line of such a file.
static void add_registered_root(GPtrArray *roots, const char *file)
{
    Error absent;
    g_autofree char *text = text_file_read(file, 1 << 16, &absent);
    if (text) {
        text[strcspn(text, "\n")] = '\0';
        add_root(roots, text);
    }
}

// The folders that may hold an installation, the user's choice first.
static GPtrArray *installation_roots(void)
{
    GPtrArray *roots = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *in_path = g_find_program_in_path("dotnet");
    g_autofree char *host = in_path ? realpath(in_path, NULL) : NULL;
    g_autofree char *host_folder = host ? g_path_get_dirname(host) : NULL;
    add_root(roots, host_folder);

    g_autofree char *variable = g_ascii_strup("DOTNET_ROOT_" ARCHITECTURE, -1);
    add_root(roots, g_getenv(variable));
    add_root(roots, g_getenv("DOTNET_ROOT"));
    add_registered_root(roots, "/etc/dotnet/install_location_" ARCHITECTURE);
    add_registered_root(roots, "/etc/dotnet/install_location");

    static const char *const standard[] = {"/usr/share/dotnet", "/usr/lib/dotnet", "/usr/lib64/dotnet",
                                           "/usr/local/share/dotnet", "/opt/dotnet"};
    for (size_t i = 0; i < G_N_ELEMENTS(standard); i++) {
        add_root(roots, standard[i]);
    }
    g_autofree char *personal = g_build_filename(g_get_home_dir(), ".dotnet", NULL);
    add_root(roots, personal);
    return roots;
}

char *runtimes_find_host(Error *error)
{
    char *host = g_find_program_in_path("dotnet");
    if (host) {
        return host;
    }
    g_autoptr(GPtrArray) roots = installation_roots();
    for (guint i = 0; i < roots->len; i++) {
        host = g_build_filename(roots->pdata[i], "dotnet", NULL);
        if (g_file_test(host, G_FILE_TEST_IS_EXECUTABLE)) {
            return host;
        }
        g_free(host);
    }
    error_set(error, STATUS_BAD_INPUT, "cannot find dotnet: install .NET, or put it in PATH or DOTNET_ROOT");
    return NULL;
}

static void runtime_free(void *pointer)
{
    Runtime *runtime = pointer;
    g_free(runtime->version);
    g_free(runtime->folder);
    g_free(runtime->host);
    g_free(runtime);
}

static int newest_first(const void *left, const void *right)
{
    return version_compare((*(Runtime *const *)right)->version, (*(Runtime *const *)left)->version);
}

GPtrArray *runtimes_installed(void)
{
    GPtrArray *runtimes = g_ptr_array_new_with_free_func(runtime_free);
    g_autoptr(GPtrArray) roots = installation_roots();
    for (guint i = 0; i < roots->len; i++) {
        g_autofree char *shared = g_build_filename(roots->pdata[i], "shared", "Microsoft.NETCore.App", NULL);
        g_auto(GStrv) versions = folder_names(shared);
        for (char **version = versions; *version; version++) {
            // Uninstallers leave empty folders behind; the host, too, goes by this file.
            g_autofree char *manifest =
                g_build_filename(shared, *version, "Microsoft.NETCore.App.deps.json", NULL);
            if (!g_file_test(manifest, G_FILE_TEST_EXISTS)) {
                continue;
            }
            Runtime *runtime = g_new(Runtime, 1);
            runtime->version = g_strdup(*version);
            runtime->folder = g_path_get_dirname(manifest);
            runtime->host = g_build_filename(roots->pdata[i], "dotnet", NULL);
            g_ptr_array_add(runtimes, runtime);
        }
    }
    g_ptr_array_sort(runtimes, newest_first);
    return runtimes;
}
