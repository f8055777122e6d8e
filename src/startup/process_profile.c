#include "startup/process_profile.h"

#include "deck/method_signature.h"
#include "deck/names.h"
#include "iface/signature.h"
#include "iface/visit.h"

#include <string.h>

enum {
    NEEDS_MET = 1,
    NEEDS_UNMET,
    MAX_NODES = UINT16_MAX, // each takes a byte or more of a signature
};

// The load level at which a module's initialiser has run.
static uint8_t active_level(const StartupProfile *profile)
{
    unsigned major = startup_profile_runtime_major(profile);
    return major <= 8 ? 13 : major <= 10 ? 8 : 7;
}

static bool add_module(ProcessProfile *process, Assembly *assembly, uint16_t *index)
{
    guint known = 0;
    if (g_ptr_array_find(process->modules, assembly, &known)) {
        *index = (uint16_t)known;
        return true;
    }
    g_autofree char *name = g_strdup(assembly->name);
    g_autofree char *display_name = assembly_display_name(assembly);
    StartupModule module = {.name = name, .display_name = display_name, .build = assembly->build};
    if (!builder_add_module(process->builder, &module, index, &process->failure)) {
        process->failed = true;
        return false;
    }
    g_ptr_array_add(process->modules, assembly);
    return true;
}

static bool need_module(ProcessProfile *process, const char *name, uint16_t *index);

// A compile also initialises the modules of base classes, which the JIT need not ask about. A deck shows that
// where the initialiser was compiled. Where it was precompiled, wait for it before any module that may do so.
static void need_unseen_initialisers(ProcessProfile *process, const Assembly *user)
{
    g_autofree char *folder = g_path_get_dirname(user->path);
    const char *name = NULL;
    for (uint32_t row = 1; *(name = assembly_reference_name(user, row)); row++) {
        const Assembly *used = recorded_files_find(process->files, name);
        if (used && used->metadata.has_native_code && assembly_has_initialiser(used)) {
            g_autofree char *used_folder = g_path_get_dirname(used->path);
            uint16_t index = 0;
            // One from elsewhere may be a plug-in, at which the runtime's player would give up.
            if (strcmp(folder, used_folder) == 0) {
                need_module(process, name, &index);
            }
        }
    }
}

// Has a player load the module, and wait for its initialiser, before the next method.
static bool need_module(ProcessProfile *process, const char *name, uint16_t *index)
{
    Assembly *assembly = recorded_files_find(process->files, name);
    if (!assembly) {
        const char *rebuilt = g_hash_table_lookup(process->files->rebuilt, name);
        if (rebuilt) {
            process->failed = true;
            return FAIL(&process->failure,
                        "%s has changed since it was recorded; collect again, or name a folder that has the "
                        "recorded build with --app",
                        rebuilt);
        }
        g_hash_table_add(process->missing, g_strdup(name));
        return false;
    }
    guint count = process->modules->len;
    if (!add_module(process, assembly, index)) {
        return false;
    }
    if (*index == count) {
        builder_add_dependency(process->builder,
                               &(StartupEntry){.kind = ENTRY_DEPENDENCY,
                                               .module = *index,
                                               .level = active_level(process->builder->profile)});
        need_unseen_initialisers(process, assembly);
    }
    return true;
}

static bool need_modules_of(ProcessProfile *process, const Context *context, EntryList entries,
                            unsigned depth);

static bool need_modules_of_handle(ProcessProfile *process, const Context *context, uint64_t handle,
                                   unsigned depth)
{
    uint64_t known = word_map_get(&process->needs, handle);
    if (known || depth == SPEC_MAX_DEPTH || context_owns_naming(context, handle)) {
        return known != NEEDS_UNMET;
    }
    *word_map_slot(&process->needs, handle) = NEEDS_MET; // its naming mentions it again
    const char *name = name_assembly(context, handle);
    uint16_t index = 0;
    bool met = (!name[0] || need_module(process, name, &index)) &&
               need_modules_of(process, context, context_naming(context, handle), depth + 1);
    *word_map_slot(&process->needs, handle) = met ? NEEDS_MET : NEEDS_UNMET;
    return met;
}

// Compiling a method loads the modules of whatever the JIT asks about. False where one has no file.
static bool need_modules_of(ProcessProfile *process, const Context *context, EntryList entries,
                            unsigned depth)
{
    for (size_t i = 0; i < entries.count; i++) {
        const Entry *entry = entries.entries[i];
        const uint8_t *kinds = entry_kinds(entry);
        for (size_t k = 0; k < entry->word_count; k++) {
            if (kinds[k] >= WORD_METHOD && word_is_handle(kinds[k], entry->words[k]) &&
                !need_modules_of_handle(process, context, word_handle(kinds[k], entry->words[k]), depth)) {
                return false;
            }
        }
    }
    return true;
}

static Value answer(const Context *context, uint64_t handle, const Call *call)
{
    const Entry *entry = entries_find_call(context_naming(context, handle), call);
    return entry ? entry_value(context->session->interface, entry, "result") : (Value){.form = VALUE_NULL};
}

static const char *answer_text(const Context *context, uint64_t handle, const Call *call)
{
    Value value = answer(context, handle, call);
    return value.bytes.data ? (const char *)value.bytes.data : "";
}

// A compiled method has __Canon for every reference type, so no type argument is an array.
static bool append_type(ProcessProfile *process, const Context *context, uint64_t cls, unsigned depth,
                        GArray *nodes)
{
    const Interface *interface = context->session->interface;
    const char *name = answer_text(context, cls, interface->known.printClassName);
    TypeNode node = {0};
    if (!name[0] || depth == SPEC_MAX_DEPTH || nodes->len == MAX_NODES ||
        !need_module(process, name_assembly(context, cls), &node.module)) {
        return false;
    }
    Assembly *assembly = process->modules->pdata[node.module];
    const SimpleType *simple =
        strcmp(assembly->name, CORE_LIBRARY_NAME) == 0 ? simple_type_by_name(name) : NULL;
    node.number = assembly_find_type(assembly, name);
    node.child_count = assembly_type_arity(assembly, node.number);
    node.element = simple                                          ? simple->element
                   : assembly_type_is_value(assembly, node.number) ? ELEMENT_VALUETYPE
                                                                   : ELEMENT_CLASS;
    g_array_append_val(nodes, node);
    EntryList naming = context_naming(context, cls);
    uint32_t count = 0;
    for (size_t i = 0; i < naming.count; i++) {
        uint64_t argument = naming.entries[i]->call == interface->known.getTypeInstantiationArgument->id
                                ? entry_value(interface, naming.entries[i], "result").word
                                : 0;
        if (argument && !append_type(process, context, argument, depth + 1, nodes)) {
            return false;
        }
        count += argument != 0;
    }
    return node.number != 0 && count == node.child_count;
}

// False where the files do not have the method as the deck names it.
static bool describe_method(ProcessProfile *process, const Context *context, MethodSpec *spec)
{
    const Interface *interface = context->session->interface;
    uint64_t method = context_method(context);
    uint64_t cls = answer(context, method, interface->known.getMethodClass).word;
    if (!append_type(process, context, cls, 0, spec->nodes)) {
        return false;
    }
    Signature signature = get_method_signature(context, method).fields;
    for (; spec->argument_count < signature.type_argument_count; spec->argument_count++) {
        if (!append_type(process, context, signature.type_arguments[spec->argument_count], 0, spec->nodes)) {
            return false;
        }
    }
    const TypeNode *owner = method_spec_node(spec, 0);
    const Assembly *assembly = process->modules->pdata[owner->module];
    return assembly_has_method(assembly, spec->row) &&
           assembly_method_owner(assembly, spec->row) == owner->number &&
           assembly_method_arity(assembly, spec->row) == spec->argument_count &&
           strcmp(assembly_method_name(assembly, spec->row),
                  answer_text(context, method, interface->known.printMethodName)) == 0;
}

// A token alone names a method whose type arguments are all __Canon.
static bool needs_signature(const MethodSpec *spec)
{
    for (guint i = 1; i < spec->nodes->len; i++) {
        if (method_spec_node(spec, i)->element != ELEMENT_CANON) {
            return true;
        }
    }
    return false;
}

bool process_profile_wants(const ContextHead *head)
{
    return head->ending == ENDING_COMPILED && head->tier != TIER_1_INSTRUMENTED && !tier_is_osr(head->tier);
}

// .NET 8 labels the only compile of a method that is never tiered as Tier1.
static bool is_recompile(ProcessProfile *process, const Context *context, uint32_t row)
{
    if (context->head.tier != TIER_1) {
        return false;
    }
    const Assembly *assembly = recorded_files_find(process->files, context->head.assembly);
    return !assembly || !assembly_method_is_never_tiered(assembly, row);
}

void process_profile_add(ProcessProfile *process, const Context *context)
{
    uint64_t method = context_method(context);
    const Call *get_token = context->session->interface->known.getMethodDefFromMethod;
    uint32_t row = method ? (uint32_t)answer(context, method, get_token).word & SPEC_MAX_ROW : 0;
    if (process->failed || !row || context_owns_naming(context, method) ||
        is_recompile(process, context, row)) {
        return;
    }
    // An async variant has the token of its Task-returning method, which is what a player would compile.
    if (get_method_signature(context, method).fields.is_async) {
        return;
    }
    if (!need_modules_of_handle(process, context, method, 0) ||
        !need_modules_of(process, context, context->asked, 0)) {
        process->unnamed_methods++;
        return;
    }
    g_autoptr(MethodSpec) spec = method_spec_new(row);
    if (describe_method(process, context, spec)) {
        StartupEntry entry = {.kind = ENTRY_METHOD,
                              .module = method_spec_node(spec, 0)->module,
                              .flags = METHOD_BY_APPLICATION,
                              .row = spec->row};
        // The runtime writes the IL of the others itself, and its player wants IL from the file.
        if (assembly_method_has_body(process->modules->pdata[entry.module], entry.row)) {
            builder_add_method(process->builder, &entry, needs_signature(spec) ? spec : NULL);
        }
    } else if (process->files->are_listed) {
        process->unnamed_methods++;
    } else {
        process->failed = true;
        error_set(&process->failure, STATUS_BAD_INPUT,
                  "the assemblies have changed since %s was recorded; collect again, or name a folder that "
                  "has the recorded build with --app",
                  context->head.name);
    }
}

void process_profile_finish(ProcessProfile *process)
{
    // jitdeck's player knows its process by this module, of which the JIT may have compiled nothing.
    for (guint i = 0; i < process->files->programs->len && !process->failed; i++) {
        uint16_t index = 0;
        add_module(process, recorded_files_find(process->files, process->files->programs->pdata[i]), &index);
    }
}

ProcessProfile *process_profile_new(const Session *session, char *const *folders)
{
    ProcessProfile *process = g_new0(ProcessProfile, 1);
    process->builder = builder_new(PROFILE_VERSION_102);
    process->files = recorded_files_new(session, folders);
    process->modules = g_ptr_array_new();
    process->missing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    // It tells the version of .NET, on which load levels and limits depend.
    uint16_t index = 0;
    if (!need_module(process, CORE_LIBRARY_NAME, &index) && !process->failed) {
        process->failed = true;
        error_set(&process->failure, STATUS_BAD_INPUT,
                  "the recorded build of " CORE_LIBRARY_NAME " is not installed; name its folder with --app");
    }
    return process;
}

void process_profile_free(ProcessProfile *process)
{
    builder_free(process->builder);
    recorded_files_free(process->files);
    g_ptr_array_unref(process->modules);
    g_hash_table_unref(process->missing);
    word_map_free(&process->needs);
    g_free(process);
}
