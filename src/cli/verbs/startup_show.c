#include "cli/print.h"
#include "cli/startup_options.h"
#include "os/json_text.h"
#include "os/terminal.h"
#include "startup/method_name.h"
#include "startup/profile_file.h"

static const char *const state_names[] = {
    [MODULE_NOT_FOUND] = "not found", [MODULE_CURRENT] = "current", [MODULE_STALE] = "stale"};

static json_t *module_json(const StartupModule *module, const FoundModule *found)
{
    g_autofree char *version = module_version_text(&module->build);
    g_autofree char *mvid = module_mvid_text(&module->build);
    return json_pack("{so ss ss si ss so}", "name", json_text(module->name), "mvid", mvid, "version", version,
                     "load_level", module->load_level, "state", state_names[found->state], "path",
                     json_text(found->assembly ? found->assembly->path : NULL));
}

static json_t *counters_json(const StartupProfile *profile)
{
    json_t *counters = json_array();
    for (size_t i = 0; i < PROFILE_SHORT_COUNTERS; i++) {
        json_array_append_new(counters, json_integer(profile->short_counters[i]));
    }
    for (size_t i = 0; i < PROFILE_LONG_COUNTERS; i++) {
        json_array_append_new(counters, json_integer(profile->long_counters[i]));
    }
    return counters;
}

static void print_as_json(const StartupProfile *profile, const Application *application)
{
    json_t *modules = json_array();
    json_t *methods = json_array();
    json_t *dependencies = json_array();
    for (guint i = 0; i < profile->modules->len; i++) {
        json_array_append_new(modules, module_json(startup_module(profile, i), &application->modules[i]));
    }
    for (guint i = 0; i < profile->entries->len; i++) {
        const StartupEntry *entry = startup_entry(profile, i);
        json_t *module = json_text(startup_module(profile, entry->module)->name);
        if (entry->kind == ENTRY_DEPENDENCY) {
            json_array_append_new(dependencies,
                                  json_pack("{so si sI}", "module", module, "level", entry->level, "after",
                                            (json_int_t)json_array_size(methods)));
            continue;
        }
        g_autofree char *name = method_name(profile, application, entry);
        json_array_append_new(methods, json_pack("{so sI so sb}", "module", module, "token",
                                                 (json_int_t)METHOD_TOKEN_BASE + entry->row, "name",
                                                 json_text(name), "generic", entry->signature != NULL));
    }
    print_json(json_pack("{sI so so so so}", "version", (json_int_t)profile->version, "counters",
                         counters_json(profile), "modules", modules, "dependencies", dependencies, "methods",
                         methods));
}

static void print_modules(const StartupProfile *profile, const Application *application)
{
    printf("\n%-16s %-36s  %-9s  Module\n", "Version", "MVID", "State");
    for (guint i = 0; i < profile->modules->len; i++) {
        const StartupModule *module = startup_module(profile, i);
        g_autofree char *version = module_version_text(&module->build);
        g_autofree char *mvid = module_mvid_text(&module->build);
        printf("%-16s %s  %-9s  ", version, mvid, state_names[application->modules[i].state]);
        terminal_put(stdout, module->name);
        putchar('\n');
    }
}

static void print_entries(const StartupProfile *profile, const Application *application)
{
    printf("\n%6s  %-10s  Module and method\n", "#", "Token");
    size_t number = 0;
    for (guint i = 0; i < profile->entries->len; i++) {
        const StartupEntry *entry = startup_entry(profile, i);
        g_autofree char *name = NULL;
        if (entry->kind == ENTRY_METHOD) {
            printf("%6zu  0x%08x  ", ++number, METHOD_TOKEN_BASE + entry->row);
            name = method_name(profile, application, entry);
        } else {
            printf("%6s  level %-4u  ", "load", entry->level);
        }
        terminal_put(stdout, startup_module(profile, entry->module)->name);
        if (name) {
            fputs("  ", stdout);
            terminal_put(stdout, name);
        }
        putchar('\n');
    }
}

static int run(const Invocation *invocation)
{
    Error error;
    char *const *folders = NULL;
    g_autoptr(StartupProfile) profile =
        startup_app_folders(&folders, &error) ? startup_profile_read(invocation->operands[0], &error) : NULL;
    if (!profile) {
        return print_error(&error);
    }
    g_autoptr(Application) application = application_in_folders(profile, folders);
    if (invocation->json) {
        print_as_json(profile, application);
        return STATUS_CLEAN;
    }
    printf("Version %u: %zu methods in %u modules\n", profile->version, startup_profile_method_count(profile),
           profile->modules->len);
    print_modules(profile, application);
    print_entries(profile, application);
    if (!folders && application_count(application, MODULE_NOT_FOUND) > 0) {
        print_note("add --app DIR to see the names of the application's methods");
    }
    return STATUS_CLEAN;
}

const Verb startup_show_verb = {
    .name = "startup show",
    .group = VERBS_STARTUP,
    .summary = "List a profile's modules and methods",
    .usage = "PROFILE [--app DIR]",
    .description =
        "Lists the modules, then the methods and module loads in their recorded order. A method has a name\n"
        "where the same build of its assembly is found, in --app or in an installed .NET.",
    .example = "jitdeck startup show app.prof --app bin/Release/net11.0",
    .min_operands = 1,
    .max_operands = 1,
    .options = {startup_app_options},
    .run = run,
};
