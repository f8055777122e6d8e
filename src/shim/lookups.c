#include "shim/lookups.h"

#include "deck/il_reader.h"
#include "dotnet/element_type.h"
#include "iface/codec.h"
#include "iface/visit.h"

// DictionaryEntryKind, which a slot's signature starts with.
enum {
    SLOT_TYPE = 1,
    SLOT_METHOD,
    SLOT_METHOD_ENTRY,
    SLOT_CONSTRAINED_METHOD_ENTRY,
    SLOT_DISPATCH_STUB,
    SLOT_FIELD,
    SLOT_DECLARING_TYPE,
};

enum {
    HAS_GENERIC_CONTEXT = 0xe0,       // in CORINFO_METHOD_INFO.options
    LOOKUP_FROM_METHOD_PARAMETER = 1, // CORINFO_RUNTIME_LOOKUP_KIND
    METHOD_HAS_INSTANTIATION = 0x04,  // in the flags of a method in a slot's signature
    METHOD_IS_BY_SLOT = 0x08,
    MAX_SLOT_SIGNATURE_SIZE = 1 << 24, // only what is parsed gets read
    TOKEN_KIND_NEW_ARRAY = 0x41,       // CORINFO_TOKENKIND_Newarr
    // Coded indexes.
    PARENT_TAG_BITS = 3,
    PARENT_IS_TYPE_SPEC = 4,
    METHOD_IS_REFERENCE = 1,
};

static bool call_has_lookup[ENTRY_MAX_CALLS];

void lookups_prepare(const Session *session)
{
    const Interface *interface = session->interface;
    for (size_t id = 0; id < interface->call_count; id++) {
        const Call *call = &interface->calls[id];
        for (size_t i = call->key_op_count; i < call->op_count; i++) {
            call_has_lookup[id] |= call->ops[i].code == OP_U64 && strcmp(call->ops[i].name, "signature") == 0;
        }
    }
}

static bool has_generic_context(const Interface *interface, const Entry *method_info)
{
    return entry_value(interface, method_info, "options").word & HAS_GENERIC_CONTEXT;
}

static void add_type_arguments(TypeBlobWriter *writer, Cursor *source)
{
    for (uint32_t count = read_compressed_integer(source); count > 0 && !source->failed; count--) {
        type_blob_add_type(writer, source);
    }
}

// The query tells which method it is, so its token or slot number is skipped.
static void add_method_types(TypeBlobWriter *writer, Cursor *source)
{
    type_blob_add_type(writer, source);
    uint32_t flags = read_compressed_integer(source);
    if (!(flags & METHOD_IS_BY_SLOT)) {
        cursor_take(source, 1 + sizeof(uint64_t));
    }
    read_compressed_integer(source);
    if (flags & METHOD_HAS_INSTANTIATION) {
        add_type_arguments(writer, source);
    }
}

static void record_entry(Recorder *recorder, const Call *call, const Frame frame)
{
    codec_encode_entry(&recorder->draft, call, frame);
    answers_record(&recorder->answers, &recorder->draft, &recorder->arena);
}

// `signature` points to what the runtime will fill the slot from.
static void record_slot(Recorder *recorder, TypeBlobWriter *writer, uint64_t signature, uint64_t lookup_kind)
{
    Cursor source = cursor_over((Bytes){.data = frame_pointer(signature), .size = MAX_SLOT_SIGNATURE_SIZE});
    type_blob_start(writer, NULL);
    uint32_t kind = read_compressed_integer(&source);
    if (lookup_kind != LOOKUP_FROM_METHOD_PARAMETER) {
        read_compressed_integer(&source); // which of the class's dictionaries
    }
    if (kind == SLOT_DECLARING_TYPE || kind == SLOT_CONSTRAINED_METHOD_ENTRY) {
        type_blob_add_type(writer, &source);
    }
    if (kind == SLOT_TYPE || kind == SLOT_DECLARING_TYPE || kind == SLOT_FIELD) {
        type_blob_add_type(writer, &source);
    } else if (kind >= SLOT_METHOD && kind <= SLOT_DISPATCH_STUB) {
        add_method_types(writer, &source);
    } else {
        return;
    }
    uint32_t size = (uint32_t)writer->blob.size;
    uint32_t count = (uint32_t)writer->handles.count;
    if (!source.failed) {
        record_entry(recorder, recorder->interface->optional.slotTypes,
                     (Frame){kind, signature, (uintptr_t)writer->blob.data, (uintptr_t)&size,
                             count ? (uintptr_t)writer->handles.items : 0, (uintptr_t)&count});
    }
}

static void record_slots(Recorder *recorder, TypeBlobWriter *writer)
{
    const Interface *interface = recorder->interface;
    for (size_t i = 0, count = recorder->answers.entries.count; i < count; i++) {
        const Entry *entry = recorder->answers.entries.items[i];
        uint64_t signature =
            call_has_lookup[entry->call] ? entry_value(interface, entry, "signature").word : 0;
        if (signature) {
            record_slot(recorder, writer, signature, entry_value(interface, entry, "runtimeLookupKind").word);
        }
    }
}

// Adds the TypeSpec in a token, and then the type arguments of a MethodSpec. False where one is malformed.
static bool add_token_types(TypeBlobWriter *writer, TableId table, uint32_t row)
{
    const Metadata *metadata = writer->metadata;
    if (table == TABLE_MEMBER_REFERENCE) {
        uint32_t parent = metadata_number(metadata, table, row, MEMBER_REFERENCE_PARENT);
        return (parent & ((1 << PARENT_TAG_BITS) - 1)) != PARENT_IS_TYPE_SPEC ||
               add_token_types(writer, TABLE_TYPE_SPEC, parent >> PARENT_TAG_BITS);
    }
    Cursor source = {0};
    if (table == TABLE_TYPE_SPEC) {
        source = cursor_over(metadata_blob(metadata, table, row, TYPE_SPEC_SIGNATURE));
        type_blob_add_type(writer, &source);
    } else if (table == TABLE_METHOD_SPEC) {
        uint32_t method = metadata_number(metadata, table, row, METHOD_SPEC_METHOD);
        if ((method & 1) == METHOD_IS_REFERENCE &&
            !add_token_types(writer, TABLE_MEMBER_REFERENCE, method >> 1)) {
            return false;
        }
        source = cursor_over(metadata_blob(metadata, table, row, METHOD_SPEC_INSTANTIATION));
        cursor_take(&source, 1); // marks an instantiation
        add_type_arguments(writer, &source);
    }
    return !source.failed;
}

// Returns NULL for IL that crossgen2 generates, whose tokens are not those of a module.
static const Metadata *find_method_metadata(NameQueries *queries, uint64_t method)
{
    const Interface *interface = queries->session->interface;
    const Frame frame = {0, method};
    if (!(uint32_t)jit_info_call(queries->runtime, interface->known.getMethodDefFromMethod->slot, frame)) {
        return NULL;
    }
    return find_class_metadata(queries,
                               jit_info_call(queries->runtime, interface->known.getMethodClass->slot, frame));
}

// The element type of `newarr` may be a plain token. It is written as a value type, to be on the safe side.
static void add_array_element(TypeBlobWriter *writer, uint32_t token)
{
    uint32_t index = (token & TOKEN_ROW_MASK) << 2 | (token >> TOKEN_TABLE_SHIFT == TABLE_TYPE_REFERENCE);
    const uint8_t type[] = {ELEMENT_VALUETYPE, (uint8_t)(0xc0 | index >> 24), (uint8_t)(index >> 16),
                            (uint8_t)(index >> 8), (uint8_t)index};
    Cursor source = cursor_over((Bytes){.data = type, .size = sizeof type});
    type_blob_add_type(writer, &source);
}

// `entry` is one of resolveToken, and `method_info` the entry that gave its scope.
static void record_token(Recorder *recorder, NameQueries *queries, const Entry *entry,
                         const Entry *method_info)
{
    const Interface *interface = recorder->interface;
    uint32_t token = (uint32_t)entry_value(interface, entry, "token").word;
    TableId table = token >> TOKEN_TABLE_SHIFT;
    bool is_array_element =
        table <= TABLE_TYPE && entry_value(interface, entry, "tokenType").word == TOKEN_KIND_NEW_ARRAY;
    if (!is_array_element && table != TABLE_MEMBER_REFERENCE && table != TABLE_TYPE_SPEC &&
        table != TABLE_METHOD_SPEC) {
        return;
    }
    const Metadata *metadata = find_method_metadata(queries, entry_value(interface, method_info, "ftn").word);
    if (!metadata) {
        return;
    }
    TypeBlobWriter *writer = &queries->writer;
    type_blob_start(writer, metadata);
    if (is_array_element) {
        add_array_element(writer, token);
    }
    if (add_token_types(writer, table, token & TOKEN_ROW_MASK) && writer->blob.size > 0 &&
        (writer->enum_types.size > 0 || has_generic_context(interface, method_info))) {
        uint32_t size = (uint32_t)writer->blob.size;
        record_entry(recorder, interface->optional.tokenTypes,
                     (Frame){0, entry_value(interface, method_info, "scope").word, token,
                             (uintptr_t)writer->blob.data, (uintptr_t)&size});
    }
}

// Crossgen2 shows neither the signatures of slots nor the class of an enum in an array or behind a pointer.
// The tokens of the IL stand in for them.
static void record_tokens(Recorder *recorder, NameQueries *queries)
{
    const Interface *interface = recorder->interface;
    WordMap method_infos = {0}; // by scope
    for (size_t i = 0, count = recorder->answers.entries.count; i < count; i++) {
        const Entry *entry = recorder->answers.entries.items[i];
        if (entry_has_il(interface, entry)) {
            *word_map_slot(&method_infos, entry_value(interface, entry, "scope").word + 1) = (uintptr_t)entry;
        } else if (entry_is_call(entry, interface->optional.resolveToken)) {
            uint64_t method_info =
                word_map_get(&method_infos, entry_value(interface, entry, "tokenScope").word + 1);
            if (method_info) {
                record_token(recorder, queries, entry, frame_pointer(method_info));
            }
        }
    }
    word_map_free(&method_infos);
}

// F# names an array's initial data by an ordinal, so only the content tells that it was edited.
static void record_data_hash(Recorder *recorder, const Entry *entry)
{
    const Interface *interface = recorder->interface;
    uint64_t data = entry_value(interface, entry, "result").word;
    if (data) {
        uint64_t hash = XXH3_64bits(frame_pointer(data), entry_value(interface, entry, "size").word);
        record_entry(recorder, interface->optional.dataHash, (Frame){hash, data});
    }
}

void lookups_record(Recorder *recorder, NameQueries *queries)
{
    if (recorder->ahead_of_time) {
        record_tokens(recorder, queries);
        return;
    }
    const Interface *interface = recorder->interface;
    bool may_have_slots = false;
    for (size_t i = 0, count = handles_are_pointers() ? recorder->answers.entries.count : 0; i < count; i++) {
        const Entry *entry = recorder->answers.entries.items[i];
        if (entry_is_call(entry, interface->optional.getArrayInitializationData)) {
            record_data_hash(recorder, entry);
        } else if (!may_have_slots && entry_has_il(interface, entry)) {
            // From .NET 11 on, an inlinee may look things up where the compiled method has no generic
            // context.
            may_have_slots = has_generic_context(interface, entry);
        }
    }
    if (may_have_slots) {
        record_slots(recorder, &queries->writer);
    }
}
