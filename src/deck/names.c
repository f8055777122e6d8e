#include "deck/names.h"

#include "deck/name_printer.h"
#include "iface/visit.h"

enum {
    MAX_DEPTH = 400,
    MAX_LENGTH = 1 << 16,
    MAX_STEPS = 1 << 18,
    MAX_RANK = 32,
};

static Printer make_printer(GString *text, const Context *context, const Interface *spelling)
{
    const Interface *interface = context->session->interface;
    return (Printer){.text = text,
                     .context = context,
                     .interface = interface,
                     .spelling = spelling ? spelling : interface,
                     .start = text->len};
}

static Printer make_exact_printer(GString *text, const Context *context, const ExactStyle *style)
{
    Printer printer = make_printer(text, context, NULL);
    printer.spelling = NULL;
    printer.exact = style;
    return printer;
}

static uint64_t answer_word(const Entry *entry, size_t index)
{
    return entry && entry->key_count + index < entry->word_count ? entry->words[entry->key_count + index] : 0;
}

static const char *answer_text(const Entry *entry)
{
    EntryCursor cursor = entry ? entry_cursor(entry, entry->key_count) : (EntryCursor){0};
    return entry ? (const char *)entry_next_string(&cursor).data : NULL;
}

static const Entry *find_naming_entry(const Printer *printer, uint64_t handle, const Call *call)
{
    return entries_find_call(context_naming(printer->context, handle), call);
}

static const char *get_recorded_name(const Printer *printer, uint64_t handle, const Call *call)
{
    const char *name = answer_text(find_naming_entry(printer, handle, call));
    return name ? name : "<unknown>";
}

// Whether to print the facts that deck format 2 added.
static bool is_structural(const Printer *printer)
{
    return printer->exact && !printer->exact->is_format_1_subset;
}

bool printer_may_continue(Printer *printer, unsigned depth)
{
    return depth < MAX_DEPTH && printer->text->len - printer->start < MAX_LENGTH &&
           printer->step_count++ < MAX_STEPS;
}

void print_primitive(const Printer *printer, uint64_t type)
{
    static const char *const portable_names[] = {
        "undefined", "void",  "bool", "char",  "sbyte", "byte",   "short",  "ushort", "int",  "uint",
        "long",      "ulong", "nint", "nuint", "float", "double", "string", "ptr",    "byref"};
    const Enumeration portable = {.names = portable_names, .count = COUNT_OF(portable_names)};
    const Enumeration *names = &portable;
    if (printer->spelling) {
        const Call *call = printer->spelling->known.asCorInfoType;
        names = call->op_count > 0 ? call->ops[call->op_count - 1].enumeration : NULL;
        type = type_to_version(printer->spelling, type);
    }
    g_string_append(printer->text, names && type < names->count ? names->names[type] : "<unknown>");
}

static void append_name(const Printer *printer, const char *assembly, const char *owner, const char *name)
{
    if (printer->exact && printer->exact->append_name) {
        printer->exact->append_name(printer->text, assembly, owner, name, printer->exact->state);
    } else {
        g_string_append(printer->text, name);
    }
}

void print_definition_name(const Printer *printer, const char *assembly, const char *name)
{
    if (printer->exact && is_structural(printer) && printer->exact->shows_assemblies && *assembly) {
        append_name(printer, "", "", assembly);
        g_string_append_c(printer->text, '!');
    }
    append_name(printer, assembly, "", name);
}

void print_class_definition(const Printer *printer, uint64_t cls)
{
    print_definition_name(printer, is_structural(printer) ? name_assembly(printer->context, cls) : "",
                          get_recorded_name(printer, cls, printer->interface->known.printClassName));
}

void print_array_brackets(const Printer *printer, uint64_t rank)
{
    g_string_append_c(printer->text, '[');
    for (uint64_t i = 1; i < MIN(rank, MAX_RANK); i++) {
        g_string_append_c(printer->text, ',');
    }
    g_string_append_c(printer->text, ']');
}

static void print_class(Printer *printer, uint64_t cls, unsigned depth);

bool is_primitive_name(const char *name)
{
    static const char *const names[] = {"Boolean", "Char",   "SByte", "Byte",   "Int16",  "UInt16",
                                        "Int32",   "UInt32", "Int64", "UInt64", "IntPtr", "UIntPtr",
                                        "Single",  "Double", "Void",  NULL};
    return g_str_has_prefix(name, "System.") && g_strv_contains(names, name + strlen("System."));
}

// As opposed to an enum or a pointer, which the JIT prints as a primitive too.
static bool is_primitive_class(const Printer *printer, uint64_t cls)
{
    const char *name = answer_text(find_naming_entry(printer, cls, printer->interface->known.printClassName));
    return !name || is_primitive_name(name);
}

// `recorded_type` is a CorInfoType in the recording's numbers.
static void print_type(Printer *printer, uint64_t recorded_type, uint64_t cls, unsigned depth)
{
    uint64_t type = type_from_version(printer->interface, recorded_type);
    bool is_pointer = type == TYPE_POINTER || type == TYPE_BYREF;
    bool shows_class =
        is_pointer ? is_structural(printer) : printer->exact && !is_primitive_class(printer, cls);
    if (cls && (type_has_class(type) || shows_class)) {
        print_class(printer, cls, depth + 1);
    } else {
        print_primitive(printer, type);
    }
}

void print_type_argument(Printer *printer, uint64_t cls, unsigned depth)
{
    const Entry *entry = find_naming_entry(printer, cls, printer->interface->known.asCorInfoType);
    if (printer->is_canonical && type_from_version(printer->interface, answer_word(entry, 0)) == TYPE_CLASS) {
        g_string_append(printer->text, CANONICAL_TYPE);
    } else if (entry) {
        print_type(printer, answer_word(entry, 0), cls, depth);
    } else {
        print_class(printer, cls, depth + 1);
    }
}

static void print_type_list(Printer *printer, const uint64_t *classes, size_t count, unsigned depth)
{
    for (size_t i = 0; i < count && printer_may_continue(printer, depth); i++) {
        g_string_append(printer->text, i ? "," : "");
        print_type_argument(printer, classes[i], depth);
    }
}

uint64_t get_class_type_argument(const Printer *printer, uint64_t method, uint64_t index)
{
    const Interface *interface = printer->interface;
    uint64_t cls = answer_word(find_naming_entry(printer, method, interface->known.getMethodClass), 0);
    EntryList naming = context_naming(printer->context, cls);
    for (size_t i = 0; i < naming.count; i++) {
        if (entry_is_call(naming.entries[i], interface->known.getTypeInstantiationArgument) && index-- == 0) {
            return answer_word(naming.entries[i], 0);
        }
    }
    return 0;
}

// Prints an array, pointer or byref type. `child` is its getChildType entry.
static void print_parameterized_type(Printer *printer, EntryList naming, const Entry *child, unsigned depth)
{
    const Interface *interface = printer->interface;
    uint64_t element = answer_word(child, 1);
    if (!element && printer->exact) {
        element = answer_word(entries_find_call(naming, interface->optional.arrayElement), 0);
    }
    const char *spelt_out = answer_text(entries_find_call(naming, interface->known.printClassName));
    if (!element && spelt_out && is_structural(printer) && printer->context->session->ahead_of_time) {
        print_definition_name(printer, "", spelt_out);
        return;
    }
    print_type(printer, answer_word(child, 0), element, depth);
    uint64_t rank = answer_word(entries_find_call(naming, interface->known.getArrayRank), 0);
    if (rank > 0) {
        print_array_brackets(printer, rank);
    } else {
        uint64_t type = answer_word(entries_find_call(naming, interface->known.asCorInfoType), 0);
        g_string_append_c(printer->text, type_from_version(interface, type) == TYPE_BYREF ? '&' : '*');
    }
}

static void print_function_pointer(Printer *printer, const Entry *entry, unsigned depth)
{
    size_t count;
    const uint64_t *types = get_answer_classes(entry, &count);
    if (count > 0) {
        g_string_append(printer->text, "delegate*(");
        print_type_list(printer, types + 1, count - 1, depth);
        g_string_append(printer->text, "):");
        print_type_argument(printer, types[0], depth);
        g_string_append_printf(printer->text, ":0x%02X", (unsigned)answer_word(entry, 0));
    }
}

static void print_class(Printer *printer, uint64_t cls, unsigned depth)
{
    const Interface *interface = printer->interface;
    if (!printer_may_continue(printer, depth)) {
        g_string_append(printer->text, "<unknown>");
        return;
    }
    EntryList naming = context_naming(printer->context, cls);
    const Entry *child = entries_find_call(naming, interface->known.getChildType);
    bool is_array = answer_word(entries_find_call(naming, interface->known.getArrayRank), 0) > 0;
    if (is_array || (child && is_structural(printer))) {
        print_parameterized_type(printer, naming, child, depth);
        return;
    }
    const Entry *function =
        is_structural(printer) ? entries_find_call(naming, interface->optional.functionPointerTypes) : NULL;
    if (function) {
        print_function_pointer(printer, function, depth);
        return;
    }
    print_class_definition(printer, cls);
    size_t count = 0;
    for (size_t i = 0; i < naming.count && printer_may_continue(printer, depth); i++) {
        const Entry *entry = naming.entries[i];
        if (entry->call == interface->known.getTypeInstantiationArgument->id && answer_word(entry, 0)) {
            g_string_append_c(printer->text, count++ == 0 ? '[' : ',');
            print_type_argument(printer, answer_word(entry, 0), depth);
        }
    }
    g_string_append(printer->text, count ? "]" : "");
}

// After the last argument's entries, a naming has the class of each enum among them, and the class or
// primitive type that each pointer or reference points to. The latter is asked one byte further into the
// signature.
static void print_exact_argument(Printer *printer, EntryList *extras, uint64_t type, uint64_t argument)
{
    uint64_t usual = type_from_version(printer->interface, type);
    bool points = usual == TYPE_POINTER || usual == TYPE_BYREF;
    const Entry *extra = extras->count > 0 ? extras->entries[0] : NULL;
    if (!extra || extra->key_count == 0 || extra->words[extra->key_count - 1] != argument + points) {
        print_type(printer, type, 0, 0);
        return;
    }
    *extras = (EntryList){extras->entries + 1, extras->count - 1};
    if (extra->call == printer->interface->known.getArgClass->id) {
        print_class(printer, answer_word(extra, 0), 1);
    } else {
        print_type(printer, answer_word(extra, 0), 0, 0);
    }
    g_string_append(printer->text, !points ? "" : usual == TYPE_BYREF ? "&" : "*");
}

static void print_arguments(Printer *printer, EntryList naming, uint64_t argument_count)
{
    const Interface *interface = printer->interface;
    size_t end = 0;
    for (uint64_t passed = 0; end < naming.count && passed < argument_count; end++) {
        passed += naming.entries[end]->call == interface->known.getArgNext->id;
    }
    EntryList extras = {naming.entries + end, naming.count - end};
    naming.count = end;
    for (size_t i = 0, count = 0; i < naming.count && printer_may_continue(printer, 0); i++) {
        if (naming.entries[i]->call != interface->known.getArgType->id) {
            continue;
        }
        const Entry *next = i + 1 < naming.count ? naming.entries[i + 1] : NULL;
        bool has_class = next && next->call == interface->known.getArgClass->id;
        uint64_t type = answer_word(naming.entries[i], 0);
        g_string_append(printer->text, count++ ? "," : "");
        if (printer->exact && next && !has_class && next->key_count > 0) {
            print_exact_argument(printer, &extras, type, next->words[0]);
        } else {
            print_type(printer, type, has_class ? answer_word(next, 0) : 0, 0);
        }
    }
}

static void append_return_type(Printer *printer, const Signature *fields, GString *return_type)
{
    if (fields->return_type == TYPE_VOID) {
        return;
    }
    size_t start = printer->text->len;
    uint64_t cls =
        printer->exact && fields->exact_return_class ? fields->exact_return_class : fields->return_class;
    print_type(printer, fields->return_type, cls, 0);
    g_string_append(return_type, printer->text->str + start);
    g_string_truncate(printer->text, start);
}

// Prints the parameters, and appends the return type to `return_type`.
static void print_signature(Printer *printer, uint64_t method, const MethodSignature *signature,
                            GString *return_type)
{
    // The two formats share only what the JIT prints.
    const ExactStyle *style = printer->exact;
    printer->exact = is_structural(printer) ? style : NULL;
    if (signature->has_parameter_entries && !(printer->exact && signature->blob.data)) {
        print_arguments(printer, context_naming(printer->context, method), signature->fields.argument_count);
        append_return_type(printer, &signature->fields, return_type);
    } else {
        TypeBlob source = {.blob = cursor_over(signature->blob),
                           .enum_types = cursor_over(signature->enum_types),
                           .method = printer->exact ? 0 : method};
        print_blob_signature(printer, &source, return_type, 0);
        if (signature->fields.is_async) {
            // The JIT prints the task's result in place of the task.
            if (printer->exact) {
                g_string_append(return_type, " async ");
            } else {
                g_string_truncate(return_type, 0);
            }
            append_return_type(printer, &signature->fields, return_type);
        }
    }
    printer->exact = style;
}

static void print_member_name(Printer *printer, uint64_t cls, uint64_t member, const Call *call)
{
    print_class(printer, cls, 0);
    g_string_append_c(printer->text, ':');
    append_name(printer, is_structural(printer) ? name_assembly(printer->context, cls) : "",
                get_recorded_name(printer, cls, printer->interface->known.printClassName),
                get_recorded_name(printer, member, call));
}

static void print_method(Printer *printer, uint64_t method)
{
    GString *text = printer->text;
    const Interface *interface = printer->interface;
    print_member_name(printer,
                      answer_word(find_naming_entry(printer, method, interface->known.getMethodClass), 0),
                      method, interface->known.printMethodName);
    MethodSignature signature = get_method_signature(printer->context, method);
    if (!signature.has_fields && !signature.blob.data) {
        return;
    }
    if (signature.fields.type_argument_count > 0) {
        g_string_append_c(text, '[');
        print_type_list(printer, signature.fields.type_arguments, signature.fields.type_argument_count, 0);
        g_string_append_c(text, ']');
    }
    g_autoptr(GString) return_type = g_string_new(NULL);
    g_string_append_c(text, '(');
    print_signature(printer, method, &signature, return_type);
    g_string_append(text, return_type->len ? "):" : ")");
    g_string_append(text, return_type->str);
    g_string_append(text, signature.fields.has_this ? ":this" : "");
}

void name_method(GString *text, const Context *context, uint64_t method, const Interface *spelling)
{
    Printer printer = make_printer(text, context, spelling);
    print_method(&printer, method);
}

void name_signature(GString *parameters, GString *return_type, const Context *context, uint64_t method)
{
    Printer printer = make_printer(parameters, context, NULL);
    MethodSignature signature = get_method_signature(context, method);
    print_signature(&printer, method, &signature, return_type);
}

void name_literal(GString *text, Bytes units)
{
    g_string_append_c(text, '"');
    for (size_t i = 0; i + 1 < units.size; i += 2) {
        gunichar unit = (gunichar)(units.data[i] | units.data[i + 1] << 8);
        if (g_unichar_isprint(unit) && unit != '"' && unit != '\\') {
            g_string_append_unichar(text, unit);
        } else {
            g_string_append_printf(text, "\\u%04x", unit);
        }
    }
    g_string_append_c(text, '"');
}

static bool print_handle(Printer *printer, uint64_t handle)
{
    const Interface *interface = printer->interface;
    EntryList naming = context_naming(printer->context, handle);
    if (naming.count == 0) {
        return false;
    }
    const Entry *first = naming.entries[0];
    if (first->call == interface->known.getMethodClass->id) {
        print_method(printer, handle);
    } else if (first->call == interface->known.getFieldClass->id) {
        print_member_name(printer, answer_word(first, 0), handle, interface->known.printFieldName);
    } else if (first->call == interface->known.stringLiteral->id) {
        name_literal(printer->text, entry_value(interface, first, "text").bytes);
        if (answer_word(first, 0)) {
            g_string_append_printf(printer->text, "...%016" G_GINT64_MODIFIER "x", answer_word(first, 0));
        }
    } else {
        print_class(printer, handle, 0);
    }
    return true;
}

bool name_handle(GString *text, const Context *context, uint64_t handle, const Interface *spelling)
{
    Printer printer = make_printer(text, context, spelling);
    return print_handle(&printer, handle);
}

bool name_handle_exactly(GString *text, const Context *context, uint64_t handle, const ExactStyle *style)
{
    Printer printer = make_exact_printer(text, context, style);
    return print_handle(&printer, handle);
}

void name_lookup_types(GString *text, const Context *context, const Entry *entry, const ExactStyle *style)
{
    Printer printer = make_exact_printer(text, context, style);
    TypeBlob source = {.blob = cursor_over(entry_value(printer.interface, entry, "blob").bytes)};
    source.handles = get_answer_classes(entry, &source.handle_count);
    for (size_t count = 0; cursor_left(&source.blob) > 0 && !source.blob.failed; count++) {
        g_string_append(text, count ? ", " : "");
        print_blob_type(&printer, &source, 0);
    }
}

const char *name_assembly(const Context *context, uint64_t handle)
{
    const Interface *interface = context->session->interface;
    EntryList naming = context_naming(context, handle);
    const Entry *owner = entries_find_call(naming, interface->known.getMethodClass);
    owner = owner ? owner : entries_find_call(naming, interface->known.getFieldClass);
    naming = owner ? context_naming(context, answer_word(owner, 0)) : naming;
    // The calls that lead there differ between versions, and the last of a class's naming gives the name.
    const Entry *last = naming.count > 0 ? naming.entries[naming.count - 1] : NULL;
    const char *name = last && last->call != interface->known.printClassName->id ? answer_text(last) : NULL;
    return name ? name : "";
}
