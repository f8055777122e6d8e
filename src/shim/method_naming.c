#include "shim/method_naming.h"

#include "dotnet/element_type.h"
#include "iface/codec.h"
#include "iface/signature.h"
#include "iface/visit.h"

enum {
    TOKEN_KIND_AWAIT = 0x2002, // CORINFO_TOKENKIND_Await
    DYNAMIC_SCOPE_BIT = 1,
    // In an InstantiatedMethodDesc, after the pointer to its type arguments and 16 bits of flags.
    TYPE_ARGUMENT_COUNT_OFFSET = 10,
};

// Overloads may differ only in an enum, or in what a reference points to, which the JIT does not print. An
// argument's handle points into the signature.
static void query_overload_types(NameQueries *queries, uint64_t signature, size_t first, size_t end)
{
    const Interface *interface = queries->session->interface;
    for (size_t i = first + 1; i < end; i++) {
        const Entry *entry = queries->naming.items[i];
        bool is_classless = entry->call == interface->known.getArgNext->id &&
                            queries->naming.items[i - 1]->call == interface->known.getArgType->id;
        uint64_t element = is_classless ? load_word(frame_pointer(entry->words[0]), 1) : 0;
        bool is_pointer = element == ELEMENT_BYREF || element == ELEMENT_POINTER;
        if (!is_pointer && element != ELEMENT_VALUETYPE) {
            continue;
        }
        uint64_t type = entry->words[0] + is_pointer;
        uint64_t value_type;
        if (!naming_add_call(queries, interface->known.getArgClass, signature, type, 0)) {
            queries->naming.count--;
            naming_add_call(queries, interface->known.getArgType, signature, type, (uintptr_t)&value_type);
        }
    }
}

// Adds the method's getMethodSig entry, and fills in `signature`. The runtime loads the return type.
static Signature query_signature(NameQueries *queries, uint64_t method, uint64_t signature)
{
    const Interface *interface = queries->session->interface;
    naming_add_call(queries, interface->known.getMethodSig, method, signature, 0);
    return signature_of(interface, queries->naming.items[queries->naming.count - 1]);
}

// Asks what the JIT asks when it prints the method, which loads the types of the parameters. That is for
// crossgen2, and for methods that were generated at run time, from types that were loaded then.
static Signature query_parameters(NameQueries *queries, uint64_t method)
{
    const Interface *interface = queries->session->interface;
    uint64_t signature = allocate_signature(queries);
    Signature fields = query_signature(queries, method, signature);
    size_t first = queries->naming.count;
    for (uint64_t i = 0, argument = fields.arguments; i < fields.argument_count; i++) {
        uint64_t value_type;
        uint64_t type = naming_add_call(queries, interface->known.getArgType, signature, argument,
                                        (uintptr_t)&value_type);
        if (type_has_class(type_from_version(interface, type))) {
            naming_add_call(queries, interface->known.getArgClass, signature, argument, 0);
        }
        argument = naming_add_call(queries, interface->known.getArgNext, argument, 0, 0);
    }
    if (handles_are_pointers()) {
        query_overload_types(queries, signature, first, queries->naming.count);
    }
    return fields;
}

// A value type that the compile has loaded may be from a module that no class handle has led to.
static void learn_argument_types(NameQueries *queries)
{
    const Interface *interface = queries->session->interface;
    for (size_t i = 0; i < queries->entries.count; i++) {
        const Entry *entry = queries->entries.entries[i];
        if (entry->call == interface->known.getArgType->id && !entry->threw) {
            uint64_t type = type_from_version(interface, entry->words[entry->key_count]);
            modules_learn_argument_type(frame_pointer(entry_value(interface, entry, "args").word),
                                        (uint8_t)type, &queries->collectible_modules);
        }
    }
    queries->has_learned_argument_types = true;
}

// Writes the signature of a MethodDef row to queries->writer. False where it is malformed.
static bool write_signature_blob(NameQueries *queries, const Metadata *metadata, uint32_t row)
{
    Cursor source = cursor_over(metadata_blob(metadata, TABLE_METHOD, row, METHOD_SIGNATURE));
    type_blob_start(&queries->writer, metadata);
    type_blob_add_signature(&queries->writer, &source);
    return !source.failed;
}

// Reads the start of a signature's type blob, and leaves `blob` at the return type.
static uint32_t read_type_argument_count(Cursor *blob)
{
    uint32_t count = cursor_number(blob) & CONVENTION_GENERIC ? (uint32_t)cursor_number(blob) : 0;
    cursor_number(blob);
    return count;
}

static bool is_task_type(Cursor blob)
{
    static const char name_space[] = "System.Threading.Tasks.";
    uint64_t element = cursor_number(&blob);
    element = element == ELEMENT_GENERIC_INSTANCE ? cursor_number(&blob) : element;
    if (element != ELEMENT_CLASS && element != ELEMENT_VALUETYPE) {
        return false;
    }
    cursor_text(&blob);
    return strncmp(cursor_text(&blob), name_space, strlen(name_space)) == 0;
}

static bool has_word(const Entry *entry, size_t first, size_t end, uint64_t word)
{
    for (size_t i = first; i < end; i++) {
        if (entry->words[i] == word) {
            return true;
        }
    }
    return false;
}

// An async variant has its method's token, and only getMethodSig tells the two apart. That loads the return
// type. The compile has loaded it too, unless it only resolved an ordinary token, which gives no variant.
static bool may_be_async_variant(const NameQueries *queries, uint64_t method)
{
    const Interface *interface = queries->session->interface;
    for (size_t i = 0; interface->optional.getAsyncInfo && i < queries->entries.count; i++) {
        const Entry *entry = queries->entries.entries[i];
        size_t first = entry->call == interface->known.getCallInfo->id ? 0 : entry->key_count;
        if (!has_word(entry, first, entry->word_count, method)) {
            continue;
        }
        if (!entry_is_call(entry, interface->optional.resolveToken) ||
            entry_value(interface, entry, "tokenType").word == TOKEN_KIND_AWAIT ||
            (entry_value(interface, entry, "tokenScope").word & DYNAMIC_SCOPE_BIT)) {
            return true;
        }
    }
    return false;
}

// Returns NULL where the method's descriptor is not laid out as expected, as in a Checked runtime.
static const uint64_t *get_type_arguments(NameQueries *queries, uint64_t method, uint32_t count)
{
    const Interface *interface = queries->session->interface;
    const Call *get_argument = interface->optional.getMethodInstantiationArgument;
    if (get_argument || count == 0) {
        uint64_t *arguments = arena_take(&queries->arena, count * sizeof *arguments);
        for (uint32_t i = 0; i < count; i++) {
            arguments[i] = jit_info_call(queries->runtime, get_argument->slot, (Frame){0, method, i});
        }
        return arguments;
    }
    const uint8_t *field = frame_pointer(method + interface->constant.method_instantiation_offset);
    return load_word(field + TYPE_ARGUMENT_COUNT_OFFSET, 2) == count ? frame_pointer(load_word(field, 8))
                                                                     : NULL;
}

static void add_bytes_record(NameQueries *queries, const Call *call, uint64_t method, Bytes bytes)
{
    uint32_t size = (uint32_t)bytes.size;
    naming_add_record(queries, call, (Frame){0, method, (uintptr_t)bytes.data, (uintptr_t)&size});
}

static void add_import(NameQueries *queries, uint64_t method, const Metadata *metadata, uint32_t row)
{
    uint32_t import = metadata_find_row(metadata, TABLE_IMPORT, IMPORT_MEMBER, row << 1 | 1);
    if (!import) {
        return;
    }
    const char *library = metadata_string(metadata, TABLE_MODULE_REFERENCE,
                                          metadata_number(metadata, TABLE_IMPORT, import, IMPORT_MODULE),
                                          MODULE_REFERENCE_NAME);
    const char *entry_point = metadata_string(metadata, TABLE_IMPORT, import, IMPORT_NAME);
    char *target = arena_take(&queries->arena, strlen(library) + strlen(entry_point) + 2);
    stpcpy(stpcpy(stpcpy(target, library), "!"), entry_point);
    naming_add_record(queries, queries->session->interface->optional.methodImport,
                      (Frame){(uintptr_t)target, method});
}

// The type blob is in queries->writer.
static void add_definition(NameQueries *queries, uint64_t method, const Metadata *metadata, uint32_t row,
                           const uint64_t *type_arguments, uint32_t type_argument_count)
{
    const Interface *interface = queries->session->interface;
    uint32_t size = (uint32_t)queries->writer.blob.size;
    naming_add_record(queries, interface->optional.methodSignature,
                      (Frame){0, method, (uintptr_t)queries->writer.blob.data, (uintptr_t)&size,
                              (uintptr_t)type_arguments, (uintptr_t)&type_argument_count});
    add_import(queries, method, metadata, row);
    add_bytes_record(queries, interface->optional.methodModule, method,
                     metadata_guid(metadata, TABLE_MODULE, 1, MODULE_MVID));
}

// False where it added nothing. The type blob is in queries->writer.
static bool name_from_metadata(NameQueries *queries, NameRequest *request, const Metadata *metadata,
                               uint32_t row)
{
    const TypeBlobWriter *writer = &queries->writer;
    uint64_t method = request->handle;
    if (writer->has_unknown_value_type && !queries->has_learned_argument_types) {
        learn_argument_types(queries);
        write_signature_blob(queries, metadata, row);
    }
    Cursor blob = cursor_over(buffer_bytes(&writer->blob));
    uint32_t type_argument_count = read_type_argument_count(&blob);
    const uint64_t *type_arguments = get_type_arguments(queries, method, type_argument_count);
    if (!type_arguments) {
        return false;
    }
    request->is_provisional = writer->has_unknown_value_type;
    add_definition(queries, method, metadata, row, type_arguments, type_argument_count);
    if (writer->has_enum) {
        add_bytes_record(queries, queries->session->interface->optional.signatureEnums, method,
                         buffer_bytes(&writer->enum_types));
    }
    if (is_task_type(blob) && may_be_async_variant(queries, method) &&
        !query_signature(queries, method, allocate_signature(queries)).is_async) {
        queries->naming.count--;
    }
    return true;
}

void name_method_handle(NameQueries *queries, NameRequest *request)
{
    const Interface *interface = queries->session->interface;
    uint64_t method = request->handle;
    uint64_t cls = naming_add_call(queries, interface->known.getMethodClass, method, 0, 0);
    naming_add_call(queries, interface->known.printMethodName, method, 0, 0);
    uint32_t row =
        naming_add_call(queries, interface->known.getMethodDefFromMethod, method, 0, 0) & TOKEN_ROW_MASK;
    // Dynamic methods and stubs have no token.
    request->is_reusable |= row == 0;
    const Metadata *metadata = row ? find_class_metadata(queries, cls) : NULL;
    bool has_blob = metadata && write_signature_blob(queries, metadata, row);
    if (has_blob && handles_are_pointers() && name_from_metadata(queries, request, metadata, row)) {
        return;
    }
    Signature signature = query_parameters(queries, method);
    if (has_blob) {
        add_definition(queries, method, metadata, row, signature.type_arguments,
                       (uint32_t)signature.type_argument_count);
    }
}
