#include "startup/check.h"

#include "startup/display_name.h"
#include "startup/method_spec.h"
#include "startup/stock.h"

#include <string.h>

#define RECORD_AGAIN "record it again with 'jitdeck startup record'"

static void clear_problem(void *pointer)
{
    CheckProblem *problem = pointer;
    g_free(problem->module);
    g_free(problem->message);
}

static GArray *new_problems(void)
{
    GArray *problems = g_array_new(FALSE, FALSE, sizeof(CheckProblem));
    g_array_set_clear_func(problems, clear_problem);
    return problems;
}

// Takes the message.
static void add(GArray *problems, const char *kind, const char *module, char *message, const char *remedy)
{
    g_array_append_vals(problems, &(CheckProblem){kind, g_strdup(module), message, remedy}, 1);
}

static void add_empty(GArray *problems, const char *message)
{
    add(problems, "empty", NULL, g_strdup(message),
        RECORD_AGAIN ", and let the application exit by itself; " STOCK_SINGLE_FILE_ADVICE);
}

static char *describe_staleness(const StartupModule *module, const Assembly *assembly)
{
    const ModuleBuild *then = &module->build;
    const ModuleBuild *now = &assembly->build;
    bool same_version = memcmp(then->version, now->version, sizeof now->version) == 0;
    if (same_version && memcmp(then->mvid, now->mvid, MVID_SIZE) == 0) {
        return g_strdup_printf("%s had the flags 0x%x, and %s has 0x%x", module->name, then->flags,
                               assembly->path, now->flags);
    }
    g_autofree char *was = same_version ? module_mvid_text(then) : module_version_text(then);
    g_autofree char *is = same_version ? module_mvid_text(now) : module_version_text(now);
    return g_strdup_printf("%s had %s %s, and %s has %s", module->name, same_version ? "MVID" : "version",
                           was, assembly->path, is);
}

static void check_size(GArray *problems, const StartupProfile *profile)
{
    size_t methods = startup_profile_method_count(profile);
    size_t limit = startup_profile_entry_limit(profile);
    if (methods == 0) {
        add_empty(problems, "it lists no methods");
    } else if (methods > limit) {
        add(problems, "cut", NULL,
            g_strdup_printf("it has %zu methods, and its runtime ignores a profile with more than %zu",
                            methods, limit),
            "pass it through 'jitdeck startup merge', which keeps as many as fit");
    } else if (startup_profile_is_cut(profile)) {
        add(problems, "cut", NULL,
            g_strdup_printf("it stops at its runtime's limit of %zu methods and dependencies, so later "
                            "methods get no help",
                            limit),
            "record a shorter scenario, or make the profile with 'jitdeck startup build', which spends no "
            "room on ReadyToRun methods");
    }
}

static bool type_fits(const Application *application, const TypeNode *node)
{
    const Assembly *assembly =
        type_node_has_module(node) ? application_assembly(application, node->module) : NULL;
    return !assembly ||
           (assembly_has_type(assembly, node->number) &&
            assembly_type_arity(assembly, node->number) == node->child_count &&
            assembly_type_is_value(assembly, node->number) == (node->element == ELEMENT_VALUETYPE));
}

static bool owner_fits(const Assembly *assembly, const StartupEntry *entry, const TypeNode *owner)
{
    uint32_t row = assembly_method_owner(assembly, entry->row);
    if (type_node_has_module(owner)) {
        return owner->module == entry->module && owner->number == row;
    }
    const SimpleType *simple = simple_type_by_element(owner->element);
    g_autoptr(GString) name = g_string_new(NULL);
    assembly_append_type_name(assembly, row, name);
    return simple && strcmp(simple->name, name->str) == 0;
}

static bool method_fits(const StartupProfile *profile, const Application *application,
                        const StartupEntry *entry)
{
    const Assembly *assembly = application_assembly(application, entry->module);
    if (!assembly || !assembly_has_method(assembly, entry->row)) {
        return !assembly;
    }
    g_autoptr(MethodSpec) spec = method_spec_of_entry(profile, entry);
    bool fits = !spec || (owner_fits(assembly, entry, method_spec_node(spec, 0)) &&
                          assembly_method_arity(assembly, entry->row) == spec->argument_count);
    for (guint i = 0; spec && fits && i < spec->nodes->len; i++) {
        fits = type_fits(application, method_spec_node(spec, i));
    }
    return fits;
}

// The reader has checked the name and the version, which precede the culture and the key token.
static bool has_culture_and_key_of(const StartupModule *module, const Assembly *assembly)
{
    g_autofree char *expected = assembly_display_name(assembly);
    return strstr(module->display_name, g_strrstr(expected, ", Culture=")) != NULL;
}

bool check_against_assemblies(const StartupProfile *profile, const Application *application, Error *error)
{
    for (guint i = 0; i < profile->modules->len; i++) {
        const StartupModule *module = startup_module(profile, i);
        const Assembly *assembly = application_assembly(application, i);
        if (assembly && display_name_is_supported(module) && !has_culture_and_key_of(module, assembly)) {
            return FAIL(error, "the display name of %s has another culture or key than %s", module->name,
                        assembly->path);
        }
    }
    for (guint i = 0; i < profile->entries->len; i++) {
        const StartupEntry *entry = startup_entry(profile, i);
        if (entry->kind == ENTRY_METHOD && !method_fits(profile, application, entry)) {
            return FAIL(error, "offset %u: %s has no method 0x%08x%s", entry->offset,
                        startup_module(profile, entry->module)->name, METHOD_TOKEN_BASE + entry->row,
                        entry->signature ? " with those types" : "");
        }
    }
    return true;
}

GArray *check_profile(const StartupProfile *profile, const Application *application, bool wants_every_module)
{
    GArray *problems = new_problems();
    check_size(problems, profile);
    Error damage;
    if (!check_against_assemblies(profile, application, &damage)) {
        add(problems, "corrupt", NULL, g_strdup(damage.message), RECORD_AGAIN);
    }
    for (size_t i = 0; i < application->count; i++) {
        const StartupModule *module = startup_module(profile, i);
        const FoundModule *found = &application->modules[i];
        if (found->state == MODULE_STALE) {
            add(problems, "stale", module->name, describe_staleness(module, found->assembly),
                RECORD_AGAIN " after every build and every update of .NET; the runtime's player stops at the "
                             "first stale module");
        } else if (found->state == MODULE_NOT_FOUND && wants_every_module) {
            add(problems, "missing", module->name,
                g_strdup_printf("%s is neither in the application nor in an installed framework",
                                module->name),
                "name its folder with another --app, or " RECORD_AGAIN);
        }
    }
    return problems;
}

GArray *check_list_warnings(const StartupProfile *profile)
{
    GArray *warnings = new_problems();
    if (profile && profile->async_record_count > 0) {
        add(warnings, "async", NULL,
            g_strdup_printf(
                "it has %zu records of async methods, and the runtime's player stops at the first",
                profile->async_record_count),
            "pass it through 'jitdeck startup merge', which drops them");
    }
    for (guint i = 0; profile && i < profile->modules->len; i++) {
        const StartupModule *module = startup_module(profile, i);
        if (!display_name_is_supported(module)) {
            add(warnings, "name", module->name,
                g_strdup_printf("the name of %s is not ASCII, and the runtime's player stops there",
                                module->name),
                "play the profile with 'jitdeck startup run'");
        }
    }
    return warnings;
}

GArray *check_unparsed(size_t file_size, const Error *cause)
{
    GArray *problems = new_problems();
    if (file_size == 0) {
        add_empty(problems, "the file has no bytes");
    } else {
        add(problems, "corrupt", NULL, g_strdup(cause->message),
            RECORD_AGAIN
            ", and deploy it with DOTNET_MultiCoreJitNoProfileGather=1, so that parallel runs do "
            "not write to it; the runtime still overwrites a writable file whose header is damaged");
    }
    return problems;
}
