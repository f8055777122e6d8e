#include "deck/method_signature.h"

#include "dotnet/element_type.h"
#include "iface/visit.h"

const uint64_t *get_answer_classes(const Entry *entry, size_t *count)
{
    const uint8_t *kinds = entry_kinds(entry);
    size_t first = entry->key_count;
    while (first < entry->word_count && kinds[first] != WORD_CLASS) {
        first++;
    }
    *count = 0;
    while (first + *count < entry->word_count && kinds[first + *count] == WORD_CLASS) {
        ++*count;
    }
    return entry->words + first;
}

MethodSignature get_method_signature(const Context *context, uint64_t method)
{
    const Interface *interface = context->session->interface;
    EntryList naming = context_naming(context, method);
    const Entry *from_runtime = entries_find_call(naming, interface->known.getMethodSig);
    const Entry *from_metadata = entries_find_call(naming, interface->optional.methodSignature);
    const Entry *enums = entries_find_call(naming, interface->optional.signatureEnums);
    MethodSignature signature = {
        .has_fields = from_runtime != NULL,
        .has_parameter_entries = from_runtime && (!from_metadata || context->session->ahead_of_time),
    };
    if (from_runtime) {
        signature.fields = signature_of(interface, from_runtime);
    }
    if (from_metadata) {
        signature.blob = entry_value(interface, from_metadata, "blob").bytes;
        signature.fields.type_arguments =
            get_answer_classes(from_metadata, &signature.fields.type_argument_count);
        uint8_t convention = signature.blob.size > 0 ? signature.blob.data[0] : 0;
        signature.fields.has_this = convention_has_this(convention);
    }
    if (enums) {
        signature.enum_types = entry_value(interface, enums, "types").bytes;
    }
    return signature;
}
