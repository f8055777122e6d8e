#include "startup/from_deck.h"

#include "deck/reader.h"
#include "startup/merge.h"
#include "startup/process_profile.h"

#include <string.h>

// What remains of the processes read so far. Each is merged and freed after its last context.
typedef struct {
    const DeckSource *source;
    ProfileMerger *merger;
    guint process_count;
    guint chosen_count; // of those that ran source->program
    // Sets of assembly names. A program is a module with an entry point; a process may load others as
    // libraries.
    GHashTable *programs;        // of any process
    GHashTable *common_programs; // of every process
    GHashTable *missing;         // assemblies with no file
    size_t unnamed_methods;
    size_t dropped_methods;
    // The first failure of a chosen process. An ambiguous choice of program is reported in preference.
    bool has_failed;
    Error failure;
} Build;

static GHashTable *create_name_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_name(void *name, void *value, void *set)
{
    (void)value;
    g_hash_table_add(set, g_strdup(name));
}

static gboolean is_absent_from(void *name, void *value, void *set)
{
    (void)value;
    return !g_hash_table_contains(set, name);
}

// Sorted, with commas between. Free it with g_free.
static char *list_names(GHashTable *names)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
    GString *text = g_string_new(NULL);
    for (const GList *name = sorted; name; name = name->next) {
        g_string_append_printf(text, "%s%s", name == sorted ? "" : ", ", (const char *)name->data);
    }
    return g_string_free(text, FALSE);
}

static GHashTable *find_programs(const ProcessProfile *process)
{
    GHashTable *names = create_name_set();
    for (guint i = 0; i < process->modules->len; i++) {
        const Assembly *assembly = process->modules->pdata[i];
        if (assembly->metadata.has_entry_point) {
            g_hash_table_add(names, g_strdup(assembly->name));
        }
    }
    return names;
}

static bool merge_process(Build *build, const ProcessProfile *process, bool has_program, Error *error)
{
    if (process->failed) {
        *error = process->failure;
        return false;
    }
    if (g_hash_table_size(process->missing) > 0 && !build->source->folders && !has_program) {
        g_autofree char *missing = list_names(process->missing);
        return FAIL(error, "cannot find %s; name the application's folder with --app", missing);
    }
    build->dropped_methods = MAX(build->dropped_methods, process->builder->dropped_methods);
    build->unnamed_methods += process->unnamed_methods;
    g_hash_table_foreach(process->missing, add_name, build->missing);
    g_autofree char *label = g_strdup_printf("process %u", build->chosen_count);
    return merger_add(build->merger, label, process->builder->profile, error);
}

static void finish_process(Build *build, ProcessProfile *process)
{
    process_profile_finish(process);
    g_autoptr(GHashTable) programs = find_programs(process);
    g_hash_table_foreach(programs, add_name, build->programs);
    if (build->process_count++ == 0) {
        g_hash_table_foreach(programs, add_name, build->common_programs);
    }
    g_hash_table_foreach_remove(build->common_programs, is_absent_from, programs);
    if (build->source->program && !g_hash_table_contains(programs, build->source->program)) {
        return;
    }
    build->chosen_count++;
    if (!build->has_failed) {
        build->has_failed = !merge_process(build, process, g_hash_table_size(programs) > 0, &build->failure);
    }
}

static const Session *get_session(const DeckSource *source, ContextRef context)
{
    const Deck *deck = source->decks->pdata[context.deck];
    return &deck->sessions.items[deck_segment_of(deck, context.number)->session];
}

// Maps each Session * to the index of its last context in source->contexts.
static GHashTable *find_last_contexts(const DeckSource *source)
{
    GHashTable *last_indexes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < source->contexts->len; i++) {
        const Session *session = get_session(source, g_array_index(source->contexts, ContextRef, i));
        g_hash_table_insert(last_indexes, (void *)session, GUINT_TO_POINTER(i));
    }
    return last_indexes;
}

// `open_processes` maps a Session * to its ProcessProfile, which the first usable context creates.
static bool add_context(const DeckSource *source, DeckReader *reader, ContextRef reference,
                        GHashTable *open_processes, Error *error)
{
    const Deck *deck = source->decks->pdata[reference.deck];
    const Session *session = get_session(source, reference);
    const ContextHead *head = deck_read_head(reader, deck, reference.number, error);
    if (head && (session->ahead_of_time || !process_profile_wants(head))) {
        return true;
    }
    const Context *context = head ? deck_read_context(reader, deck, reference.number, false, error) : NULL;
    if (!context) {
        return false;
    }
    ProcessProfile *process = g_hash_table_lookup(open_processes, session);
    if (!process) {
        Arena arena = {0};
        Session with_assemblies = *session;
        with_assemblies.assemblies = deck_read_assemblies(deck, session, &arena);
        process = process_profile_new(&with_assemblies, source->folders);
        arena_free(&arena);
        g_hash_table_insert(open_processes, (void *)session, process);
    }
    process_profile_add(process, context);
    return true;
}

static bool read_processes(Build *build, Error *error)
{
    const DeckSource *source = build->source;
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autoptr(GHashTable) last_indexes = find_last_contexts(source);
    g_autoptr(GHashTable) open_processes =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)process_profile_free);
    for (guint i = 0; i < source->contexts->len; i++) {
        ContextRef reference = g_array_index(source->contexts, ContextRef, i);
        if (!add_context(source, reader, reference, open_processes, error)) {
            return false;
        }
        const Session *session = get_session(source, reference);
        ProcessProfile *process = g_hash_table_lookup(open_processes, session);
        if (process && GPOINTER_TO_UINT(g_hash_table_lookup(last_indexes, session)) == i) {
            finish_process(build, process);
            g_hash_table_remove(open_processes, session);
        }
    }
    if (build->process_count == 0) {
        return FAIL(error, "no context is a first compile in a running application; a profile cannot hold "
                           "crossgen2's compiles, nor recompiles");
    }
    return true;
}

// The runtime's player would give up at the first module of another program.
static bool check_program_choice(const Build *build, Error *error)
{
    const char *program = build->source->program;
    g_autofree char *names = list_names(build->programs);
    if (build->chosen_count == 0) {
        return FAIL(error, "no recorded process ran %s; the programs whose files are found: %s", program,
                    names[0] ? names : "none");
    }
    if (!program && names[0] && g_hash_table_size(build->common_programs) == 0) {
        return FAIL(error, "a profile is for one program; choose with --program from: %s", names);
    }
    return true;
}

StartupBuilder *build_from_decks(const DeckSource *source, Omissions *omissions, Error *error)
{
    g_autoptr(ProfileMerger) merger = merger_new();
    g_autoptr(GHashTable) programs = create_name_set();
    g_autoptr(GHashTable) common_programs = create_name_set();
    g_autoptr(GHashTable) missing = create_name_set();
    Build build = {.source = source,
                   .merger = merger,
                   .programs = programs,
                   .common_programs = common_programs,
                   .missing = missing};
    if (!read_processes(&build, error) || !check_program_choice(&build, error)) {
        return NULL;
    }
    if (build.has_failed) {
        *error = build.failure;
        return NULL;
    }
    g_autofree char *names = list_names(missing);
    g_string_append(omissions->assemblies, names);
    omissions->methods += build.unnamed_methods;
    g_autoptr(StartupBuilder) merged = merger_finish(merger);
    if (startup_profile_method_count(merged->profile) == 0) {
        error_set(error, STATUS_BAD_INPUT, "none of the compiled methods can be in a profile%s%s",
                  names[0] ? "; no file was found for " : "", names);
        return NULL;
    }
    merged->dropped_methods += build.dropped_methods;
    return g_steal_pointer(&merged);
}
