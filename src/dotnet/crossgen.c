#include "dotnet/crossgen.h"

#include "dotnet/crossgen_log.h"
#include "dotnet/crossgen_target.h"
#include "dotnet/jits.h"
#include "dotnet/packages.h"
#include "dotnet/runtimes.h"
#include "dotnet/version.h"
#include "os/folder.h"

#include <stdlib.h>
#include <string.h>

struct Crossgen {
    CrossgenRequest request;
    const CrossgenTarget *target;
    char *version;       // of the framework and the compiler, where they are not given by path
    char *framework;     // a folder
    char *web_framework; // ASP.NET Core's folder, or NULL
    char *compiler;
    char *host; // the dotnet that runs crossgen2.dll, or NULL
};

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static char *folder_with_core_library(char *const *paths)
{
    for (; paths && *paths; paths++) {
        g_autofree char *folder =
            g_file_test(*paths, G_FILE_TEST_IS_DIR) ? g_strdup(*paths) : g_path_get_dirname(*paths);
        if (g_file_test(*paths, G_FILE_TEST_EXISTS) && holds(folder, CORE_LIBRARY)) {
            return realpath(folder, NULL);
        }
    }
    return NULL;
}

char *crossgen_framework_among(char *const *references, char *const *inputs)
{
    char *folder = folder_with_core_library(references);
    return folder ? folder : folder_with_core_library(inputs);
}

// A shared framework, a runtime pack and a self-contained application each name their runtime in a manifest.
static bool read_manifests(const char *folder, char **rid, char **version)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("Microsoft\\.NETCore\\.App\\.Runtime\\.([-a-z0-9]+)/([^\"]+)\"", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) manifests = folder_paths_ending(folder, ".deps.json");
    for (char **manifest = manifests; *manifest; manifest++) {
        g_autofree char *text = NULL;
        g_autoptr(GMatchInfo) match = NULL;
        if (g_file_get_contents(*manifest, &text, NULL, NULL) && g_regex_match(pattern, text, 0, &match)) {
            *rid = g_match_info_fetch(match, 1);
            *version = g_match_info_fetch(match, 2);
            return true;
        }
    }
    return false;
}

static void adopt_given_framework(Crossgen *crossgen, GPtrArray *notes)
{
    const CrossgenRequest *request = &crossgen->request;
    crossgen->framework = crossgen_framework_among(request->references, request->inputs);
    g_autofree char *rid = NULL;
    if (crossgen->framework && read_manifests(crossgen->framework, &rid, &crossgen->version) &&
        !g_str_equal(rid, crossgen->target->rid)) {
        g_ptr_array_add(notes, g_strdup_printf("the framework in %s was built for %s, so code that uses its "
                                               "platform-specific parts is not what %s runs",
                                               crossgen->framework, rid, crossgen->target->rid));
    }
}

static bool is_version(const char *text)
{
    return text && (version_is_full(text) || version_is_partial(text));
}

// `wanted` is partial, or NULL for any.
static char *newest_version(const char *wanted, Error *error)
{
    g_autoptr(GPtrArray) runtimes = runtimes_installed();
    for (guint i = 0; i < runtimes->len; i++) {
        const Runtime *runtime = runtimes->pdata[i];
        if (!wanted || version_matches(runtime->version, wanted)) {
            return g_strdup(runtime->version);
        }
    }
    g_autofree char *package = packages_crossgen_name();
    g_auto(GStrv) fetched = packages_versions(package);
    for (char **version = fetched; *version; version++) {
        if (!wanted || version_matches(*version, wanted)) {
            return g_strdup(*version);
        }
    }
    error_set(error, STATUS_BAD_INPUT,
              "this machine has no .NET%s%s: give crossgen2's full version to fetch it", wanted ? " " : "",
              wanted ? wanted : "");
    return NULL;
}

static bool choose_version(Crossgen *crossgen, Error *error)
{
    const char *compiler = crossgen->request.compiler;
    if (is_version(compiler)) {
        g_free(crossgen->version);
        crossgen->version = version_is_full(compiler) ? g_strdup(compiler) : newest_version(compiler, error);
    } else if (!crossgen->version && !(compiler && crossgen->framework)) {
        crossgen->version = newest_version(NULL, error);
    } else {
        return true;
    }
    return crossgen->version != NULL;
}

static void use_installed_frameworks(Crossgen *crossgen)
{
    g_autoptr(GPtrArray) runtimes = runtimes_installed();
    for (guint i = 0; i < runtimes->len; i++) {
        const Runtime *runtime = runtimes->pdata[i];
        if (g_strcmp0(runtime->version, crossgen->version) != 0) {
            continue;
        }
        if (!crossgen->framework && g_str_equal(crossgen->target->rid, runtimes_host_rid())) {
            crossgen->framework = g_strdup(runtime->folder);
        }
        g_autofree char *web =
            g_build_filename(runtime->folder, "..", "..", "Microsoft.AspNetCore.App", runtime->version, NULL);
        crossgen->web_framework = crossgen->web_framework ? crossgen->web_framework : realpath(web, NULL);
    }
}

static bool fetch_framework(Crossgen *crossgen, Error *error)
{
    const char *rid = crossgen->target->rid;
    g_autofree char *name = g_strconcat("Microsoft.NETCore.App.Runtime.", rid, NULL);
    g_autofree char *package = packages_fetch(name, crossgen->version, error);
    if (!package) {
        error_prefix(error, "no reference holds %s", CORE_LIBRARY);
        return false;
    }
    g_autofree char *moniker = g_strdup_printf("net%ld.0", strtol(crossgen->version, NULL, 10));
    crossgen->framework = g_build_filename(package, "runtimes", rid, "lib", moniker, NULL);
    return holds(crossgen->framework, CORE_LIBRARY) ||
           FAIL(error, "%s holds no %s", crossgen->framework, CORE_LIBRARY);
}

static char *compiler_at(const char *path, Error *error)
{
    static const char *const names[] = {"", "crossgen2", "crossgen2.dll"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *file = g_build_filename(path, names[i], NULL);
        if (g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
            return realpath(file, NULL);
        }
    }
    error_set(error, STATUS_BAD_INPUT, "cannot find crossgen2: '%s' is no .NET version, and no %s", path,
              g_file_test(path, G_FILE_TEST_IS_DIR) ? "folder that holds it" : "file or folder");
    return NULL;
}

static bool find_compiler(Crossgen *crossgen, Error *error)
{
    const char *given = crossgen->request.compiler;
    if (given && !is_version(given)) {
        crossgen->compiler = compiler_at(given, error);
    } else {
        g_autofree char *name = packages_crossgen_name();
        g_autofree char *package = packages_fetch(name, crossgen->version, error);
        g_autofree char *tools = package ? g_build_filename(package, "tools", NULL) : NULL;
        crossgen->compiler = tools ? compiler_at(tools, error) : NULL;
    }
    if (crossgen->compiler && g_str_has_suffix(crossgen->compiler, ".dll")) {
        crossgen->host = runtimes_find_host(error);
        return crossgen->host != NULL;
    }
    return crossgen->compiler != NULL;
}

Crossgen *crossgen_new(const CrossgenRequest *request, GPtrArray *notes, Error *error)
{
    g_autoptr(Crossgen) crossgen = g_new0(Crossgen, 1);
    crossgen->request = *request;
    crossgen->target = crossgen_target_find(request->target, error);
    if (!crossgen->target) {
        return NULL;
    }
    for (char *const *reference = request->references; reference && *reference; reference++) {
        if (!g_file_test(*reference, G_FILE_TEST_EXISTS)) {
            error_set(error, STATUS_BAD_INPUT, "cannot find the reference %s", *reference);
            return NULL;
        }
    }
    adopt_given_framework(crossgen, notes);
    if (!choose_version(crossgen, error) || !find_compiler(crossgen, error)) {
        return NULL;
    }
    use_installed_frameworks(crossgen);
    return crossgen->framework || fetch_framework(crossgen, error) ? g_steal_pointer(&crossgen) : NULL;
}

void crossgen_free(Crossgen *crossgen)
{
    if (crossgen) {
        g_free(crossgen->version);
        g_free(crossgen->framework);
        g_free(crossgen->web_framework);
        g_free(crossgen->compiler);
        g_free(crossgen->host);
        g_free(crossgen);
    }
}

const char *crossgen_framework(const Crossgen *crossgen)
{
    return crossgen->framework;
}

const char *crossgen_library(const Crossgen *crossgen)
{
    return crossgen_target_library(crossgen->target);
}

char *crossgen_resolve_jit(const Crossgen *crossgen, const char *name, Error *error)
{
    g_autofree char *own_folder = g_path_get_dirname(crossgen->compiler);
    return jits_resolve(name ? name : own_folder, crossgen_library(crossgen), error);
}

// Where two references have one name, crossgen2 takes the first. A full path cannot be read as an option.
static void add_reference(GStrvBuilder *words, const char *path)
{
    g_autofree char *working_folder = g_get_current_dir();
    g_autofree char *full = g_build_filename(g_path_is_absolute(path) ? "" : working_folder, path,
                                             g_file_test(path, G_FILE_TEST_IS_DIR) ? "*.dll" : NULL, NULL);
    g_strv_builder_add_many(words, "-r", full, NULL);
}

static char **command_for(const Crossgen *crossgen, const char *assembly, const char *image)
{
    const CrossgenRequest *request = &crossgen->request;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (crossgen->host) {
        g_strv_builder_add(words, crossgen->host);
    }
    g_autofree char *input = g_build_filename(g_path_is_absolute(assembly) ? "" : ".", assembly, NULL);
    g_autofree char *jobs = g_strdup_printf("%u", request->jobs);
    g_strv_builder_add_many(words, crossgen->compiler, input, "-o", image, "-O", "--verbose", "--parallelism",
                            jobs, "--targetos", crossgen->target->system, "--targetarch",
                            crossgen->target->architecture, NULL);
    for (char *const *reference = request->references; reference && *reference; reference++) {
        add_reference(words, *reference);
    }
    g_autofree char *own_folder = g_path_get_dirname(assembly);
    add_reference(words, own_folder);
    add_reference(words, crossgen->framework);
    if (crossgen->web_framework) {
        add_reference(words, crossgen->web_framework);
    }
    for (char *const *argument = request->arguments; argument && *argument; argument++) {
        g_strv_builder_add(words, *argument);
    }
    return g_strv_builder_end(words);
}

bool crossgen_run(const Crossgen *crossgen, const char *assembly, char *const *environment, CommandEnd *end,
                  GPtrArray *notes, Error *error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *scratch = g_dir_make_tmp("jitdeck-crossgen-XXXXXX", &cause);
    if (!scratch) {
        return FAIL(error, "%s", cause->message);
    }
    g_autofree char *image = g_build_filename(scratch, "image.dll", NULL);
    g_autofree char *log = g_build_filename(scratch, "log", NULL);
    g_auto(GStrv) words = command_for(crossgen, assembly, image);
    bool has_run = command_run_with_options(
        words, &(CommandOptions){.environment = environment, .log_path = log}, end, error);
    if (has_run) {
        crossgen_log_explain(log, assembly, *end, notes);
    }
    folder_remove(scratch);
    return has_run;
}
