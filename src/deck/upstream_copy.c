#include "deck/upstream_copy.h"

#include "deck/deck_file.h"
#include "deck/upstream_reader.h"
#include "os/output.h"

#include <inttypes.h>

// Like a deck, a collection holds strings and IL that may be secret.
enum {
    COLLECTION_MODE = 0600
};

typedef struct {
    UpstreamFilter filter;
    UpstreamCounts *counts;
    Output *output;
    GHashTable *seen; // of XXH128_hash_t
} Copy;

static guint hash_bucket(const void *hash)
{
    return (guint)((const XXH128_hash_t *)hash)->low64;
}

static gboolean hashes_equal(const void *left, const void *right)
{
    return XXH128_cmp(left, right) == 0;
}

static bool is_first_sight(Copy *copy, const UpstreamRecord *record)
{
    XXH128_hash_t hash = upstream_record_hash(record);
    return g_hash_table_add(copy->seen, g_memdup2(&hash, sizeof hash));
}

static bool copy_record(UpstreamRecord *record, void *context, G_GNUC_UNUSED Error *error)
{
    Copy *copy = context;
    const UpstreamFilter *filter = &copy->filter;
    uint32_t number = ++copy->counts->loaded;
    bool selected = !filter->selection || number_set_contains(filter->selection, number);
    copy->counts->unmatched -= filter->selection && selected;
    if (selected == filter->invert) {
        return true;
    }
    if (filter->thin) {
        upstream_record_thin(record);
    }
    if (!filter->drop_duplicates || is_first_sight(copy, record)) {
        fwrite(record->bytes, 1, record->size, output_stream(copy->output));
        copy->counts->saved++;
    }
    return true;
}

static bool finish_file(Copy *copy, Error *error)
{
    if (!copy->output) {
        return true;
    }
    copy->counts->files++;
    return output_commit(g_steal_pointer(&copy->output), error);
}

bool upstream_copy(const char *const *inputs, const char *output, UpstreamFilter filter,
                   UpstreamCounts *counts, Error *error)
{
    if (!output_check_format(&deck_output_format, output, error)) {
        return false;
    }
    *counts = (UpstreamCounts){.unmatched = filter.selection ? number_set_count(filter.selection) : 0};
    g_autoptr(GHashTable) seen = g_hash_table_new_full(hash_bucket, hashes_equal, g_free, NULL);
    Copy copy = {filter, counts, output_open(output, COLLECTION_MODE, error), seen};
    if (!copy.output) {
        return false;
    }
    for (; *inputs; inputs++) {
        if (!upstream_read(*inputs, copy_record, &copy, error)) {
            output_discard(copy.output);
            return false;
        }
    }
    return finish_file(&copy, error);
}

typedef struct {
    Copy copy;
    uint32_t contexts_per_file;
    const char *prefix;
} Fracture;

char *upstream_piece_path(const char *prefix, uint32_t index)
{
    return g_strdup_printf("%s-%05" PRIu32 ".mch", prefix, index);
}

static bool fracture_record(UpstreamRecord *record, void *context, Error *error)
{
    Fracture *fracture = context;
    Copy *copy = &fracture->copy;
    if ((record->number - 1) % fracture->contexts_per_file == 0) {
        if (!finish_file(copy, error)) {
            return false;
        }
        g_autofree char *path = upstream_piece_path(fracture->prefix, copy->counts->files);
        copy->output = output_open(path, COLLECTION_MODE, error);
    }
    return copy->output && copy_record(record, copy, error);
}

bool upstream_fracture(const char *input, uint32_t contexts_per_file, const char *prefix, bool thin,
                       UpstreamCounts *counts, Error *error)
{
    if (contexts_per_file == 0) {
        return FAIL(error, "each piece needs at least one context");
    }
    uint32_t total;
    if (!upstream_check(input, &total, error)) {
        return false;
    }
    for (uint32_t piece = 0; (uint64_t)piece * contexts_per_file < total; piece++) {
        g_autofree char *path = upstream_piece_path(prefix, piece);
        if (output_would_replace(path, input)) {
            return FAIL(error, "the piece %s would replace the input: choose another prefix", path);
        }
        if (!output_check_format(&deck_output_format, path, error)) {
            return false;
        }
    }
    *counts = (UpstreamCounts){0};
    Fracture fracture = {{.filter.thin = thin, .counts = counts}, contexts_per_file, prefix};
    if (!upstream_read(input, fracture_record, &fracture, error)) {
        output_discard(fracture.copy.output);
        return false;
    }
    return finish_file(&fracture.copy, error);
}
