#include "cli/compat/jit_dasm.h"

#include "cli/compat/jit_dasm_listings.h"
#include "cli/compat/jit_dasm_record.h"
#include "cli/compat/jit_dasm_settings.h"
#include "cli/jit_options.h"
#include "cli/print.h"
#include "dotnet/assembly_files.h"
#include "dotnet/crossgen_target.h"
#include "dotnet/jits.h"
#include "dotnet/pmi_runtime.h"
#include "dotnet/runtimes.h"
#include "os/cores.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct Dasm {
    const DasmRequest *request;
    unsigned jobs;
    char *const *descriptions;
    Crossgen *crossgen; // NULL for PMI
    char **crossgen_arguments;
    PmiRuntime runtime;
    char *jits[DASM_MAX_SIDES];
    char *folders[DASM_MAX_SIDES];
    size_t side_count;
    char **second_settings; // that only the second side's JIT reads
    GPtrArray *listings;    // their paths in a side's folder, in order
    GHashTable *assemblies; // from each of those to its assembly's path
};

// Upstream's examples name it as on Windows: clrjit_universal_arm64_x64.dll.
static const CrossgenTarget *target_of_altjit(const char *altjit, Error *error)
{
    g_autofree char *stem = g_strndup(altjit, strcspn(altjit, "."));
    g_autofree char *library = g_strconcat(g_str_has_prefix(stem, "lib") ? "" : "lib", stem, ".so", NULL);
    const CrossgenTarget *target = crossgen_target_of_library(library);
    if (!target) {
        error_set(error, STATUS_BAD_INPUT,
                  "--altjit takes the name of one of crossgen2's JITs, such as "
                  "libclrjit_universal_arm64_%s.so, not '%s'",
                  runtimes_host_architecture(), altjit);
    }
    return target;
}

static bool is_cross_architecture(const DasmRequest *request)
{
    return request->architecture &&
           g_ascii_strcasecmp(request->architecture, runtimes_host_architecture()) != 0;
}

static bool start_crossgen(Dasm *dasm, Error *error)
{
    const DasmRequest *request = dasm->request;
    if (request->cctors || request->tier0) {
        return FAIL(error, "%s goes with --pmi", request->cctors ? "--cctors" : "--tier0");
    }
    const CrossgenTarget *target = NULL;
    if (request->altjit && !(target = target_of_altjit(request->altjit, error))) {
        return false;
    }
    if (!target && is_cross_architecture(request) &&
        !(target = crossgen_target_of_architecture(request->architecture))) {
        return FAIL(error, "--arch takes x64, arm64, x86 or arm, not '%s'", request->architecture);
    }
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    dasm->crossgen_arguments = dasm_settings_as_arguments();
    dasm->crossgen = crossgen_new(&(CrossgenRequest){.compiler = request->tool,
                                                     .target = target ? target->rid : NULL,
                                                     .references = request->platforms,
                                                     .inputs = request->paths,
                                                     .arguments = dasm->crossgen_arguments,
                                                     .jobs = dasm->jobs},
                                  notes, error);
    print_notes(notes);
    return dasm->crossgen != NULL;
}

static bool start_pmi(Dasm *dasm, Error *error)
{
    const DasmRequest *request = dasm->request;
    if (request->altjit || is_cross_architecture(request)) {
        return FAIL(error, "PMI compiles for this machine only; %s needs crossgen2",
                    request->altjit ? "--altjit" : "that --arch");
    }
    g_autofree char *framework = crossgen_framework_among(request->platforms, request->paths);
    return pmi_runtime_find(&dasm->runtime, request->tool ? request->tool : framework, error);
}

Dasm *dasm_new(const DasmRequest *request, Error *error)
{
    g_autoptr(Dasm) dasm = g_new0(Dasm, 1);
    dasm->request = request;
    dasm->jobs = request->sequential ? 1 : cores_available();
    dasm->listings = g_ptr_array_new();
    dasm->assemblies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    dasm->descriptions = interface_options_apply(error);
    return dasm->descriptions && (request->pmi ? start_pmi : start_crossgen)(dasm, error)
               ? g_steal_pointer(&dasm)
               : NULL;
}

void dasm_free(Dasm *dasm)
{
    if (!dasm) {
        return;
    }
    crossgen_free(dasm->crossgen);
    g_strfreev(dasm->crossgen_arguments);
    g_strfreev(dasm->second_settings);
    pmi_runtime_clear(&dasm->runtime);
    for (size_t side = 0; side < dasm->side_count; side++) {
        g_free(dasm->jits[side]);
        g_free(dasm->folders[side]);
    }
    g_ptr_array_unref(dasm->listings);
    g_hash_table_unref(dasm->assemblies);
    g_free(dasm);
}

const char *dasm_framework(const Dasm *dasm)
{
    return dasm->crossgen ? crossgen_framework(dasm->crossgen) : dasm->runtime.folder;
}

bool dasm_add_side(Dasm *dasm, const char *jit, const char *folder, Error *error)
{
    g_autofree char *path = dasm->crossgen ? crossgen_resolve_jit(dasm->crossgen, jit, error)
                                           : jits_resolve(jit ? jit : dasm->runtime.folder, NULL, error);
    char guid[GUID_TEXT_SIZE];
    if (!path || !jit_probe(path, guid, error)) {
        return false;
    }
    const DasmRequest *request = dasm->request;
    if ((request->gc_info && !jit_takes_option(path, GC_INFO_OPTION)) ||
        (request->debug_info && !jit_takes_option(path, DEBUG_INFO_OPTION))) {
        return FAIL(error, "%s needs a Checked JIT, and %s is none",
                    request->gc_info ? "--gcinfo" : "--debuginfo", path);
    }
    if (dasm->side_count > 0) {
        dasm->second_settings = dasm_settings_new_in(path, dasm->jits[0]);
    }
    dasm->jits[dasm->side_count] = g_steal_pointer(&path);
    dasm->folders[dasm->side_count++] = g_strdup(folder);
    return true;
}

static bool is_same_file(const char *one, const char *other)
{
    g_autofree char *real = realpath(one, NULL);
    g_autofree char *other_real = realpath(other, NULL);
    return g_strcmp0(real, other_real) == 0;
}

static bool add_assembly(Dasm *dasm, const char *path, const char *root, Error *error)
{
    const char *below = root ? path + strlen(root) : basename(path);
    below += strspn(below, "/");
    const char *extension = strrchr(basename(below), '.');
    g_autofree char *listing =
        g_strdup_printf("%.*s.dasm", (int)(extension ? (size_t)(extension - below) : strlen(below)), below);
    const char *earlier = g_hash_table_lookup(dasm->assemblies, listing);
    if (earlier) {
        return is_same_file(earlier, path) ||
               FAIL(error, "%s and %s would both be listed in %s", earlier, path, listing);
    }
    g_ptr_array_add(dasm->listings, listing);
    g_hash_table_insert(dasm->assemblies, g_steal_pointer(&listing), g_strdup(path));
    return true;
}

bool dasm_add_assemblies(Dasm *dasm, const char *path, const char *root, bool recursive, Error *error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    // Joining a name to a folder drops its extra slashes.
    g_autofree char *folder = g_build_filename(root ? root : path, "/", NULL);
    bool is_added = assembly_files_add(found, path, recursive, error);
    for (guint i = 0; is_added && i < found->len; i++) {
        is_added = add_assembly(dasm, found->pdata[i],
                                g_str_has_prefix(found->pdata[i], folder) ? folder : NULL, error);
    }
    return is_added;
}

bool dasm_has_listing(const Dasm *dasm, const char *name)
{
    return g_hash_table_contains(dasm->assemblies, name);
}

static bool record(const Dasm *dasm, const char *assembly, GPtrArray **decks, bool *is_whole, Error *error)
{
    char *others[] = {g_strcmp0(dasm->jits[0], dasm->jits[1]) != 0 ? dasm->jits[1] : NULL, NULL};
    Orders orders = {.jit = dasm->jits[0],
                     .library = dasm->crossgen ? crossgen_library(dasm->crossgen) : NULL,
                     .only = dasm->request->methods,
                     .also_jits = others,
                     .descriptions = dasm->descriptions,
                     .also_jit_settings = dasm->second_settings};
    return dasm_record(
        &(RecordingOrder){dasm->request, assembly, &orders, dasm->crossgen, dasm->runtime.folder, dasm->jobs},
        decks, is_whole, error);
}

static bool make_room(const char *path, bool is_used, Error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    // An earlier run's listing would pass for this one's.
    bool has_room = is_used ? g_mkdir_with_parents(folder, 0777) == 0 : unlink(path) == 0 || errno == ENOENT;
    return has_room || FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
}

static bool list_assembly(const Dasm *dasm, const char *listing, DasmTotals *totals, Error *error)
{
    const char *assembly = g_hash_table_lookup(dasm->assemblies, listing);
    bool is_whole = false;
    g_autoptr(GPtrArray) decks = NULL;
    bool is_listed = record(dasm, assembly, &decks, &is_whole, error);
    ListingOrder order = {dasm->request,
                          {dasm->jobs, DEFAULT_TIMEOUT_SECONDS},
                          assembly,
                          .settings = {NULL, (Settings)dasm->second_settings},
                          .side_count = dasm->side_count};
    for (size_t side = 0; is_listed && side < dasm->side_count; side++) {
        order.jits[side] = dasm->jits[side];
        if (dasm->folders[side]) {
            order.paths[side] = g_build_filename(dasm->folders[side], listing, NULL);
            is_listed = make_room(order.paths[side], decks != NULL, error);
        }
    }
    is_listed = is_listed && (!decks || dasm_write_listings(&order, decks, totals, &is_whole, error));
    for (size_t side = 0; side < dasm->side_count; side++) {
        g_free(order.paths[side]);
    }
    totals->failed_assemblies += !is_whole;
    return is_listed;
}

bool dasm_run(const Dasm *dasm, DasmTotals *totals, Error *error)
{
    *totals = (DasmTotals){0};
    for (guint i = 0; i < dasm->listings->len; i++) {
        const char *listing = dasm->listings->pdata[i];
        if (dasm->request->verbose || (isatty(STDERR_FILENO) && dasm->listings->len > 1)) {
            print_note("%u of %u: %s", i + 1, dasm->listings->len,
                       (const char *)g_hash_table_lookup(dasm->assemblies, listing));
        }
        if (!list_assembly(dasm, listing, totals, error)) {
            return false;
        }
    }
    return totals->methods > 0 || FAIL_WITH(error, STATUS_FAILED, "no method was compiled%s",
                                            dasm->request->methods ? " that matches --methods" : "");
}
