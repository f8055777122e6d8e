// A description as it was written, after later statements have replaced earlier ones.
#pragma once

#include "iface/interface.h"
#include "iface/lexer.h"

// A name, or else a number.
typedef struct {
    const char *name;
    uint32_t number;
} Term;

// A struct's field, a call's argument or its result.
typedef struct {
    const char *type;
    const char *name;
    uint32_t line;
    unsigned stars;
    bool is_out;
    bool is_unused;
    bool overlays_previous; // in a union, after its first member
    bool is_array;
    bool has_capacity;
    Term count;
    Term capacity;
    const char *gives;     // the view of the same memory that holds the answer
    const char *condition; // present where this member is in [low, high], or is not
    uint32_t low;
    uint32_t high;
    bool negated;
    uint32_t offset; // set by the layout
} Member;

typedef enum {
    TYPE_STRUCT,
    TYPE_VIEW,
    TYPE_ENUM,
} TypeForm;

typedef struct {
    const char *name;
    uint32_t line;
    TypeForm form;
    Member *members;
    size_t member_count;
    const char *viewed;
    Enumeration *names; // an enum's values, or a view's fields
    // Set by the layout.
    uint32_t size;
    uint32_t alignment;
    bool being_laid_out;
    bool is_checked; // a view's fields have been found
} TypeSyntax;

typedef struct {
    Call call; // all but the plan
    uint32_t line;
    bool removed;
    Member *members; // the result, which may be unused, then the arguments: the frame
    size_t member_count;
} CallSyntax;

typedef struct {
    const char *name;
    uint64_t value;
} Constant;

typedef struct {
    Lexer lexer;
    const char *name;
    const char *parent;
    const char *guid;
    uint32_t line;
    VECTOR(const char *) lineage;
    VECTOR(TypeSyntax) types;
    VECTOR(CallSyntax) calls;
    VECTOR(uint32_t) slots;
    VECTOR(Constant) constants;
    VECTOR(RelocationKind) relocations;
    VECTOR(Feature) features;
    size_t steps; // the fields that plans have gone through
} Syntax;

// Reads every statement in the lexer.
void syntax_parse(Syntax *syntax);
void syntax_free(Syntax *syntax);

TypeSyntax *syntax_type(const Syntax *syntax, const char *name);

// Fills in the call's ops and fingerprint.
void plan_call(Syntax *syntax, CallSyntax *written);
