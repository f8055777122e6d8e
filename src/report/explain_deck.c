#include "report/explain_deck.h"

#include "os/json_text.h"
#include "os/scratch_file.h"
#include "report/explanation.h"

#include <errno.h>

// A deck reads fast only in order, and a method's compiles may be anywhere in it. So all explanations are
// made before any is handed over. Past this many they wait in a file.
enum {
    MOST_IN_MEMORY = 4096
};

typedef struct {
    uint32_t method; // the number of its first context
    uint32_t number;
    json_t *explanation; // NULL where it is in the file
    off_t offset;
} Compile;

typedef struct {
    const Explaining *explaining;
    const Deck *deck;
    DeckReader *reader;
    GPtrArray *thin; // Compile *
    size_t made_count;
    FILE *file; // a line of JSON for each
} Explainer;

static int by_method(const void *left, const void *right)
{
    const Compile *one = left;
    const Compile *other = right;
    if (one->method != other->method) {
        return one->method > other->method ? 1 : -1;
    }
    return (one->number > other->number) - (one->number < other->number);
}

static bool find_methods(const Explainer *explainer, Compile *compiles, Error *error)
{
    const GArray *contexts = explainer->explaining->contexts;
    WordMap methods = {0};
    guint i = 0;
    for (; i < contexts->len; i++) {
        uint32_t number = g_array_index(contexts, ContextRef, i).number;
        const ContextHead *head = deck_read_head(explainer->reader, explainer->deck, number, error);
        if (!head) {
            break;
        }
        uint64_t hash = XXH3_64bits_withSeed(head->name, strlen(head->name), g_str_hash(head->assembly));
        uint64_t *first = word_map_slot(&methods, hash | 1);
        *first = *first ? *first : number;
        compiles[i] = (Compile){(uint32_t)*first, number};
    }
    word_map_free(&methods);
    return i == contexts->len;
}

// Takes the explanation.
static bool keep(Explainer *explainer, Compile *compile, json_t *explanation, Error *error)
{
    if (explainer->made_count++ < MOST_IN_MEMORY) {
        compile->explanation = explanation;
        return true;
    }
    char *line = json_dumps(explanation, JSON_COMPACT);
    json_decref(explanation);
    bool is_kept = explainer->file || (explainer->file = scratch_file_on_disk(error));
    if (is_kept) {
        compile->offset = ftello(explainer->file);
        is_kept = fprintf(explainer->file, "%s\n", line) > 0 ||
                  FAIL(error, "cannot write a temporary file: %s", g_strerror(errno));
    }
    free(line);
    return is_kept;
}

static bool hand_over(const Explainer *explainer, Compile *compile, Error *error)
{
    json_t *explanation = g_steal_pointer(&compile->explanation);
    char *line = NULL;
    if (!explanation && fseeko(explainer->file, compile->offset, SEEK_SET) == 0 &&
        getline(&line, &(size_t){0}, explainer->file) > 0) {
        explanation = json_loads(line, 0, NULL);
    }
    free(line);
    if (!explanation) {
        return FAIL(error, "cannot read a temporary file back: %s", g_strerror(errno));
    }
    explainer->explaining->visit(explanation, explainer->explaining->state);
    return true;
}

static bool explain_replayed(size_t index, const Outcome *outcome, void *state, Error *error)
{
    Explainer *explainer = state;
    Compile *compile = explainer->thin->pdata[index];
    const Context *context =
        deck_read_context(explainer->reader, explainer->deck, compile->number, false, error);
    if (!context) {
        return false;
    }
    json_t *explanation = explanation_of(context, compile->number, outcome->parts[PART_DECISIONS]);
    if (outcome->figures.verdict != VERDICT_COMPILED) {
        json_object_set_new(explanation, "unreplayed", json_text(outcome->detail));
    }
    return keep(explainer, compile, explanation, error);
}

static bool explain_all(Explainer *explainer, Compile *compiles, size_t count, Error *error)
{
    const Explaining *explaining = explainer->explaining;
    g_autoptr(GArray) thin = g_array_new(FALSE, FALSE, sizeof(ContextRef));
    for (Compile *compile = compiles; compile < compiles + count; compile++) {
        if (segment_is_thin(deck_segment_of(explainer->deck, compile->number))) {
            g_array_append_vals(thin, &(ContextRef){0, compile->number}, 1);
            g_ptr_array_add(explainer->thin, compile);
            continue;
        }
        const Context *context =
            deck_read_context(explainer->reader, explainer->deck, compile->number, true, error);
        if (!context ||
            !keep(explainer, compile,
                  explanation_of(context, compile->number, context->parts[PART_DECISIONS]), error)) {
            return false;
        }
    }
    if (thin->len == 0) {
        return true;
    }
    g_autoptr(Side) side = side_new(&(SideRequest){0}, explaining->decks, thin, error);
    Replay replay = {(const ContextRef *)thin->data,
                     thin->len,
                     {.kept_parts = 1 << PART_DECISIONS},
                     explain_replayed,
                     explainer};
    return side && replay_run(side, explaining->crew, &replay, error);
}

bool explain_deck(const Explaining *explaining, Error *error)
{
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autoptr(GPtrArray) thin = g_ptr_array_new();
    Explainer explainer = {explaining, explaining->decks->pdata[0], reader, thin};
    size_t count = explaining->contexts->len;
    g_autofree Compile *compiles = g_new0(Compile, count + 1);
    bool goes_on =
        find_methods(&explainer, compiles, error) && explain_all(&explainer, compiles, count, error);
    qsort(compiles, count, sizeof *compiles, by_method);
    for (size_t i = 0; i < count; i++) {
        goes_on = goes_on && hand_over(&explainer, &compiles[i], error);
        json_decref(compiles[i].explanation);
    }
    if (explainer.file) {
        fclose(explainer.file);
    }
    return goes_on;
}
