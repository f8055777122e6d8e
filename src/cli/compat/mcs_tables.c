// The verbs of mcs that describe a deck's contexts in upstream's layouts.
#include "cli/compat/mcs.h"
#include "cli/compat/superpmi_log.h"
#include "deck/inspect/census.h"
#include "deck/reader.h"
#include "os/cores.h"
#include "os/output.h"
#include "replay/supervisor.h"
#include "report/csv.h"

#include <inttypes.h>

typedef void ContextVisitor(uint32_t number, const Context *context, void *state);

static bool visit_contexts(const McsJob *job, const Deck *deck, ContextVisitor *visit, void *state,
                           Error *error)
{
    g_autoptr(GArray) contexts = mcs_select(job->set, false, deck->context_count);
    g_autoptr(DeckReader) reader = deck_reader_new();
    for (guint i = 0; i < contexts->len; i++) {
        uint32_t number = g_array_index(contexts, ContextRef, i).number;
        const Context *context = deck_read_context(reader, deck, number, false, error);
        if (!context) {
            return false;
        }
        visit(number, context, state);
    }
    return true;
}

static void print_flags(uint64_t flags)
{
    for (; flags; flags &= flags - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(flags);
        if (jit_flag_name(bit)) {
            printf(" %s", jit_flag_name(bit));
        } else {
            printf(" BIT_%u", bit);
        }
    }
}

static void print_map_row(uint32_t number, const Context *context, G_GNUC_UNUSED void *state)
{
    enum {
        OS_UNIX = 1 // CORINFO_OS
    };
    const char *name = context->head.name;
    const char *parameters = strrchr(name, '(');
    g_autofree char *short_name = g_strndup(name, parameters ? (size_t)(parameters - name) : strlen(name));
    printf("%" PRIu32 ",", number);
    csv_put_text(stdout, short_name);
    putchar(',');
    csv_put_text(stdout, name);
    putchar(',');
    print_flags(context_jit_flags(context));
    printf(", %" PRIu32 "\n", context->session->target_os ? context->session->target_os - 1 : OS_UNIX);
}

bool mcs_dump_map(const McsJob *job, Error *error)
{
    g_autoptr(Deck) deck = deck_open(job->files[0], error);
    return deck && puts("index,method name,full signature,jit flags,os") &&
           visit_contexts(job, deck, print_map_row, NULL, error);
}

static int compare_flags(const void *left, const void *right)
{
    return (left > right) - (left < right);
}

static void count_flags(G_GNUC_UNUSED uint32_t number, const Context *context, void *groups)
{
    void *flags = GSIZE_TO_POINTER(context_jit_flags(context));
    g_tree_insert(groups, flags, GUINT_TO_POINTER(GPOINTER_TO_UINT(g_tree_lookup(groups, flags)) + 1));
}

static void print_flag_row(uint64_t flags, unsigned count, uint32_t total)
{
    printf("%8u %7.2f%% ", count, 100.0 * count / total);
    print_flags(flags);
    putchar('\n');
}

bool mcs_jit_flags(const McsJob *job, Error *error)
{
    g_autoptr(Deck) deck = deck_open(job->files[0], error);
    g_autoptr(GTree) groups = g_tree_new(compare_flags);
    if (!deck || !visit_contexts(job, deck, count_flags, groups, error)) {
        return false;
    }
    unsigned by_bit[64] = {0};
    printf("\nGrouped Flag Appearances (%" PRIu32 " contexts)\n\n%-16s %8s %8s  parsed\n",
           deck->context_count, "bits", "count", "percent");
    for (GTreeNode *node = g_tree_node_first(groups); node; node = g_tree_node_next(node)) {
        uint64_t flags = GPOINTER_TO_SIZE(g_tree_node_key(node));
        unsigned count = GPOINTER_TO_UINT(g_tree_node_value(node));
        printf("%016" PRIx64 " ", flags);
        print_flag_row(flags, count, deck->context_count);
        for (size_t bit = 0; bit < COUNT_OF(by_bit); bit++) {
            by_bit[bit] += flags >> bit & 1 ? count : 0;
        }
    }
    puts("\nIndividual Flag Appearances\n");
    for (size_t bit = 0; bit < COUNT_OF(by_bit); bit++) {
        if (by_bit[bit] > 0) {
            print_flag_row((uint64_t)1 << bit, by_bit[bit], deck->context_count);
        }
    }
    return true;
}

typedef struct {
    FILE *csv;
    GTree *calls; // from the name of each, in any of the deck's versions, to its count in the context at hand
    unsigned rows;
} Statistics;

static int compare_names(const void *left, const void *right, G_GNUC_UNUSED void *state)
{
    return strcmp(left, right);
}

static void write_statistics(uint32_t number, const Context *context, void *state)
{
    Statistics *statistics = state;
    for (size_t i = 0; i < context->asked.count; i++) {
        const Call *call = &context->session->interface->calls[context->asked.entries[i]->call];
        ++*(unsigned *)g_tree_lookup(statistics->calls, call->name);
    }
    csv_put_text(statistics->csv, context->head.name);
    fprintf(statistics->csv, ",%" PRIu32, number);
    for (GTreeNode *node = g_tree_node_first(statistics->calls); node; node = g_tree_node_next(node)) {
        unsigned *count = g_tree_node_value(node);
        fprintf(statistics->csv, ",%u", *count);
        *count = 0;
    }
    fputc('\n', statistics->csv);
    statistics->rows++;
}

bool mcs_statistics(const McsJob *job, Error *error)
{
    g_autoptr(Deck) deck = deck_open(job->files[0], error);
    bool may_write = deck && output_check_paths(&output_text_format, (char *[]){job->files[0], NULL},
                                                (const char *[]){job->files[1]}, 1, error);
    Output *output = may_write ? output_open(job->files[1], 0666, error) : NULL;
    if (!output) {
        return false;
    }
    g_autoptr(GTree) calls = g_tree_new_full(compare_names, NULL, NULL, g_free);
    for (size_t i = 0; i < deck->interfaces.count; i++) {
        const Interface *interface = deck->interfaces.items[i];
        for (size_t id = 0; id < interface->call_count; id++) {
            g_tree_insert(calls, (void *)interface->calls[id].name, g_new0(unsigned, 1));
        }
    }
    Statistics statistics = {output_stream(output), calls};
    fputs("Title,MC#", statistics.csv);
    for (GTreeNode *node = g_tree_node_first(calls); node; node = g_tree_node_next(node)) {
        fputc(',', statistics.csv);
        csv_put_text(statistics.csv, g_tree_node_key(node));
    }
    fputc('\n', statistics.csv);
    if (!visit_contexts(job, deck, write_statistics, &statistics, error)) {
        output_discard(output);
        return false;
    }
    log_line(LOG_INFO, "Loaded %u, Stat'd %u", deck->context_count, statistics.rows);
    return output_commit(output, error);
}

typedef struct {
    const char *prefix;
    const GArray *contexts;
    unsigned written;
} ListingFiles;

static bool write_listing(size_t index, const Outcome *outcome, void *state, Error *error)
{
    ListingFiles *listings = state;
    uint32_t number = g_array_index(listings->contexts, ContextRef, index).number;
    if (outcome->figures.verdict != VERDICT_COMPILED) {
        log_line(LOG_ERROR, "Method %u has no listing: %s: %s", number,
                 verdict_names[outcome->figures.verdict], outcome->detail);
        return true;
    }
    g_autofree char *path = g_strdup_printf("%s-%u.asm", listings->prefix, number);
    listings->written++;
    return output_write_file(path, outcome->printed, strlen(outcome->printed), 0666, error);
}

bool mcs_listings(const McsJob *job, Error *error)
{
    g_autoptr(GPtrArray) decks = deck_open_all((char *[]){job->files[0], NULL}, error);
    if (!decks) {
        return false;
    }
    uint32_t count = ((const Deck *)decks->pdata[0])->context_count;
    g_autoptr(GArray) contexts = mcs_select(job->set, false, count);
    g_autoptr(Side) side = side_new(&(SideRequest){0}, decks, contexts, error);
    g_autoptr(Side) lister = side ? side_for_listings(side, false) : NULL;
    for (guint i = 0; side && i < side_notes(side)->len; i++) {
        log_line(LOG_WARNING, "%s", (const char *)side_notes(side)->pdata[i]);
    }
    ListingFiles listings = {job->files[1], contexts};
    Replay replay = {(const ContextRef *)contexts->data, contexts->len, .visit = write_listing,
                     .state = &listings};
    if (!lister || !replay_run(lister, &(Crew){cores_available(), DEFAULT_TIMEOUT_SECONDS}, &replay, error)) {
        return false;
    }
    log_line(LOG_INFO, "Asm'd %u", listings.written);
    return listings.written == contexts->len ||
           FAIL_WITH(error, STATUS_FAILED, "some contexts have no listing");
}
