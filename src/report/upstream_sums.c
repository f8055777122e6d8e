#include "report/upstream_sums.h"

#include "diff/text_diff.h"

#include <inttypes.h>
#include <string.h>

static void file_sum_free(void *pointer)
{
    FileSum *file = pointer;
    g_ptr_array_unref(file->methods);
    g_free(file);
}

static const Listing *side_of(const FilePair *pair, size_t side)
{
    return side == SIDE_BASE ? pair->base : pair->diff;
}

static void find_faults(UpstreamSums *sums, const Listing *listing, GHashTable *damaged)
{
    for (guint i = 0; listing && i < listing->methods->len; i++) {
        const ListedMethod *method = listing_method(listing, i);
        if (method->fault != LISTING_WHOLE) {
            g_hash_table_add(damaged, (char *)method->name);
            g_ptr_array_add(sums->faults,
                            g_strdup_printf("%s:%" PRIu64 ": the listing of %s %s, and is left out",
                                            listing->path, method->line,
                                            *method->name ? method->name : "a method",
                                            listing_fault_words(method->fault)));
        }
    }
}

static void add_method(UpstreamSums *sums, FileSum *file, GHashTable *by_name, size_t side,
                       const ListedMethod *method)
{
    MethodSum *sum = g_hash_table_lookup(by_name, method->name);
    if (!sum) {
        sum = g_new0(MethodSum, 1);
        sum->name = method->name;
        sum->file = file->name;
        g_hash_table_insert(by_name, (char *)sum->name, sum);
        g_ptr_array_add(file->methods, sum);
    }
    sums->paired += ++sum->copies[side] == 1 && method_sum_is_paired(sum);
    sums->present[side] |= method->metrics.present;
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        sum->values[side][i] += method->metrics.values[i];
    }
}

static FileSum *sum_files(UpstreamSums *sums, const char *name, void *const *pairs, size_t pair_count)
{
    FileSum *file = g_new0(FileSum, 1);
    file->name = name;
    file->methods = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(sums->files, file);
    g_autoptr(GHashTable) damaged = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < pair_count * SIDE_COUNT; i++) {
        find_faults(sums, side_of(pairs[i % pair_count], i / pair_count), damaged);
    }
    for (size_t i = 0; i < pair_count * SIDE_COUNT; i++) {
        size_t side = i / pair_count;
        const Listing *listing = side_of(pairs[i % pair_count], side);
        for (guint index = 0; listing && index < listing->methods->len; index++) {
            const ListedMethod *method = listing_method(listing, index);
            if (g_hash_table_size(damaged) == 0 || !g_hash_table_contains(damaged, method->name)) {
                add_method(sums, file, by_name, side, method);
            }
        }
    }
    return file;
}

UpstreamSums *upstream_sums_new(const GPtrArray *files, const char *one_name)
{
    UpstreamSums *sums = g_new0(UpstreamSums, 1);
    sums->files = g_ptr_array_new_with_free_func(file_sum_free);
    sums->faults = g_ptr_array_new_with_free_func(g_free);
    if (one_name) {
        sum_files(sums, one_name, files->pdata, files->len);
        return sums;
    }
    for (guint i = 0; i < files->len; i++) {
        const FilePair *pair = files->pdata[i];
        if (pair->base && pair->diff) {
            sum_files(sums, pair->name, files->pdata + i, 1)->pair = pair;
        }
    }
    return sums;
}

void upstream_sums_free(UpstreamSums *sums)
{
    g_ptr_array_unref(sums->files);
    g_ptr_array_unref(sums->faults);
    g_free(sums);
}

static bool read_alike(const ListedMethod *base, const ListedMethod *diff)
{
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        if (base->metrics.values[i] != diff->metrics.values[i]) {
            return false;
        }
    }
    return base->code_hash == diff->code_hash && base->comment_hash == diff->comment_hash &&
           strcmp(base->name, diff->name) == 0;
}

bool file_pair_differs_in_text(const FilePair *file)
{
    if (!file->base || !file->diff) {
        return false;
    }
    bool differs = file->base->methods->len != file->diff->methods->len;
    for (guint i = 0; !differs && i < file->base->methods->len; i++) {
        differs = !read_alike(listing_method(file->base, i), listing_method(file->diff, i));
    }
    return differs;
}

bool file_pair_count_changed_lines(const FilePair *file, size_t *count, Error *error)
{
    g_autoptr(GArray) pairs = analysis_pair_methods(file);
    *count = 0;
    for (guint i = 0; i < pairs->len; i++) {
        const MethodPair *pair = &g_array_index(pairs, MethodPair, i);
        if (!pair->base || !pair->diff || pair->base->fault != LISTING_WHOLE ||
            pair->diff->fault != LISTING_WHOLE || pair->base->masked_hash == pair->diff->masked_hash) {
            continue;
        }
        g_autofree char *base = listing_method_text(file->base, pair->base, error);
        g_autofree char *diff = base ? listing_method_text(file->diff, pair->diff, error) : NULL;
        if (!diff) {
            return false;
        }
        g_autofree char *lines = text_diff(base, diff, 0);
        for (const char *line = lines; *line; line = strchr(line, '\n') + 1) {
            *count += *line != '@';
        }
    }
    listing_close(file->base);
    listing_close(file->diff);
    return text_diff_has_worked(error);
}
