#include "cli/print.h"
#include "cli/startup_options.h"
#include "os/json_text.h"
#include "os/terminal.h"
#include "startup/check.h"
#include "startup/profile_file.h"

#include <string.h>

// The names of the modules that nothing was compared with.
static GPtrArray *unchecked_modules(const StartupProfile *profile, const Application *application)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; application && i < application->count; i++) {
        if (application->modules[i].state == MODULE_NOT_FOUND) {
            g_ptr_array_add(names, startup_module(profile, i)->name);
        }
    }
    return names;
}

static json_t *format_problems(const GArray *problems)
{
    json_t *list = json_array();
    for (guint i = 0; i < problems->len; i++) {
        const CheckProblem *problem = &g_array_index(problems, CheckProblem, i);
        json_array_append_new(list, json_pack("{ss so so ss}", "kind", problem->kind, "module",
                                              json_text(problem->module), "message",
                                              json_text(problem->message), "remedy", problem->remedy));
    }
    return list;
}

static void print_as_json(const GArray *problems, const GArray *warnings, const GPtrArray *unchecked)
{
    json_t *names = json_array();
    for (guint i = 0; i < unchecked->len; i++) {
        json_array_append_new(names, json_text(unchecked->pdata[i]));
    }
    print_json(json_pack("{sb so so so}", "ok", problems->len == 0, "problems", format_problems(problems),
                         "warnings", format_problems(warnings), "unchecked", names));
}

static void print_problems(const GArray *problems)
{
    for (guint i = 0; i < problems->len; i++) {
        const CheckProblem *problem = &g_array_index(problems, CheckProblem, i);
        printf("%s: ", problem->kind);
        terminal_put(stdout, problem->message);
        putchar('\n');
        if (i + 1 == problems->len || strcmp(problem[1].remedy, problem->remedy) != 0) {
            printf("  Remedy: %s.\n", problem->remedy);
        }
    }
}

static int run(const Invocation *invocation)
{
    Error error;
    char *const *folders = NULL;
    g_autoptr(GBytes) bytes = startup_app_folders(&folders, &error)
                                  ? startup_profile_read_bytes(invocation->operands[0], &error)
                                  : NULL;
    if (!bytes) {
        return print_error(&error);
    }
    size_t size = g_bytes_get_size(bytes);
    g_autoptr(StartupProfile) profile = startup_profile_parse(g_bytes_get_data(bytes, NULL), size, &error);
    g_autoptr(Application) application = profile ? application_in_folders(profile, folders) : NULL;
    g_autoptr(GArray) problems =
        profile ? check_profile(profile, application, folders != NULL) : check_unparsed(size, &error);
    g_autoptr(GPtrArray) unchecked = unchecked_modules(profile, application);
    g_autoptr(GArray) warnings = check_list_warnings(profile);
    if (invocation->json) {
        print_as_json(problems, warnings, unchecked);
        return problems->len > 0 ? STATUS_FAILED : STATUS_CLEAN;
    }
    print_problems(problems);
    if (profile && problems->len == 0) {
        printf("No problems: %zu methods; %zu of %u modules found, and current.\n",
               startup_profile_method_count(profile), application_count(application, MODULE_CURRENT),
               profile->modules->len);
    }
    for (guint i = 0; i < warnings->len; i++) {
        const CheckProblem *warning = &g_array_index(warnings, CheckProblem, i);
        print_note("warning: %s; %s", warning->message, warning->remedy);
    }
    if (!folders && unchecked->len > 0) {
        print_note("%s%s not checked; name the application's folder with --app DIR",
                   (char *)unchecked->pdata[0], unchecked->len > 1 ? " and other modules were" : " was");
    }
    return problems->len > 0 ? STATUS_FAILED : STATUS_CLEAN;
}

const Verb startup_check_verb = {
    .name = "startup check",
    .group = VERBS_STARTUP,
    .summary = "Tell why a profile would do nothing, or too little",
    .usage = "PROFILE [--app DIR]",
    .description =
        "Reports a profile that is corrupt, empty or cut at the runtime's limit, and each module that is\n"
        "stale or missing, with the remedy. Modules are compared with the assemblies in --app and in the\n"
        "installed .NET. The exit status is 1 where there is a problem.",
    .example = "jitdeck startup check app.prof --app bin/Release/net11.0",
    .min_operands = 1,
    .max_operands = 1,
    .options = {startup_app_options},
    .run = run,
};
