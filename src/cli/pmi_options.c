#include "cli/pmi_options.h"

#include "cli/jit_options.h"
#include "cli/print.h"
#include "os/json_text.h"

enum {
    MAX_REASONS_SHOWN = 5 // for one assembly, besides its crashes and hangs
};

static gboolean is_wanted;
static gboolean runs_static_constructors;
static gboolean is_tier0;
static char *runtime;

const GOptionEntry pmi_options[] = {
    {"pmi", 0, 0, G_OPTION_ARG_NONE, &is_wanted, "Have a runtime compile every method of the assemblies",
     NULL},
    {"cctors", 0, 0, G_OPTION_ARG_NONE, &runs_static_constructors,
     "With --pmi, run their static constructors first", NULL},
    {"tier0", 0, 0, G_OPTION_ARG_NONE, &is_tier0, "With --pmi, compile at tier 0", NULL},
    {"runtime", 0, 0, G_OPTION_ARG_FILENAME, &runtime,
     "With --pmi, a dotnet host, a Core_Root or an installed version", "RUNTIME"},
    {NULL},
};

bool pmi_is_wanted(void)
{
    return is_wanted;
}

bool pmi_options_check(Error *error)
{
    const char *given = runs_static_constructors ? "--cctors"
                        : is_tier0               ? "--tier0"
                        : runtime                ? "--runtime"
                                                 : NULL;
    return is_wanted || !given || FAIL(error, "%s is an option of --pmi", given);
}

static void show_progress(size_t done, size_t count)
{
    fprintf(stderr, count > 0 ? "\033[K%zu of %zu methods\r" : "\033[K", done, count);
}

Pmi *pmi_from_options(char *const *paths, char *const *references, Error *error)
{
    Crew crew;
    if (!crew_from_options(&crew, error)) {
        return NULL;
    }
    return pmi_new(&(PmiRequest){paths, references, runtime, runs_static_constructors, is_tier0, crew.jobs,
                                 crew.timeout, crew.progress ? show_progress : NULL, crew.megabytes},
                   error);
}

typedef struct {
    const PmiSkip *first;
    guint count;
} Group;

static int largest_first(const void *left, const void *right)
{
    return (int)(*(Group *const *)right)->count - (int)(*(Group *const *)left)->count;
}

// Each crash and hang, then the commonest reasons. Returns whether there was a crash or a hang.
static bool print_skips(const PmiAssembly *assembly)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_reason = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_failed = false;
    for (guint i = 0; i < assembly->skips->len; i++) {
        const PmiSkip *skip = &g_array_index(assembly->skips, PmiSkip, i);
        if (skip->mishap != PMI_REFUSED) {
            print_note("%s: skipped %s: %s", assembly->name, skip->name, skip->reason);
            has_failed = true;
            continue;
        }
        Group *group = g_hash_table_lookup(by_reason, skip->reason);
        if (!group) {
            group = g_memdup2(&(Group){skip}, sizeof *group);
            g_hash_table_insert(by_reason, skip->reason, group);
            g_ptr_array_add(groups, group);
        }
        group->count++;
    }
    g_ptr_array_sort(groups, largest_first);
    for (guint i = 0; i < MIN(groups->len, MAX_REASONS_SHOWN); i++) {
        const Group *group = groups->pdata[i];
        g_autofree char *others = group->count > 1 ? g_strdup_printf(" and %u more", group->count - 1) : NULL;
        print_note("%s: skipped %s%s: %s", assembly->name, group->first->name, others ? others : "",
                   group->first->reason);
    }
    if (groups->len > MAX_REASONS_SHOWN) {
        print_note("%s: skipped others for %u more reasons; --json lists them all", assembly->name,
                   groups->len - MAX_REASONS_SHOWN);
    }
    return has_failed;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

Status pmi_print_notes(const Pmi *pmi)
{
    const GPtrArray *assemblies = pmi_assemblies(pmi);
    size_t count = 0;
    size_t compiled = 0;
    size_t skipped = 0;
    size_t crashed = 0;
    bool has_failed = false;
    for (guint i = 0; i < assemblies->len; i++) {
        const PmiAssembly *assembly = assemblies->pdata[i];
        has_failed |= print_skips(assembly) || assembly->failure;
        if (assembly->failure) {
            print_note("skipped %s: %s", assembly->path, assembly->failure);
        }
        count += assembly->compiled > 0;
        compiled += assembly->compiled;
        crashed += assembly->crashed_compiles;
        skipped += assembly->skips->len;
    }
    print_note("compiled %zu method%s of %zu assembl%s on %s, and skipped %zu", compiled, plural(compiled),
               count, count == 1 ? "y" : "ies", pmi_runtime_folder(pmi), skipped);
    if (crashed > 0) {
        print_note("the deck also holds %zu compile%s that crashed or hung the JIT", crashed,
                   plural(crashed));
    }
    return has_failed ? STATUS_FAILED : STATUS_CLEAN;
}

static json_t *assembly_json(const PmiAssembly *assembly)
{
    static const char *const mishaps[] = {"refused", "crashed", "timed_out"};
    json_t *skips = json_array();
    for (guint i = 0; i < assembly->skips->len; i++) {
        const PmiSkip *skip = &g_array_index(assembly->skips, PmiSkip, i);
        json_array_append_new(skips, json_pack("{s:o, s:o, s:s, s:o}", "name", json_text(skip->name), "token",
                                               json_sprintf("0x%08x", skip->token), "outcome",
                                               mishaps[skip->mishap], "reason", json_text(skip->reason)));
    }
    return json_pack("{s:o, s:o, s:I, s:I, s:o, s:o}", "path", json_text(assembly->path), "name",
                     json_text(assembly->name), "definitions", (json_int_t)assembly->definitions, "compiled",
                     (json_int_t)assembly->compiled, "failure", json_text(assembly->failure), "skipped",
                     skips);
}

void pmi_add_json(const Pmi *pmi, json_t *summary)
{
    const GPtrArray *assemblies = pmi_assemblies(pmi);
    json_t *list = json_array();
    json_int_t compiled = 0;
    json_int_t skipped = 0;
    for (guint i = 0; i < assemblies->len; i++) {
        const PmiAssembly *assembly = assemblies->pdata[i];
        compiled += assembly->compiled;
        skipped += assembly->skips->len;
        json_array_append_new(list, assembly_json(assembly));
    }
    json_object_update_new(summary,
                           json_pack("{s:o, s:I, s:I, s:o}", "runtime", json_text(pmi_runtime_folder(pmi)),
                                     "compiled", compiled, "skipped", skipped, "assemblies", list));
}
