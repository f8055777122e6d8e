#include "iface/signature.h"

#include "dotnet/element_type.h"
#include "iface/visit.h"

enum {
    CONVENTION_ASYNC = 0x100, // CORINFO_CALLCONV_ASYNCCALL
};

static void take_field(const Value *value, void *state)
{
    Signature *signature = state;
    if (value->form != VALUE_WORD || !value->in_answer) {
        return;
    }
    if (value_is_named(value, "callConv")) {
        signature->has_this = convention_has_this(value->word);
        signature->is_async = value->word & CONVENTION_ASYNC;
    } else if (value_is_named(value, "retTypeSigClass")) {
        signature->exact_return_class = value->word;
    } else if (value_is_named(value, "retType")) {
        signature->return_type = value->word;
    } else if (value_is_named(value, "retTypeClass")) {
        signature->return_class = value->word;
    } else if (value_is_named(value, "numArgs")) {
        signature->argument_count = value->word;
    } else if (value_is_named(value, "args")) {
        signature->arguments = value->word;
    } else if (value_is_named(value, "methInst")) {
        signature->type_arguments = signature->type_argument_count ? signature->type_arguments : value->place;
        signature->type_argument_count++;
    }
}

Signature signature_of(const Interface *interface, const Entry *entry)
{
    Signature signature = {0};
    entry_visit(interface, entry, take_field, &signature);
    return signature;
}

uint8_t type_from_element(uint8_t element)
{
    switch (element) {
    case ELEMENT_FLOAT:
        return TYPE_FLOAT;
    case ELEMENT_DOUBLE:
        return TYPE_DOUBLE;
    case ELEMENT_NATIVE_INT:
        return TYPE_NATIVE_INT;
    case ELEMENT_NATIVE_UINT:
        return TYPE_NATIVE_UINT;
    case ELEMENT_POINTER:
    case ELEMENT_FUNCTION_POINTER:
        return TYPE_POINTER;
    case ELEMENT_BYREF:
        return TYPE_BYREF;
    default:
        // The two numberings agree from void to ulong.
        return element < ELEMENT_DOUBLE ? element : 0;
    }
}
