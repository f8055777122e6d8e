#include "cli/compat/jit_diff_checkout.h"

#include "dotnet/runtimes.h"

static char *folder_if_any(char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_clear_pointer(&path, g_free);
    }
    return path;
}

char *checkout_around_us(void)
{
    for (char *folder = g_get_current_dir();;) {
        g_autofree char *sources = folder_if_any(g_build_filename(folder, "src", "coreclr", "jit", NULL));
        if (sources) {
            return folder;
        }
        g_autofree char *child = folder;
        if (g_str_equal(child, "/")) {
            return NULL;
        }
        folder = g_path_get_dirname(child);
    }
}

// `kind` is "bin" or "tests". The system's name had a capital up to .NET 7.
static char *find_built(const char *root, const char *kind, CheckoutFlavour flavour, const char *build,
                        const char *below)
{
    static const char *const systems[] = {"linux", "Linux"};
    char *found = NULL;
    bool is_wanted = !flavour.build || g_ascii_strcasecmp(flavour.build, build) == 0;
    for (size_t i = 0; is_wanted && !found && i < G_N_ELEMENTS(systems); i++) {
        g_autofree char *name = g_strjoin(
            ".", systems[i], flavour.architecture ? flavour.architecture : runtimes_host_architecture(),
            build, NULL);
        found = folder_if_any(g_build_filename(root, "artifacts", kind, "coreclr", name, below, NULL));
    }
    return found;
}

// A build for another architecture keeps the JITs that run here in a subfolder.
static char *find_jit_folder(const char *root, CheckoutFlavour flavour, const char *build)
{
    char *cross = find_built(root, "bin", flavour, build, runtimes_host_architecture());
    return cross ? cross : find_built(root, "bin", flavour, build, NULL);
}

bool checkout_find_jits(const char *const roots[2], CheckoutFlavour flavour, char *folders[2], Error *error)
{
    const char *const builds[] = {"Checked", "Debug", flavour.build ? "Release" : NULL, NULL};
    for (const char *const *build = builds; *build; build++) {
        g_autofree char *first = roots[0] ? find_jit_folder(roots[0], flavour, *build) : NULL;
        g_autofree char *second = roots[1] ? find_jit_folder(roots[1], flavour, *build) : NULL;
        if (!first == !roots[0] && !second == !roots[1]) {
            folders[0] = g_steal_pointer(&first);
            folders[1] = g_steal_pointer(&second);
            return true;
        }
    }
    return FAIL(error,
                "there is no %s build under artifacts/bin/coreclr in %s%s%s%s; give --build, or name the "
                "JIT's folder",
                flavour.build ? flavour.build : "Checked or Debug", roots[0] && roots[1] ? "both " : "",
                roots[0] ? roots[0] : "", roots[0] && roots[1] ? " and " : "", roots[1] ? roots[1] : "");
}

static char *find_in_tests(const char *root, CheckoutFlavour flavour, const char *below)
{
    static const char *const builds[] = {"Release", "Checked", "Debug"};
    char *found = NULL;
    for (size_t i = 0; !found && i < G_N_ELEMENTS(builds); i++) {
        found = find_built(root, "tests", flavour, builds[i], below);
    }
    return found;
}

char *checkout_find_tests(const char *root, CheckoutFlavour flavour, Error *error)
{
    char *found = find_in_tests(root, flavour, NULL);
    if (!found) {
        error_set(error, STATUS_BAD_INPUT,
                  "%s has no tests built under artifacts/tests/coreclr; give --test_root", root);
    }
    return found;
}

char *checkout_find_core_root(const char *root, CheckoutFlavour flavour, Error *error)
{
    char *found = find_in_tests(root, flavour, "Tests/Core_Root");
    if (!found) {
        error_set(error, STATUS_BAD_INPUT,
                  "%s has no Core_Root under artifacts/tests/coreclr; give --core_root", root);
    }
    return found;
}

char *checkout_find_crossgen(const char *folder)
{
    return folder ? folder_if_any(g_build_filename(folder, "crossgen2", NULL)) : NULL;
}
