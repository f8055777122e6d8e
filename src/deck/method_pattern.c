#include "deck/method_pattern.h"

#include "base/buffer.h"

typedef struct {
    const char *start;
    size_t length;
} Piece;

// NAMESPACE.CLASS[ARGUMENTS]:METHOD[ARGUMENTS](PARAMETERS):RETURN:this
typedef struct {
    bool has_class;
    Piece class_name;
    Piece class_arguments;
    Piece method_name;
    Piece method_arguments;
    Piece parameters;
    Piece ending;
} NameParts;

typedef struct {
    const char *glob;
    const char *assembly; // NULL where any will do
    NameParts parts;
} Alternative;

struct MethodPattern {
    char *text;
    char *split_text; // a copy of `text`, which the alternatives point into
    VECTOR(Alternative) alternatives;
    Buffer candidate;
};

// Cuts a bracketed end off the name.
static Piece cut_arguments(Piece *name)
{
    int depth = 0;
    for (size_t i = name->length; i-- > 0 && (depth > 0 || name->start[i] == ']');) {
        depth += (name->start[i] == ']') - (name->start[i] == '[');
        if (depth == 0) {
            Piece arguments = {name->start + i, name->length - i};
            name->length = i;
            return arguments;
        }
    }
    return (Piece){name->start, 0};
}

static NameParts split_name(const char *name)
{
    NameParts parts = {.class_name = {name, 0}};
    const char *open = strrchr(name, '(');
    const char *colon = strchr(name, ':');
    parts.has_class = colon && (!open || colon < open);
    if (parts.has_class) {
        parts.class_name.length = (size_t)(colon - name);
        name = colon + 1;
    }
    parts.class_arguments = cut_arguments(&parts.class_name);
    open = open ? open : strchr(name, 0);
    parts.method_name = (Piece){name, (size_t)(open - name)};
    parts.method_arguments = cut_arguments(&parts.method_name);
    const char *close = strchr(open, ')');
    parts.parameters = (Piece){open, close ? (size_t)(close + 1 - open) : strlen(open)};
    parts.ending = (Piece){open + parts.parameters.length, strlen(open + parts.parameters.length)};
    return parts;
}

MethodPattern *method_pattern_new(const char *text)
{
    MethodPattern *pattern = memory_zeroed(1, sizeof *pattern);
    pattern->text = memory_copy_text(text);
    pattern->split_text = memory_copy_text(text);
    char *rest = pattern->split_text;
    for (char *word; (word = strsep(&rest, " "));) {
        char *bang = strchr(word, '!');
        Alternative alternative = {.glob = bang ? bang + 1 : word, .assembly = bang ? word : NULL};
        if (bang) {
            *bang = 0;
        }
        alternative.parts = split_name(alternative.glob);
        // A wildcard may follow or stand for the closing bracket.
        NameParts *parts = &alternative.parts;
        parts->class_arguments.length +=
            memchr(parts->class_name.start, '[', parts->class_name.length) != NULL;
        parts->method_arguments.length +=
            memchr(parts->method_name.start, '[', parts->method_name.length) != NULL;
        VECTOR_PUSH(&pattern->alternatives, alternative);
    }
    return pattern;
}

void method_pattern_free(MethodPattern *pattern)
{
    if (!pattern) {
        return;
    }
    free(pattern->alternatives.items);
    buffer_free(&pattern->candidate);
    free(pattern->split_text);
    free(pattern->text);
    free(pattern);
}

// `string` is UTF-8, and is not empty.
static const char *skip_character(const char *string)
{
    do {
        string++;
    } while ((*string & 0xc0) == 0x80);
    return string;
}

// `*` matches any characters and `?` one. fnmatch would give `[` a meaning, and depends on the locale.
static bool glob_matches(const char *glob, const char *string)
{
    const char *after_star = NULL;
    const char *star_end = NULL; // of what the latest star matches so far
    while (*string) {
        if (*glob == '*') {
            after_star = ++glob;
            star_end = string;
        } else if (*glob == '?' || *glob == *string) {
            string = *glob++ == '?' ? skip_character(string) : string + 1;
        } else if (after_star) {
            glob = after_star;
            string = star_end = skip_character(star_end);
        } else {
            return false;
        }
    }
    return glob[strspn(glob, "*")] == 0;
}

static void append_if(Buffer *text, bool wanted, Piece piece)
{
    buffer_put(text, piece.start, wanted ? piece.length : 0);
}

static bool alternative_matches(const Alternative *alternative, const NameParts *name, Buffer *candidate)
{
    const NameParts *wanted = &alternative->parts;
    candidate->size = 0;
    append_if(candidate, wanted->has_class, name->class_name);
    append_if(candidate, wanted->class_arguments.length > 0, name->class_arguments);
    buffer_put(candidate, ":", wanted->has_class);
    append_if(candidate, true, name->method_name);
    append_if(candidate, wanted->method_arguments.length > 0, name->method_arguments);
    append_if(candidate, wanted->parameters.length > 0, name->parameters);
    append_if(candidate, wanted->ending.length > 0, name->ending);
    buffer_put_text(candidate, "");
    const char *string = (const char *)candidate->data;
    if (glob_matches(alternative->glob, string)) {
        return true;
    }
    const char *dot = wanted->has_class ? memrchr(string, '.', name->class_name.length) : NULL;
    const char *plus = wanted->has_class ? memrchr(string, '+', name->class_name.length) : NULL;
    return (dot && glob_matches(alternative->glob, dot + 1)) ||
           (plus && glob_matches(alternative->glob, plus + 1));
}

bool method_pattern_matches(MethodPattern *pattern, const char *name, const char *assembly)
{
    NameParts parts = split_name(name);
    for (size_t i = 0; i < pattern->alternatives.count; i++) {
        const Alternative *alternative = &pattern->alternatives.items[i];
        if ((!alternative->assembly || glob_matches(alternative->assembly, assembly)) &&
            alternative_matches(alternative, &parts, &pattern->candidate)) {
            return true;
        }
    }
    return strcmp(pattern->text, name) == 0;
}
