#include "startup/method_name.h"

#include "startup/method_spec.h"

enum {
    TYPE_TOKEN_BASE = 0x02000000,
};

typedef struct {
    const StartupProfile *profile;
    const Application *application;
    const TypeNode *next;
    GString *text;
} Printer;

static void print_type(Printer *printer);

static void print_list(Printer *printer, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        g_string_append_c(printer->text, i == 0 ? '[' : ',');
        print_type(printer);
    }
    g_string_append(printer->text, count ? "]" : "");
}

static void print_named_type(Printer *printer, const TypeNode *node)
{
    const Assembly *assembly = application_assembly(printer->application, node->module);
    if (assembly && assembly_has_type(assembly, node->number)) {
        assembly_append_type_name(assembly, node->number, printer->text);
    } else {
        g_string_append_printf(printer->text, "%s!0x%08x",
                               startup_module(printer->profile, node->module)->name,
                               TYPE_TOKEN_BASE + node->number);
    }
    print_list(printer, node->child_count);
}

static void print_type(Printer *printer)
{
    const TypeNode *node = printer->next++;
    const SimpleType *simple = simple_type_by_element(node->element);
    if (simple) {
        g_string_append(printer->text, simple->short_name);
    } else if (type_node_has_module(node)) {
        print_named_type(printer, node);
    } else if (node->element == ELEMENT_FUNCTION_POINTER) {
        g_string_append(printer->text, "delegate*");
        print_list(printer, node->child_count);
    } else if (node->element == ELEMENT_ARRAY || node->element == ELEMENT_VECTOR) {
        print_type(printer);
        g_autofree char *commas = g_strnfill(node->number ? node->number - 1 : 0, ',');
        g_string_append_printf(printer->text, "[%s]", commas);
    } else {
        print_type(printer);
        g_string_append(printer->text, node->element == ELEMENT_POINTER ? "*"
                                       : node->element == ELEMENT_BYREF ? "&"
                                                                        : "");
    }
}

// A method that is named by its token alone has __Canon for every type parameter.
static void print_shared_arguments(GString *text, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        g_string_append_printf(text, "%cSystem.__Canon%s", i == 0 ? '[' : ',', i + 1 == count ? "]" : "");
    }
}

char *method_name(const StartupProfile *profile, const Application *application, const StartupEntry *entry)
{
    const Assembly *assembly = application_assembly(application, entry->module);
    if (!assembly || !assembly_has_method(assembly, entry->row)) {
        return NULL;
    }
    g_autoptr(MethodSpec) spec = method_spec_of_entry(profile, entry);
    GString *text = g_string_new(NULL);
    Printer printer = {profile, application, spec ? method_spec_node(spec, 0) : NULL, text};
    uint32_t owner = assembly_method_owner(assembly, entry->row);
    if (spec && method_spec_node(spec, 0)->child_count > 0) {
        print_type(&printer);
    } else {
        assembly_append_type_name(assembly, owner, text);
        print_shared_arguments(text, assembly_type_arity(assembly, owner));
        printer.next = spec ? printer.next + 1 : NULL;
    }
    g_string_append_printf(text, ":%s", assembly_method_name(assembly, entry->row));
    if (spec) {
        print_list(&printer, spec->argument_count);
    } else {
        print_shared_arguments(text, assembly_method_arity(assembly, entry->row));
    }
    return g_string_free(text, FALSE);
}
