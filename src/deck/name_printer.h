// The state that names.c and type_blob_names.c share while they print one name.
#pragma once

#include "deck/method_signature.h"
#include "deck/names.h"

#define CANONICAL_TYPE "System.__Canon"

typedef struct {
    GString *text;
    const Context *context;
    const Interface *interface;
    const Interface *spelling; // of primitive types; NULL for the names that C# gives them
    const ExactStyle *exact;   // NULL to print as the JIT does
    bool is_canonical;         // prints each reference type among type arguments as CANONICAL_TYPE
    size_t start;
    size_t step_count;
} Printer;

// A type blob, with what its generic parameters and its handles stand for.
typedef struct {
    Cursor blob;
    Cursor enum_types;
    uint64_t method; // 0 to print generic parameters by position
    const uint64_t *handles;
    size_t handle_count;
} TypeBlob;

// False once a damaged deck would make the name endless.
bool printer_may_continue(Printer *printer, unsigned depth);

// Such as "System.Int32".
bool is_primitive_name(const char *name);

// `type` is a CorInfoType, numbered as in iface/signature.h.
void print_primitive(const Printer *printer, uint64_t type);
void print_definition_name(const Printer *printer, const char *assembly, const char *name);
void print_array_brackets(const Printer *printer, uint64_t rank);
// Prints the name of the class, without its type arguments.
void print_class_definition(const Printer *printer, uint64_t cls);
// Prints a class as it stands among type arguments.
void print_type_argument(Printer *printer, uint64_t cls, unsigned depth);
// Returns 0 where there is no such type argument.
uint64_t get_class_type_argument(const Printer *printer, uint64_t method, uint64_t index);

// Consumes and prints one type.
void print_blob_type(Printer *printer, TypeBlob *source, unsigned depth);

// Consumes a signature. Prints its parameters, separated by commas, and appends its return type to
// `return_type`, unless that is void. Returns its calling convention.
uint64_t print_blob_signature(Printer *printer, TypeBlob *source, GString *return_type, unsigned depth);
