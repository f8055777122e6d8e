#include "deck/name_printer.h"
#include "dotnet/element_type.h"

// The framework moves types between its assemblies, and references reach them through facades.
static bool is_framework_assembly(const char *name)
{
    return g_str_has_prefix(name, "System.") || strcmp(name, "System") == 0 ||
           strcmp(name, "netstandard") == 0 || strcmp(name, "mscorlib") == 0;
}

// Returns false for an enum that was printed as its underlying type.
static bool print_named_type(Printer *printer, TypeBlob *source, uint64_t element)
{
    const char *assembly = cursor_text(&source->blob);
    const char *name = cursor_text(&source->blob);
    bool has_enum_type = element == ELEMENT_VALUETYPE && cursor_left(&source->enum_types) > 0;
    uint64_t enum_type = has_enum_type ? cursor_number(&source->enum_types) : 0;
    if (enum_type && !printer->exact) {
        print_primitive(printer, enum_type);
        return false;
    }
    print_definition_name(printer, is_framework_assembly(assembly) ? "" : assembly, name);
    return true;
}

static uint64_t consume_handle(TypeBlob *source)
{
    if (source->handle_count == 0) {
        return 0;
    }
    source->handle_count--;
    return *source->handles++;
}

static void print_generic_parameter(Printer *printer, TypeBlob *source, uint64_t element, unsigned depth)
{
    uint64_t index = cursor_number(&source->blob);
    if (!source->method) {
        g_string_append_printf(printer->text, "%s%" G_GUINT64_FORMAT,
                               element == ELEMENT_CLASS_PARAMETER ? "!" : "!!", index);
    } else if (element == ELEMENT_CLASS_PARAMETER) {
        print_type_argument(printer, get_class_type_argument(printer, source->method, index), depth);
    } else {
        Signature fields = get_method_signature(printer->context, source->method).fields;
        print_type_argument(printer, index < fields.type_argument_count ? fields.type_arguments[index] : 0,
                            depth);
    }
}

static bool starts_with_reference_type(Cursor blob)
{
    uint64_t element = cursor_number(&blob);
    element = element == ELEMENT_GENERIC_INSTANCE ? cursor_number(&blob) : element;
    return element == ELEMENT_CLASS || element == ELEMENT_STRING || element == ELEMENT_OBJECT ||
           element == ELEMENT_VECTOR || element == ELEMENT_ARRAY;
}

static void print_type_arguments(Printer *printer, TypeBlob *source, unsigned depth)
{
    uint64_t count = cursor_number(&source->blob);
    for (uint64_t i = 0; i < count && !source->blob.failed; i++) {
        g_string_append_c(printer->text, i == 0 ? '[' : ',');
        size_t start = printer->text->len;
        bool is_replaced = printer->is_canonical && starts_with_reference_type(source->blob);
        print_blob_type(printer, source, depth);
        if (is_replaced) {
            g_string_append(g_string_truncate(printer->text, start), CANONICAL_TYPE);
        }
    }
    g_string_append_c(printer->text, ']');
}

static void print_generic_instance(Printer *printer, TypeBlob *source, unsigned depth)
{
    uint64_t element = cursor_number(&source->blob);
    bool shows_arguments = true;
    if (element == ELEMENT_HANDLE) {
        print_class_definition(printer, consume_handle(source));
    } else {
        shows_arguments = print_named_type(printer, source, element);
    }
    size_t end_of_name = printer->text->len;
    TypeBlob arguments = *source;
    print_type_arguments(printer, source, depth);
    // Where one type argument is shared, the runtime shares all reference types among them.
    if (!printer->exact && !printer->is_canonical &&
        strstr(printer->text->str + end_of_name, CANONICAL_TYPE)) {
        g_string_truncate(printer->text, end_of_name);
        printer->is_canonical = true;
        print_type_arguments(printer, &arguments, depth);
        printer->is_canonical = false;
    }
    if (!shows_arguments) {
        g_string_truncate(printer->text, end_of_name);
    }
}

static void print_array(Printer *printer, TypeBlob *source, uint64_t element, unsigned depth)
{
    size_t start = printer->text->len;
    bool has_references = starts_with_reference_type(source->blob);
    print_blob_type(printer, source, depth);
    if (!printer->exact && has_references && strstr(printer->text->str + start, CANONICAL_TYPE)) {
        g_string_append(g_string_truncate(printer->text, start), CANONICAL_TYPE);
    }
    print_array_brackets(printer, element == ELEMENT_ARRAY ? cursor_number(&source->blob) : 1);
}

static void print_pointer(Printer *printer, TypeBlob *source, uint64_t element, unsigned depth)
{
    size_t start = printer->text->len;
    if (element == ELEMENT_FUNCTION_POINTER) {
        g_autoptr(GString) return_type = g_string_new(NULL);
        g_string_append(printer->text, "delegate*(");
        uint64_t convention = print_blob_signature(printer, source, return_type, depth);
        g_string_append_printf(printer->text, "):%s:0x%02X", return_type->len ? return_type->str : "void",
                               (unsigned)convention);
    } else {
        print_blob_type(printer, source, depth);
        g_string_append_c(printer->text, element == ELEMENT_BYREF ? '&' : '*');
    }
    if (!printer->exact) {
        g_string_truncate(printer->text, start);
        print_primitive(printer, type_from_element((uint8_t)element));
    }
}

static void print_modified_type(Printer *printer, TypeBlob *source, uint64_t element, unsigned depth)
{
    size_t start = printer->text->len;
    g_string_append(printer->text, element == ELEMENT_REQUIRED_MODIFIER ? "modreq(" : "modopt(");
    if (element == ELEMENT_HANDLE_MODIFIER) {
        print_class_definition(printer, consume_handle(source));
    } else {
        print_named_type(printer, source, element);
    }
    g_string_append(printer->text, ") ");
    if (!printer->exact) {
        g_string_truncate(printer->text, start);
    }
    print_blob_type(printer, source, depth);
}

void print_blob_type(Printer *printer, TypeBlob *source, unsigned depth)
{
    source->blob.failed |= !printer_may_continue(printer, depth++);
    uint64_t element = source->blob.failed ? 0 : cursor_number_up_to(&source->blob, UINT8_MAX);
    switch (element) {
    case ELEMENT_STRING:
        print_definition_name(printer, "", "System.String");
        break;
    case ELEMENT_OBJECT:
        print_definition_name(printer, "", "System.Object");
        break;
    case ELEMENT_TYPED_REFERENCE:
        print_definition_name(printer, "", "System.TypedReference");
        break;
    case ELEMENT_VALUETYPE:
    case ELEMENT_CLASS:
        print_named_type(printer, source, element);
        break;
    case ELEMENT_HANDLE:
        print_type_argument(printer, consume_handle(source), depth);
        break;
    case ELEMENT_CLASS_PARAMETER:
    case ELEMENT_METHOD_PARAMETER:
        print_generic_parameter(printer, source, element, depth);
        break;
    case ELEMENT_GENERIC_INSTANCE:
        print_generic_instance(printer, source, depth);
        break;
    case ELEMENT_VECTOR:
    case ELEMENT_ARRAY:
        print_array(printer, source, element, depth);
        break;
    case ELEMENT_POINTER:
    case ELEMENT_BYREF:
    case ELEMENT_FUNCTION_POINTER:
        print_pointer(printer, source, element, depth);
        break;
    case ELEMENT_REQUIRED_MODIFIER:
    case ELEMENT_OPTIONAL_MODIFIER:
    case ELEMENT_HANDLE_MODIFIER:
        print_modified_type(printer, source, element, depth);
        break;
    case ELEMENT_SENTINEL:
        print_blob_type(printer, source, depth);
        break;
    default:
        print_primitive(printer, type_from_element((uint8_t)element));
    }
}

uint64_t print_blob_signature(Printer *printer, TypeBlob *source, GString *return_type, unsigned depth)
{
    uint64_t convention = cursor_number(&source->blob);
    if (convention & CONVENTION_GENERIC) {
        cursor_number(&source->blob);
    }
    uint64_t parameter_count = cursor_number(&source->blob);
    size_t start = printer->text->len;
    print_blob_type(printer, source, depth);
    if (strcmp(printer->text->str + start, "void") != 0) {
        g_string_append(return_type, printer->text->str + start);
    }
    g_string_truncate(printer->text, start);
    for (uint64_t i = 0; i < parameter_count && !source->blob.failed; i++) {
        g_string_append(printer->text, i ? "," : "");
        print_blob_type(printer, source, depth);
    }
    return convention;
}
