#include "report/json_stream.h"

#include <glib.h>
#include <string.h>

static int peek(FILE *stream)
{
    int next;
    do {
        next = getc_unlocked(stream);
    } while (next != EOF && g_ascii_isspace(next));
    return ungetc(next, stream);
}

static bool accept(FILE *stream, char wanted)
{
    return peek(stream) == wanted && getc_unlocked(stream) == wanted;
}

static bool expect(FILE *stream, char wanted, Error *error)
{
    return accept(stream, wanted) || (peek(stream) == EOF ? FAIL(error, "the JSON is cut off")
                                                          : FAIL(error, "not JSON: '%c' expected", wanted));
}

static json_t *read_value(FILE *stream, Error *error)
{
    json_error_t cause;
    json_t *value;
    int first = peek(stream);
    if (first == '{' || first == '[' || first == '"') {
        value = json_loadf(stream, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &cause);
    } else {
        // Jansson would swallow the character after a number or a word.
        char word[64] = "";
        value =
            json_loads(fscanf(stream, "%63[^],} \t\r\n]", word) == 1 ? word : "", JSON_DECODE_ANY, &cause);
    }
    if (!value && feof(stream)) {
        error_set(error, STATUS_BAD_INPUT, "the JSON is cut off");
    } else if (!value) {
        error_set(error, STATUS_BAD_INPUT, "not JSON: %s", cause.text);
    }
    return value;
}

static bool read_array(FILE *stream, const char *key, JsonElementVisitor visit, void *state, Error *error)
{
    if (accept(stream, ']')) {
        return true;
    }
    do {
        json_auto_t *element = read_value(stream, error);
        if (!element || !visit(state, key, element, error)) {
            return false;
        }
    } while (accept(stream, ','));
    return expect(stream, ']', error);
}

json_t *json_stream_read(FILE *stream, JsonElementVisitor visit, void *state, Error *error)
{
    json_auto_t *others = json_object();
    if (!expect(stream, '{', error)) {
        return NULL;
    }
    while (peek(stream) == '"') {
        json_auto_t *key = read_value(stream, error);
        if (!key || !expect(stream, ':', error)) {
            return NULL;
        }
        bool read = accept(stream, '[')
                        ? read_array(stream, json_string_value(key), visit, state, error)
                        : json_object_set_new(others, json_string_value(key), read_value(stream, error)) == 0;
        if (!read) {
            return NULL;
        }
        if (!accept(stream, ',')) {
            break;
        }
    }
    if (!expect(stream, '}', error)) {
        return NULL;
    }
    if (peek(stream) != EOF) {
        error_set(error, STATUS_BAD_INPUT, "text follows the JSON document; give each result its own file");
        return NULL;
    }
    return json_incref(others);
}
