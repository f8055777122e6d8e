#include "cli/compat/jit_dasm_listings.h"

#include "cli/print.h"
#include "os/output.h"
#include "os/scratch_file.h"

#include <errno.h>

enum {
    MAX_NAMED_FAILURES = 10
};

typedef struct {
    char *name;
    ContextId id;
    bool is_left_out;
    struct {
        off_t offset; // in the spool
        size_t size;  // with its final 0; 0 where the method has no code
        uint64_t text_hash;
        uint64_t result_hash;
    } sides[DASM_MAX_SIDES];
} Method;

typedef struct {
    const ListingOrder *order;
    GArray *methods;
    FILE *spool; // listings wait here to be sorted, since those of the core library are 100 MB a side
    size_t side;
    size_t failures;
} Lister;

static void clear_method(void *method)
{
    g_free(((Method *)method)->name);
}

static bool read_heads(GArray *methods, const Deck *deck, Error *error)
{
    g_autoptr(DeckReader) reader = deck_reader_new();
    for (uint32_t number = 1; number <= deck->context_count; number++) {
        const ContextHead *head = deck_read_head(reader, deck, number, error);
        if (!head) {
            return false;
        }
        Method method = {g_strdup(head->name), head->id};
        g_array_append_val(methods, method);
    }
    return true;
}

static void leave_out(Lister *lister, Method *method, size_t side, const char *verdict, const char *detail)
{
    method->is_left_out = true;
    if (lister->failures++ < MAX_NAMED_FAILURES) {
        print_note("%s: %s is left out; under %s: %s%s%s", lister->order->assembly, method->name,
                   lister->order->jits[side], verdict, *detail ? ": " : "", detail);
    }
}

static bool keep_listing(size_t index, const Outcome *outcome, void *state, Error *error)
{
    Lister *lister = state;
    Method *method = &g_array_index(lister->methods, Method, index);
    const Figures *figures = &outcome->figures;
    if (figures->verdict != VERDICT_COMPILED) {
        leave_out(lister, method, lister->side, verdict_names[figures->verdict], outcome->detail);
        return true;
    }
    // Crossgen2 can give up on a method in the middle of its listing.
    if (figures->ending != ENDING_COMPILED) {
        return true;
    }
    size_t size = strlen(outcome->printed) + 1;
    method->sides[lister->side].offset = ftello(lister->spool);
    method->sides[lister->side].size = size;
    method->sides[lister->side].text_hash = XXH3_64bits(outcome->printed, size);
    method->sides[lister->side].result_hash = hash_words(0, figures->digests, COMPARED_PART_COUNT);
    // A worker that is forked later must find nothing left to flush.
    return (fwrite(outcome->printed, size, 1, lister->spool) == 1 && fflush(lister->spool) == 0) ||
           FAIL(error, "cannot keep listings in a temporary file: %s", g_strerror(errno));
}

static Side *side_with_dumps(const Lister *lister, const GPtrArray *decks, const GArray *contexts,
                             Error *error)
{
    const DasmRequest *request = lister->order->request;
    const char *jit = lister->order->jits[lister->side];
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (Settings setting = lister->order->settings[lister->side]; setting && *setting; setting++) {
        g_strv_builder_add(builder, *setting);
    }
    // A stock JIT ignores the first two.
    g_strv_builder_add_many(builder, "JitUnwindDump=*", "JitEHDump=*", NULL);
    g_strv_builder_add_many(builder, request->gc_info ? GC_INFO_OPTION : NULL, NULL);
    g_strv_builder_add_many(builder, request->debug_info ? DEBUG_INFO_OPTION : NULL, NULL);
    g_auto(GStrv) options = g_strv_builder_end(builder);
    return side_new(&(SideRequest){jit, (Settings)options, .allows_unread_options = true}, decks, contexts,
                    error);
}

static bool replay_sides(Lister *lister, const GPtrArray *decks, Error *error)
{
    const ListingOrder *order = lister->order;
    g_autoptr(GArray) contexts = selection_apply(&(Selection){0}, decks, error);
    for (lister->side = 0; contexts && lister->side < order->side_count; lister->side++) {
        g_autoptr(Side) side = side_with_dumps(lister, decks, contexts, error);
        g_autoptr(Side) printing = side ? side_for_listings(side, !order->request->not_diffable) : NULL;
        Replay replay = {(const ContextRef *)contexts->data, contexts->len, {0}, keep_listing, lister};
        if (!printing || !replay_run(printing, &order->crew, &replay, error)) {
            return false;
        }
    }
    return contexts != NULL;
}

// A compile that fails just as it did when it was recorded counts as replayed.
static void leave_out_one_sided(Lister *lister)
{
    for (guint i = 0; lister->order->side_count > 1 && i < lister->methods->len; i++) {
        Method *method = &g_array_index(lister->methods, Method, i);
        if (!method->is_left_out && !method->sides[0].size != !method->sides[1].size) {
            leave_out(lister, method, method->sides[0].size > 0, "no code", "");
        }
    }
}

static int by_name(const void *left, const void *right)
{
    const Method *one = left;
    const Method *other = right;
    int order = strcmp(one->name, other->name);
    return order ? order : memcmp(&one->id, &other->id, sizeof one->id);
}

static void put_listings(const Lister *lister, const char *spooled, size_t side, FILE *stream)
{
    for (guint i = 0; i < lister->methods->len; i++) {
        const Method *method = &g_array_index(lister->methods, Method, i);
        if (!method->is_left_out && method->sides[side].size > 0) {
            print_jit_output(stream, spooled + method->sides[side].offset);
        }
    }
}

static bool write_sides(const Lister *lister, Error *error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) spooled = g_mapped_file_new_from_fd(fileno(lister->spool), FALSE, &cause);
    if (!spooled) {
        return FAIL(error, "%s", cause->message);
    }
    for (size_t side = 0; side < lister->order->side_count; side++) {
        const char *path = lister->order->paths[side];
        if (!path) {
            put_listings(lister, g_mapped_file_get_contents(spooled), side, stdout);
            continue;
        }
        Output *output = output_open(path, 0666, error);
        if (!output) {
            return false;
        }
        put_listings(lister, g_mapped_file_get_contents(spooled), side, output_stream(output));
        if (!output_commit(output, error)) {
            return false;
        }
    }
    return true;
}

static void add_up(const Lister *lister, DasmTotals *totals)
{
    for (guint i = 0; i < lister->methods->len; i++) {
        const Method *method = &g_array_index(lister->methods, Method, i);
        if (!method->is_left_out && method->sides[0].size + method->sides[1].size > 0) {
            totals->methods++;
            totals->unlisted_changes += method->sides[0].text_hash == method->sides[1].text_hash &&
                                        method->sides[0].result_hash != method->sides[1].result_hash;
        }
    }
}

bool dasm_write_listings(const ListingOrder *order, const GPtrArray *decks, DasmTotals *totals,
                         bool *is_whole, Error *error)
{
    g_autoptr(GArray) methods = g_array_new(FALSE, FALSE, sizeof(Method));
    g_array_set_clear_func(methods, clear_method);
    Lister lister = {order, methods, scratch_file_on_disk(error)};
    if (!lister.spool) {
        return false;
    }
    bool written = read_heads(methods, decks->pdata[0], error) && replay_sides(&lister, decks, error);
    if (written) {
        leave_out_one_sided(&lister);
        g_array_sort(methods, by_name);
        written = write_sides(&lister, error);
        add_up(&lister, totals);
    }
    if (lister.failures > MAX_NAMED_FAILURES) {
        print_note("%s: %zu more compiles are left out", order->assembly,
                   lister.failures - MAX_NAMED_FAILURES);
    }
    *is_whole &= lister.failures == 0;
    fclose(lister.spool);
    return written;
}
