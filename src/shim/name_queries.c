#include "shim/name_queries.h"

#include "dotnet/element_type.h"
#include "iface/codec.h"
#include "iface/signature.h"
#include "jit/hooks.h"
#include "os/library.h"
#include "shim/method_naming.h"
#include "shim/single_file.h"

#include <stdatomic.h>

enum {
    TYPE_DESCRIPTOR_BIT = 2,  // in the handle of a pointer, byref, function pointer or generic parameter
    ELEMENT_TYPE_OFFSET = 48, // in an array's method table, in a release build of the runtime
    LITERAL_START = 64,
};

static struct {
    bool handles_are_pointers;
    const Call *assembly_steps[3];
    atomic_bool has_probed_arrays;
    atomic_bool can_read_array_elements;
} process;

void name_queries_prepare(const Session *session)
{
    const Interface *interface = session->interface;
    process.handles_are_pointers =
        !session->ahead_of_time && (library_is_loaded("libcoreclr.so") || single_file_is_running());
    process.assembly_steps[0] = interface->optional.getClassAssemblyName;
    if (!process.assembly_steps[0] && !session->ahead_of_time) {
        process.assembly_steps[0] = interface->optional.getClassModule;
        process.assembly_steps[1] = interface->optional.getModuleAssembly;
        process.assembly_steps[2] = interface->optional.getAssemblyName;
    }
    modules_prepare(interface);
}

bool handles_are_pointers(void)
{
    return process.handles_are_pointers;
}

void name_queries_start(NameQueries *queries, const Session *session, JitInfo *runtime)
{
    queries->session = session;
    queries->runtime = runtime;
    queries->collectible_modules.count = 0;
    arena_reset(&queries->arena);
}

void name_queries_set_entries(NameQueries *queries, EntryList entries)
{
    queries->entries = entries;
    queries->has_learned_argument_types = false;
}

static const Entry *add_draft(NameQueries *queries, const Call *call, const Frame frame)
{
    codec_encode_answer(&queries->draft, queries->draft.key_count, call, frame);
    const Entry *entry = draft_to_entry(&queries->draft, 0, &queries->arena);
    VECTOR_PUSH(&queries->naming, entry);
    return entry;
}

uint64_t naming_add_call(NameQueries *queries, const Call *call, uint64_t first, uint64_t second,
                         uint64_t third)
{
    const Session *session = queries->session;
    Frame frame = {0, first, second, third};
    codec_encode_key(&queries->draft, call, frame);
    hook_forward(queries->runtime, session->interface, call, frame, session->machine, &queries->arena);
    const Entry *entry = add_draft(queries, call, frame);
    return entry->word_count > entry->key_count ? entry->words[entry->key_count] : 0;
}

void naming_add_record(NameQueries *queries, const Call *call, const Frame frame)
{
    codec_encode_key(&queries->draft, call, frame);
    add_draft(queries, call, frame);
}

uint64_t allocate_signature(NameQueries *queries)
{
    const Call *get_signature = queries->session->interface->known.getMethodSig;
    return (uintptr_t)arena_zeroed(&queries->arena, get_signature->ops[get_signature->key_op_count].stride);
}

static bool is_type_descriptor(uint64_t cls)
{
    return process.handles_are_pointers && (cls & TYPE_DESCRIPTOR_BIT);
}

static bool is_collectible(const NameQueries *queries, uint64_t cls)
{
    return process.handles_are_pointers && !is_type_descriptor(cls) &&
           (load_word(frame_pointer(cls), 4) & queries->session->interface->constant.collectible_type);
}

const Metadata *find_class_metadata(NameQueries *queries, uint64_t cls)
{
    const char *name_space;
    const char *name = frame_pointer(
        jit_info_call(queries->runtime, queries->session->interface->known.getClassNameFromMetadata->slot,
                      (Frame){0, cls, (uintptr_t)&name_space}));
    if (!name) {
        return NULL;
    }
    return modules_find(name, is_collectible(queries, cls) ? &queries->collectible_modules : NULL,
                        &queries->arena);
}

static uint64_t read_array_element(uint64_t array)
{
    return load_word(frame_pointer(array + ELEMENT_TYPE_OFFSET), 8);
}

// No call tells Color[] from int[]. The method table does, if object[] shows that it is laid out as expected.
// The runtime loads object[] at start-up, and the return type of the compiled method before the compile.
static void probe_array_layout(NameQueries *queries, uint64_t compiled_method)
{
    static const uint8_t object_array[] = {ELEMENT_VECTOR, ELEMENT_OBJECT};
    const Interface *interface = queries->session->interface;
    JitInfo *runtime = queries->runtime;
    uint64_t signature = allocate_signature(queries);
    jit_info_call(runtime, interface->known.getMethodSig->slot, (Frame){0, compiled_method, signature});
    uint64_t array = jit_info_call(runtime, interface->known.getArgClass->slot,
                                   (Frame){0, signature, (uintptr_t)object_array});
    uint64_t element = 0;
    jit_info_call(runtime, interface->known.getChildType->slot, (Frame){0, array, (uintptr_t)&element});
    process.can_read_array_elements = element && read_array_element(array) == element;
    process.has_probed_arrays = true;
}

static void add_element(NameQueries *queries, uint64_t cls, uint64_t element)
{
    naming_add_record(queries, queries->session->interface->optional.arrayElement, (Frame){element, cls});
}

static void name_array(NameQueries *queries, uint64_t array)
{
    const Interface *interface = queries->session->interface;
    uint64_t child = 0;
    naming_add_call(queries, interface->known.getChildType, array, (uintptr_t)&child, 0);
    if (child) {
        return;
    }
    if (process.can_read_array_elements) {
        add_element(queries, array, read_array_element(array));
    } else if (queries->session->ahead_of_time) {
        // Crossgen2 spells out the element type here.
        naming_add_call(queries, interface->known.printClassName, array, 0, 0);
    }
}

// A type descriptor starts with its element type.
static void name_type_descriptor(NameQueries *queries, uint64_t cls)
{
    const Interface *interface = queries->session->interface;
    const uint8_t *descriptor = frame_pointer(cls - TYPE_DESCRIPTOR_BIT);
    if (*descriptor == ELEMENT_POINTER || *descriptor == ELEMENT_BYREF) {
        uint64_t child = 0;
        naming_add_call(queries, interface->known.getChildType, cls, (uintptr_t)&child, 0);
        if (!child) {
            add_element(queries, cls, load_word(descriptor + interface->constant.pointer_target_offset, 8));
        }
    } else if (*descriptor == ELEMENT_FUNCTION_POINTER) {
        const uint8_t *fields = descriptor + interface->constant.function_pointer_offset;
        uint32_t type_count = 1 + (uint32_t)load_word(fields, 4);
        naming_add_record(
            queries, interface->optional.functionPointerTypes,
            (Frame){load_word(fields + 4, 4), cls, (uintptr_t)(fields + 8), (uintptr_t)&type_count});
    }
}

// The last entry of a class's naming gives its assembly.
static void name_assembly(NameQueries *queries, uint64_t cls)
{
    if (process.assembly_steps[0]) {
        uint64_t owner = cls;
        for (size_t i = 0; owner && i < COUNT_OF(process.assembly_steps) && process.assembly_steps[i]; i++) {
            owner = naming_add_call(queries, process.assembly_steps[i], owner, 0, 0);
        }
        if (process.handles_are_pointers) {
            find_class_metadata(queries, cls); // for the module's enums
        }
        return;
    }
    const Metadata *metadata = find_class_metadata(queries, cls);
    if (metadata) {
        const char *assembly = metadata_string(metadata, TABLE_ASSEMBLY, 1, ASSEMBLY_NAME);
        naming_add_record(queries, queries->session->interface->optional.classAssembly,
                          (Frame){(uintptr_t)assembly, cls});
    }
}

static void name_class(NameQueries *queries, NameRequest *request)
{
    const Interface *interface = queries->session->interface;
    uint64_t cls = request->handle;
    request->is_reusable |= is_collectible(queries, cls);
    uint64_t type =
        type_from_version(interface, naming_add_call(queries, interface->known.asCorInfoType, cls, 0, 0));
    if (naming_add_call(queries, interface->known.getArrayRank, cls, 0, 0) > 0) {
        name_array(queries, cls);
        return;
    }
    if (is_type_descriptor(cls)) {
        name_type_descriptor(queries, cls);
    } else if (type == TYPE_POINTER || type == TYPE_BYREF) {
        uint64_t child;
        naming_add_call(queries, interface->known.getChildType, cls, (uintptr_t)&child, 0);
    }
    naming_add_call(queries, interface->known.printClassName, cls, 0, 0);
    for (uint64_t index = 0;
         naming_add_call(queries, interface->known.getTypeInstantiationArgument, cls, index, 0); index++) {
    }
    if (!is_type_descriptor(cls)) {
        name_assembly(queries, cls);
    }
}

static void name_field(NameQueries *queries, uint64_t field)
{
    const Interface *interface = queries->session->interface;
    naming_add_call(queries, interface->known.getFieldClass, field, 0, 0);
    naming_add_call(queries, interface->known.printFieldName, field, 0, 0);
}

static void name_literal(NameQueries *queries, const NameRequest *request)
{
    const Interface *interface = queries->session->interface;
    Frame query = {0, request->source->words[0], request->source->words[1]};
    int32_t full_length =
        (int32_t)jit_info_call(queries->runtime, interface->known.getStringLiteral->slot, query);
    if (full_length < 0) {
        return;
    }
    size_t size = (size_t)full_length * sizeof(uint16_t);
    uint16_t *units = arena_zeroed(&queries->arena, size);
    query[3] = (uintptr_t)units;
    query[4] = (uint64_t)full_length;
    jit_info_call(queries->runtime, interface->known.getStringLiteral->slot, query);

    uint32_t length = full_length > LITERAL_START ? LITERAL_START : (uint32_t)full_length;
    uint64_t hash = full_length > LITERAL_START ? XXH3_64bits(units, size) : 0;
    naming_add_record(queries, interface->known.stringLiteral,
                      (Frame){hash, request->handle, (uintptr_t)units, (uintptr_t)&length});
}

typedef struct {
    NameQueries *queries;
    NameRequest *request;
} TrappedRequest;

static void run_request(void *state)
{
    NameQueries *queries = ((const TrappedRequest *)state)->queries;
    NameRequest *request = ((const TrappedRequest *)state)->request;
    const Entry *first = queries->entries.entries[0];
    if (process.handles_are_pointers && !process.has_probed_arrays &&
        entry_is_call(first, queries->session->interface->known.compileMethod)) {
        probe_array_layout(queries, first->words[0]);
    }
    if (request->kind == WORD_METHOD) {
        name_method_handle(queries, request);
    } else if (request->kind == WORD_FIELD) {
        name_field(queries, request->handle);
    } else if (request->kind == WORD_ADDRESS) {
        name_literal(queries, request);
    } else {
        name_class(queries, request);
    }
}

EntryList name_queries_run(NameQueries *queries, NameRequest *request)
{
    request->is_reusable |= !process.handles_are_pointers;
    queries->naming.count = 0;
    const Frame trapped = {0, (uintptr_t)run_request, (uintptr_t) & (TrappedRequest){queries, request}};
    // The entries before an exception are kept.
    request->is_provisional |= !(uint8_t)jit_info_call(
        queries->runtime, queries->session->interface->known.runWithErrorTrap->slot, trapped);
    size_t count = queries->naming.count;
    return (EntryList){.entries = count ? arena_copy(&queries->arena, (const void *)queries->naming.items,
                                                     count * sizeof(Entry *))
                                        : NULL,
                       .count = count};
}

void name_queries_free(NameQueries *queries)
{
    arena_free(&queries->arena);
    draft_free(&queries->draft);
    type_blob_free(&queries->writer);
    free((void *)queries->naming.items);
    free((void *)queries->collectible_modules.items);
}
