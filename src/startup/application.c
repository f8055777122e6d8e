#include "startup/application.h"

#include "dotnet/bundle.h"
#include "dotnet/runtimes.h"
#include "dotnet/version.h"
#include "os/folder.h"

#include <stdlib.h>
#include <string.h>

// A published application keeps assemblies for one platform in runtimes/PLATFORM/lib/FRAMEWORK.
static void add_application_folder(GPtrArray *folders, const char *folder)
{
    g_ptr_array_add(folders, g_strdup(folder));
    g_autofree char *runtimes = g_build_filename(folder, "runtimes", NULL);
    g_auto(GStrv) platforms = folder_names(runtimes);
    for (char **platform = platforms; *platform; platform++) {
        g_autofree char *libraries = g_build_filename(runtimes, *platform, "lib", NULL);
        g_auto(GStrv) frameworks = folder_names(libraries);
        for (char **framework = frameworks; *framework; framework++) {
            g_ptr_array_add(folders, g_build_filename(libraries, *framework, NULL));
        }
    }
}

// As the host chooses: the newest patch of the major version, or failing that, the newest of all.
static char *chosen_version_folder(const char *framework, unsigned major)
{
    g_autofree char *wanted = g_strdup_printf("%u", major);
    g_auto(GStrv) versions = folder_names(framework);
    const char *best = NULL;
    for (char **version = versions; *version; version++) {
        g_autofree char *folder = g_build_filename(framework, *version, NULL);
        g_autoptr(GDir) content = g_dir_open(folder, 0, NULL);
        if (!version_is_full(*version) || !content || !g_dir_read_name(content)) {
            continue;
        }
        int preference = best ? version_matches(*version, wanted) - version_matches(best, wanted) : 1;
        if (preference > 0 || (preference == 0 && version_compare(*version, best) > 0)) {
            best = *version;
        }
    }
    return best ? g_build_filename(framework, best, NULL) : NULL;
}

static void add_frameworks(GPtrArray *folders, const char *host, unsigned major)
{
    g_autofree char *root = g_path_get_dirname(host);
    g_autofree char *shared = g_build_filename(root, "shared", NULL);
    g_auto(GStrv) names = folder_names(shared);
    for (char **name = names; *name; name++) {
        g_autofree char *framework = g_build_filename(shared, *name, NULL);
        g_autofree char *folder = chosen_version_folder(framework, major);
        if (folder && !g_ptr_array_find_with_equal_func(folders, folder, g_str_equal, NULL)) {
            g_ptr_array_add(folders, g_steal_pointer(&folder));
        }
    }
}

GPtrArray *application_own_folders(char *const *folders)
{
    GPtrArray *own = g_ptr_array_new_with_free_func(g_free);
    for (; folders && *folders; folders++) {
        add_application_folder(own, *folders);
    }
    return own;
}

GPtrArray *application_open_bundles(char *const *folders)
{
    GPtrArray *bundles = g_ptr_array_new_with_free_func((GDestroyNotify)bundle_free);
    for (; folders && *folders; folders++) {
        bundle_open_all(*folders, bundles);
    }
    return bundles;
}

GPtrArray *application_framework_folders(const char *host, unsigned major)
{
    GPtrArray *frameworks = g_ptr_array_new_with_free_func(g_free);
    if (host) {
        add_frameworks(frameworks, host, major);
        return frameworks;
    }
    g_autoptr(GPtrArray) runtimes = runtimes_installed();
    for (guint i = 0; i < runtimes->len; i++) {
        add_frameworks(frameworks, ((Runtime *)runtimes->pdata[i])->host, major);
    }
    return frameworks;
}

// Takes `candidate`, which may be NULL. Keeps the first assembly of the module's name, unless a later one is
// the very build.
static void consider_assembly(Assembly *candidate, bool is_shared, const StartupModule *module,
                              FoundModule *found)
{
    bool is_current = candidate && module_builds_equal(&candidate->build, &module->build);
    if (is_current || (candidate && found->state == MODULE_NOT_FOUND)) {
        assembly_free(found->assembly);
        *found = (FoundModule){.state = is_current ? MODULE_CURRENT : MODULE_STALE,
                               .assembly = candidate,
                               .is_shared = is_shared};
    } else {
        assembly_free(candidate);
    }
}

static void search(const GPtrArray *folders, bool is_shared, const StartupModule *module, FoundModule *found)
{
    for (guint i = 0; i < folders->len && found->state != MODULE_CURRENT; i++) {
        consider_assembly(assembly_open_in(folders->pdata[i], module->name), is_shared, module, found);
    }
}

static Application *find_modules(const StartupProfile *profile, char *const *folders,
                                 const GPtrArray *bundles, const char *host)
{
    g_autoptr(GPtrArray) own = application_own_folders(folders);
    Application *application = g_new(Application, 1);
    *application = (Application){g_new0(FoundModule, profile->modules->len), profile->modules->len};
    bool is_self_contained = false;
    for (size_t i = 0; i < application->count; i++) {
        const StartupModule *module = startup_module(profile, i);
        FoundModule *found = &application->modules[i];
        for (guint k = 0; k < bundles->len && found->state != MODULE_CURRENT; k++) {
            consider_assembly(bundle_open_assembly(bundles->pdata[k], module->name), false, module, found);
        }
        search(own, false, module, found);
        is_self_contained |= found->assembly && strcmp(module->name, CORE_LIBRARY_NAME) == 0;
    }
    g_autoptr(GPtrArray) frameworks =
        application_framework_folders(host, startup_profile_runtime_major(profile));
    for (size_t i = 0; i < application->count; i++) {
        if (!is_self_contained || application->modules[i].state == MODULE_NOT_FOUND) {
            search(frameworks, true, startup_module(profile, i), &application->modules[i]);
        }
    }
    return application;
}

Application *application_in_folders(const StartupProfile *profile, char *const *folders)
{
    g_autoptr(GPtrArray) bundles = application_open_bundles(folders);
    return find_modules(profile, folders, bundles, NULL);
}

// The assembly in `dotnet [exec] [--OPTION VALUE]... APP.dll`.
static const char *assembly_argument(char *const *arguments)
{
    arguments += *arguments && strcmp(*arguments, "exec") == 0;
    while (arguments[0] && g_str_has_prefix(arguments[0], "--") && arguments[1]) {
        arguments += 2;
    }
    const char *word = *arguments;
    return word && (g_str_has_suffix(word, ".dll") || g_str_has_suffix(word, ".exe")) ? word : NULL;
}

Application *application_of_command(const StartupProfile *profile, char *const *command)
{
    g_autofree char *found = g_find_program_in_path(command[0]);
    g_autofree char *program = found ? realpath(found, NULL) : NULL;
    if (!program) {
        return NULL;
    }
    bool is_host = g_str_has_suffix(program, "/dotnet");
    g_autofree char *named =
        is_host ? g_strdup(assembly_argument(command + 1)) : g_strconcat(program, ".dll", NULL);
    g_autofree char *assembly = named ? realpath(named, NULL) : NULL;
    g_autoptr(GPtrArray) bundles = application_open_bundles(NULL);
    if (!assembly) {
        g_autoptr(Bundle) bundle = is_host ? NULL : bundle_open(program);
        if (!bundle || bundle_is_compressed(bundle)) {
            return NULL;
        }
        g_ptr_array_add(bundles, g_steal_pointer(&bundle));
    }
    g_autofree char *folder = g_path_get_dirname(assembly ? assembly : program);
    return find_modules(profile, (char *[]){folder, NULL}, bundles, is_host ? program : NULL);
}

void application_free(Application *application)
{
    if (application) {
        for (size_t i = 0; i < application->count; i++) {
            assembly_free(application->modules[i].assembly);
        }
        g_free(application->modules);
        g_free(application);
    }
}

size_t application_count(const Application *application, ModuleState state)
{
    size_t count = 0;
    for (size_t i = 0; i < application->count; i++) {
        count += application->modules[i].state == state;
    }
    return count;
}

const Assembly *application_assembly(const Application *application, size_t module)
{
    return application->modules[module].state == MODULE_CURRENT ? application->modules[module].assembly
                                                                : NULL;
}
