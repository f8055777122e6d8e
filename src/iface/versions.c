#include "iface/versions.h"

#include "iface/adopt.h"
#include "iface/lexer.h"

#include <strings.h>

#include "interfaces.inc"

typedef struct {
    const char *description;
    char *name;
    char *parent;
    char *guid;
    Interface *parsed; // on first use
} Version;

static VECTOR(Version) versions;

static char *word_after(const Lexer *lexer, const char *keyword)
{
    for (size_t i = 0; i + 1 < lexer->tokens.count; i++) {
        if (strcmp(lexer->tokens.items[i].text, keyword) == 0) {
            return memory_copy_text(lexer->tokens.items[i + 1].text);
        }
    }
    return memory_copy_text("");
}

// Reads only the first `length` bytes, since a process uses few of the versions. Mistakes are left to the
// parser.
static Version skim(const char *description, size_t length)
{
    Arena arena = {0};
    Error ignored;
    Lexer lexer = {.arena = &arena, .error = &ignored};
    lexer_add_text(&lexer, arena_copy(&arena, description, strnlen(description, length)), false);
    Version version = {description, word_after(&lexer, "interface"), word_after(&lexer, "extends"),
                       word_after(&lexer, "guid"), NULL};
    free(lexer.tokens.items);
    arena_free(&arena);
    return version;
}

static void add_built_in_versions(void)
{
    enum {
        HEADING_LENGTH = 512
    };
    for (size_t i = versions.count; i < COUNT_OF(built_in_descriptions); i++) {
        Version version = skim(built_in_descriptions[i], HEADING_LENGTH);
        VECTOR_PUSH(&versions, version);
    }
}

static Interface *parse(Version *version, Error *error)
{
    if (version->parsed) {
        return version->parsed;
    }
    const char *ancestors = "";
    for (size_t i = versions.count; i-- > 0 && !*ancestors;) {
        Version *other = &versions.items[i];
        bool is_later_addition = other >= version && i >= COUNT_OF(built_in_descriptions);
        if (other != version && !is_later_addition && strcmp(other->name, version->parent) == 0) {
            const Interface *parent = parse(other, error);
            if (!parent) {
                return NULL;
            }
            ancestors = parent->text;
        }
    }
    version->parsed = interface_parse(ancestors, version->description, error);
    if (version->parsed) {
        adopt_unrolled_calls(version->parsed);
    }
    return version->parsed;
}

size_t versions_built_in_count(void)
{
    return COUNT_OF(built_in_descriptions);
}

const Interface *versions_built_in(size_t index, Error *error)
{
    add_built_in_versions();
    return parse(&versions.items[index], error);
}

bool versions_add(const char *description, Error *error)
{
    add_built_in_versions();
    Version version = skim(description, INTERFACE_MAX_TEXT);
    VECTOR_PUSH(&versions, version);
    if (parse(&versions.items[versions.count - 1], error)) {
        return true;
    }
    versions.count--;
    free(version.name);
    free(version.parent);
    free(version.guid);
    return false;
}

const Interface *versions_find(const char *guid)
{
    add_built_in_versions();
    for (size_t i = versions.count; i-- > 0;) {
        Error ignored; // an added version has been parsed already, and the build parses the built-in ones
        if (strcasecmp(versions.items[i].guid, guid) == 0) {
            return parse(&versions.items[i], &ignored);
        }
    }
    return NULL;
}

static bool is_built_in(const char *guid)
{
    for (size_t i = 0; i < COUNT_OF(built_in_descriptions); i++) {
        if (strcasecmp(versions.items[i].guid, guid) == 0) {
            return true;
        }
    }
    return false;
}

bool versions_replays(const Interface *interface, const char *guid)
{
    add_built_in_versions();
    for (size_t i = interface->lineage_count; i-- > 0;) {
        if (strcmp(interface->lineage[i], guid) == 0) {
            return true;
        }
        if (is_built_in(interface->lineage[i])) {
            break;
        }
    }
    return false;
}
