#include "dotnet/pmi.h"

#include "base/hash.h"
#include "deck/reader.h"
#include "dotnet/pmi_references.h"
#include "dotnet/pmi_scheduler.h"
#include "iface/visit.h"
#include "os/parts.h"

typedef struct {
    PmiAssembly result; // first, so that callers see only this
    Assembly *assembly;
    uint32_t process_count;
    WordMap first_processes; // of each compile, where there were several
} Input;

struct Pmi {
    PmiRequest request;
    PmiRuntime runtime;
    GPtrArray *paths;
    GPtrArray *references;
    GPtrArray *inputs;     // Input *
    GPtrArray *by_process; // Input *, from process 1
};

static void clear_skip(void *pointer)
{
    PmiSkip *skip = pointer;
    g_free(skip->name);
    g_free(skip->reason);
}

static void free_input(void *pointer)
{
    Input *input = pointer;
    g_free(input->result.failure);
    g_array_unref(input->result.skips);
    assembly_free(input->assembly);
    word_map_free(&input->first_processes);
    g_free(input);
}

static Input *input_new(Assembly *assembly)
{
    Input *input = g_new0(Input, 1);
    input->assembly = assembly;
    PmiAssembly *result = &input->result;
    result->path = assembly->path;
    result->name = assembly->name;
    result->skips = g_array_new(FALSE, FALSE, sizeof(PmiSkip));
    g_array_set_clear_func(result->skips, clear_skip);
    for (uint32_t row = 1; assembly_has_method(assembly, row); row++) {
        result->definitions += assembly_method_has_body(assembly, row);
    }
    return input;
}

static bool has_build(const Pmi *pmi, const Assembly *assembly)
{
    for (guint i = 0; i < pmi->inputs->len; i++) {
        const Assembly *other = ((const Input *)pmi->inputs->pdata[i])->assembly;
        if (module_builds_equal(&other->build, &assembly->build) &&
            g_bytes_equal(other->file, assembly->file)) {
            return true;
        }
    }
    return false;
}

static bool add_files(GPtrArray *paths, char *const *given, Error *error)
{
    for (; given && *given; given++) {
        if (!pmi_add_files(paths, *given, error)) {
            return false;
        }
    }
    return true;
}

// A copy of an assembly counts once.
static bool open_inputs(Pmi *pmi, Error *error)
{
    for (guint i = 0; i < pmi->paths->len; i++) {
        const char *path = pmi->paths->pdata[i];
        g_autoptr(Assembly) assembly = assembly_open(path);
        if (!assembly) {
            return FAIL(error, "cannot read %s", path);
        }
        if (!has_build(pmi, assembly)) {
            g_ptr_array_add(pmi->inputs, input_new(g_steal_pointer(&assembly)));
        }
    }
    return true;
}

static bool choose_runtime(Pmi *pmi, Error *error)
{
    for (guint i = 0; !pmi->request.runtime && i < pmi->paths->len; i++) {
        g_autofree char *folder = g_path_get_dirname(pmi->paths->pdata[i]);
        if (pmi_runtime_is_in(folder)) {
            return pmi_runtime_find(&pmi->runtime, folder, error);
        }
    }
    return pmi_runtime_find(&pmi->runtime, pmi->request.runtime, error);
}

Pmi *pmi_new(const PmiRequest *request, Error *error)
{
    g_autoptr(Pmi) pmi = g_new0(Pmi, 1);
    pmi->request = *request;
    pmi->paths = g_ptr_array_new_with_free_func(g_free);
    pmi->references = g_ptr_array_new_with_free_func(g_free);
    pmi->inputs = g_ptr_array_new_with_free_func(free_input);
    pmi->by_process = g_ptr_array_new();
    bool is_ready = add_files(pmi->paths, request->paths, error) &&
                    add_files(pmi->references, request->references, error) && open_inputs(pmi, error) &&
                    choose_runtime(pmi, error);
    return is_ready ? g_steal_pointer(&pmi) : NULL;
}

void pmi_free(Pmi *pmi)
{
    if (pmi) {
        pmi_runtime_clear(&pmi->runtime);
        g_ptr_array_unref(pmi->paths);
        g_ptr_array_unref(pmi->references);
        g_ptr_array_unref(pmi->inputs);
        g_ptr_array_unref(pmi->by_process);
        g_free(pmi);
    }
}

// Each process repeats the initializers, and the core library's methods that the helper calls.
static bool was_in_earlier_process(Input *input, const Context *context, uint32_t process)
{
    Bytes il = entry_value(context->session->interface, context->asked.entries[0], "il").bytes;
    uint64_t hash =
        XXH3_64bits_withSeed(context->head.name, strlen(context->head.name), context->head.ending);
    // Only the size: the IL that the runtime generates for a P/Invoke differs between processes.
    hash = XXH3_64bits_withSeed(&il.size, sizeof il.size, hash) | 1;
    uint64_t *first = word_map_slot(&input->first_processes, hash);
    *first = *first ? *first : process;
    return *first != process;
}

// The helper, the runtime's stubs and the initialisers of other assemblies get compiled too.
static bool keeps(const Context *context, uint32_t process, void *state)
{
    const Pmi *pmi = state;
    const ContextHead *head = &context->head;
    Input *input = process - 1 < pmi->by_process->len ? pmi->by_process->pdata[process - 1] : NULL;
    if (!input || strcmp(head->assembly, input->result.name) != 0 ||
        g_str_has_prefix(head->name, "(dynamicClass):") || strstr(head->name, ":IL_STUB_") ||
        tier_is_osr(head->tier) || head->ending == ENDING_REFUSED || head->ending == ENDING_THREW ||
        (input->process_count > 1 && was_in_earlier_process(input, context, process))) {
        return false;
    }
    input->result.compiled += head->ending == ENDING_COMPILED;
    input->result.crashed_compiles += ending_is_jit_failure(head->ending);
    return true;
}

static bool is_foreign_core_library(const Pmi *pmi, const Input *input)
{
    if (strcmp(input->result.name, CORE_LIBRARY_NAME) != 0) {
        return false;
    }
    g_autoptr(Assembly) own = assembly_open_in(pmi->runtime.folder, CORE_LIBRARY_NAME);
    return !own || !module_builds_equal(&own->build, &input->assembly->build);
}

static void add_shards(const Pmi *pmi, Input *input, PmiWork *work, GPtrArray *shards)
{
    PmiAssembly *result = &input->result;
    if (is_foreign_core_library(pmi, input)) {
        result->failure = g_strdup_printf("a core library can be compiled only by its own runtime, not by %s",
                                          pmi->runtime.folder);
    } else if (result->definitions > 0) {
        work->count += result->definitions;
        pmi_add_shards(shards, work, input->assembly, result);
    }
}

bool pmi_run(Pmi *pmi, Collector *collector, int *interruption, Error *error)
{
    collector_set_filter(collector, (PackFilter){keeps, pmi, .expects_kills = true});
    guint earlier_process_count = collector_process_count(collector);
    g_ptr_array_set_size(pmi->by_process, (int)earlier_process_count);
    PmiWork work = {.request = &pmi->request,
                    .runtime = &pmi->runtime,
                    .collector = collector,
                    .paths = pmi->paths,
                    .references = pmi->references};
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func((GDestroyNotify)pmi_shard_free);
    for (guint i = 0; i < pmi->inputs->len; i++) {
        add_shards(pmi, pmi->inputs->pdata[i], &work, shards);
    }
    bool ran = pmi_run_shards(&work, shards, pmi->by_process, error);
    for (guint i = earlier_process_count; i < pmi->by_process->len; i++) {
        ((Input *)pmi->by_process->pdata[i])->process_count++;
    }
    if (pmi->request.progress) {
        pmi->request.progress(0, 0);
    }
    *interruption = work.interruption;
    return ran;
}

const GPtrArray *pmi_assemblies(const Pmi *pmi)
{
    return pmi->inputs;
}

const char *pmi_runtime_folder(const Pmi *pmi)
{
    return pmi->runtime.folder;
}

static bool maps_helper(const Deck *deck, const Session *session)
{
    Arena arena = {0};
    Cursor list = cursor_over(deck_read_assemblies(deck, session, &arena));
    bool is_found = false;
    while (!is_found && !list.failed && cursor_left(&list) > 0) {
        cursor_fixed64(&list);
        is_found = g_str_has_suffix(cursor_text(&list), "/" HELPER_ASSEMBLY ".dll");
    }
    arena_free(&arena);
    return is_found;
}

bool pmi_made_deck(const Deck *deck, bool *is_tier0)
{
    const Segment *segment = NULL;
    for (size_t i = 0; !segment && i < deck->segments.count; i++) {
        const Segment *next = &deck->segments.items[i];
        segment = maps_helper(deck, &deck->sessions.items[next->session]) ? next : NULL;
    }
    *is_tier0 = false;
    g_autoptr(DeckReader) reader = deck_reader_new();
    for (uint32_t i = 0; segment && i < segment->count; i++) {
        const ContextHead *head = deck_read_head(reader, deck, segment->first + i, &(Error){0});
        // `startup run` loads the helper too, and there its own compiles stay in the deck.
        if (!head || strcmp(head->assembly, HELPER_ASSEMBLY) == 0) {
            return false;
        }
        *is_tier0 |= head->tier == TIER_0 || head->tier == TIER_0_INSTRUMENTED;
    }
    return segment != NULL;
}
