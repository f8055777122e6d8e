#include "deck/generated_names.h"

#include <string.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

// A variable part follows `prefix`. It starts with a digit, and goes on while `characters` has the next one.
typedef struct {
    const char *prefix;
    const char *characters;
    const char *suffix; // must follow it
    NameKind kind;
} OrdinalRule;

static const OrdinalRule ordinal_rules[] = {
    // C#
    {">b__", DIGITS "_", "", NAME_IS_GENERATED},             // <Main>b__5_0: a lambda
    {">9__", DIGITS "_", "", NAME_IS_GENERATED},             // <>9__5_0: its cached delegate
    {">c__DisplayClass", DIGITS "_", "", NAME_IS_GENERATED}, // a closure
    {">c__", DIGITS, "", NAME_IS_GENERATED},                 // <>c__5`1: the lambdas of a generic method
    {">d__", DIGITS, "", NAME_IS_GENERATED},                 // a state machine
    {"|", DIGITS "_", "", NAME_IS_GENERATED},                // <Main>g__Local|5_0: a local function
    {">o__", DIGITS, "", NAME_IS_GENERATED},                 // the dynamic call sites of a method
    {">p__", DIGITS, "", NAME_IS_GENERATED},                 // one of them
    {">O__", DIGITS "_", "", NAME_IS_GENERATED},             // cached method group delegates
    {"<", DIGITS, ">__", NAME_IS_GENERATED},                 // <0>__Run: one of them
    {">f__AnonymousType", DIGITS, "", NAME_IS_GENERATED},
    {">f__AnonymousDelegate", DIGITS, "", NAME_IS_GENERATED},
    // Visual Basic
    {"$__", DIGITS "-", "", NAME_IS_GENERATED},  // _Lambda$__5-0, _Closure$__5-0
    {"$__R", DIGITS "-", "", NAME_IS_GENERATED}, // a relaxation stub
    {"$I", DIGITS "-", "", NAME_IS_GENERATED},   // a cached delegate
    {"$IR", DIGITS "-", "", NAME_IS_GENERATED},
    {"VB$StateMachine_", DIGITS, "", NAME_IS_GENERATED},
    {"VB$AnonymousType_", DIGITS, "", NAME_IS_GENERATED},
    {"VB$AnonymousDelegate_", DIGITS, "", NAME_IS_GENERATED},
    // F#
    {"@", DIGITS "-", "", NAME_IS_GENERATED}, // handle@12-1: a closure, by its line
    {" at line ", DIGITS, "", NAME_IS_GENERATED},
    {" #", DIGITS, "", NAME_IS_GENERATED}, // Pipe #1 stage #2
    {"field", DIGITS, "@", NAME_IS_GENERATED},
    {"+T", DIGITS, "_", NAME_IS_GENERATED}, // +T12_8Bytes@: the type of such a field's data
    // The class library
    {"generatedProxy_", DIGITS, "", NAME_IS_GENERATED},
    {"lambda_method", DIGITS, "", NAME_IS_PER_PROCESS},
    {"Regex", DIGITS, "_", NAME_IS_PER_PROCESS},
};

static bool follows(const char *name, const char *position, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(position - name) >= length && memcmp(position - length, prefix, length) == 0;
}

// Each of these returns the length of the variable part at `position`, or 0.

static size_t match_ordinal(const char *name, const char *position, NameKind *kind)
{
    for (size_t i = 0; g_ascii_isdigit(*position) && i < G_N_ELEMENTS(ordinal_rules); i++) {
        const OrdinalRule *rule = &ordinal_rules[i];
        size_t length = follows(name, position, rule->prefix) ? strspn(position, rule->characters) : 0;
        if (length > 0 && g_str_has_prefix(position + length, rule->suffix)) {
            *kind = rule->kind;
            return length;
        }
    }
    return 0;
}

static size_t match_dashed_guid(const char *position)
{
    static const size_t group_lengths[] = {8, 4, 4, 4, 12};
    const char *next = position;
    for (size_t i = 0; i < G_N_ELEMENTS(group_lengths); i++) {
        bool has_separator = i == 0 || *next == '-' || *next == '_';
        next += i > 0 && has_separator;
        if (!has_separator || strspn(next, HEX_DIGITS) < group_lengths[i]) {
            return 0;
        }
        next += group_lengths[i];
    }
    return (size_t)(next - position);
}

// A hash of content, as in the name of a static array's data or of an extension block, is not variable.
static size_t match_hash(const char *name, const char *position)
{
    enum {
        GUID_DIGITS = 32,
        SHA1_DIGITS = 40,
        SHA256_DIGITS = 64,
    };
    size_t length = strspn(position, HEX_DIGITS);
    if (length == SHA256_DIGITS && follows(name, position, ">F")) {
        return length; // <Program>F0A1...__Name: a file-local type, by the hash of its file's path
    }
    // A word before a GUID may end with letters that are digits too.
    bool starts_run = position == name || !g_ascii_isxdigit(position[-1]);
    if (starts_run && length >= GUID_DIGITS && length < SHA1_DIGITS && !follows(name, position, ">$")) {
        return length;
    }
    return match_dashed_guid(position);
}

NameKind append_name_stem(GString *text, const char *name)
{
    NameKind kind = NAME_IS_PLAIN;
    const char *copied = name;
    for (const char *position = name; *position;) {
        NameKind found = NAME_IS_GENERATED;
        size_t length = 0;
        if (g_ascii_isxdigit(*position)) {
            length = match_hash(name, position);
            length = length ? length : match_ordinal(name, position, &found);
        }
        if (length > 0) {
            g_string_append_c(g_string_append_len(text, copied, position - copied), '#');
            copied = position + length;
            kind = MAX(kind, found);
        }
        position += MAX(length, 1);
    }
    g_string_append(text, copied);
    return kind;
}
