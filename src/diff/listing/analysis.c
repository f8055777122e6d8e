#include "diff/listing/analysis.h"

#include "base/hash.h"
#include "os/cores.h"

#include <string.h>

// One file to read, on a thread of its own.
typedef struct {
    char *path;
    Listing **listing;
    bool from_folder;
    Error *error; // where it failed
} Job;

static void job_free(void *pointer)
{
    Job *job = pointer;
    g_free(job->path);
    g_free(job->error);
    g_free(job);
}

static void run_job(void *pointer, G_GNUC_UNUSED void *unused)
{
    Job *job = pointer;
    Error error;
    *job->listing = listing_read(job->path, &error);
    if (!*job->listing) {
        job->error = g_memdup2(&error, sizeof error);
    } else if (job->from_folder) {
        listing_close(*job->listing);
    }
}

static void file_pair_free(void *pointer)
{
    FilePair *file = pointer;
    g_free(file->name);
    listing_free(file->base);
    listing_free(file->diff);
    g_free(file);
}

typedef struct {
    const AnalysisInput *input;
    GPtrArray *files;
    GHashTable *file_by_name;
    GPtrArray *jobs;
} Search;

static const char *pattern_of(const AnalysisInput *input)
{
    return input->file_pattern ? input->file_pattern : "*.dasm";
}

static void add_file(Search *search, bool is_diff, const char *name, const char *path, bool from_folder)
{
    FilePair *file = g_hash_table_lookup(search->file_by_name, name);
    if (!file) {
        file = g_new0(FilePair, 1);
        file->name = g_strdup(name);
        g_ptr_array_add(search->files, file);
        g_hash_table_insert(search->file_by_name, file->name, file);
    }
    Job job = {g_strdup(path), is_diff ? &file->diff : &file->base, from_folder};
    g_ptr_array_add(search->jobs, g_memdup2(&job, sizeof job));
}

static bool add_folder(Search *search, bool is_diff, const char *folder, const char *prefix, Error *error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &cause);
    if (!entries) {
        return FAIL(error, "%s", cause->message);
    }
    for (const char *entry; (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        g_autofree char *name = g_build_filename(prefix, entry, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (g_pattern_match_simple(pattern_of(search->input), entry)) {
                add_file(search, is_diff, name, path, true);
            }
        } else if (search->input->recursive && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                   !add_folder(search, is_diff, path, name, error)) {
            return false;
        }
    }
    return true;
}

static bool find_files(Search *search, Error *error)
{
    const char *paths[] = {search->input->base, search->input->diff};
    bool is_folder[2];
    for (size_t side = 0; side < 2; side++) {
        if (!g_file_test(paths[side], G_FILE_TEST_EXISTS)) {
            return FAIL(error, "there is no file or folder %s", paths[side]);
        }
        is_folder[side] = g_file_test(paths[side], G_FILE_TEST_IS_DIR);
    }
    if (is_folder[0] && is_folder[1]) {
        return add_folder(search, false, paths[0], "", error) &&
               add_folder(search, true, paths[1], "", error);
    }
    // Against a folder, a file pairs with its namesake there.
    g_autofree char *name = g_path_get_basename(paths[is_folder[0]]);
    for (size_t side = 0; side < 2; side++) {
        g_autofree char *path = g_build_filename(paths[side], is_folder[side] ? name : NULL, NULL);
        add_file(search, side == 1, name, path, false);
    }
    return true;
}

static bool read_files(GPtrArray *jobs, Error *error)
{
    GThreadPool *pool = g_thread_pool_new(run_job, NULL, (int)cores_available(), TRUE, NULL);
    for (guint i = 0; i < jobs->len; i++) {
        g_thread_pool_push(pool, jobs->pdata[i], NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = jobs->pdata[i];
        if (job->error) {
            *error = *job->error;
            return false;
        }
    }
    return true;
}

static bool check_side(const Search *search, bool is_diff, Error *error)
{
    const char *path = is_diff ? search->input->diff : search->input->base;
    bool has_file = false;
    for (guint i = 0; i < search->files->len; i++) {
        const FilePair *file = search->files->pdata[i];
        const Listing *listing = is_diff ? file->diff : file->base;
        if (listing && listing->methods->len > 0) {
            return true;
        }
        has_file |= listing != NULL;
    }
    return has_file
               ? FAIL(error, "nothing to compare: %s has no \"; Assembly listing for method\"", path)
               : FAIL(error, "nothing to compare: %s has no file named %s", path, pattern_of(search->input));
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(const FilePair *const *)left)->name, (*(const FilePair *const *)right)->name);
}

// An editor or a terminal may have changed one side's spaces to tabs, or its indentation.
static bool may_differ_in_spacing(const Listing *base, const Listing *diff)
{
    return base && diff &&
           (base->has_tabs || diff->has_tabs || base->indentation_width != diff->indentation_width);
}

GPtrArray *analysis_read(const AnalysisInput *input, Error *error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(file_pair_free);
    g_autoptr(GHashTable) file_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free);
    Search search = {input, files, file_by_name, jobs};
    if (!find_files(&search, error) || !read_files(jobs, error) || !check_side(&search, false, error) ||
        !check_side(&search, true, error)) {
        return NULL;
    }
    for (guint i = 0; i < files->len; i++) {
        FilePair *file = files->pdata[i];
        if (may_differ_in_spacing(file->base, file->diff) &&
            !(listing_ignore_spacing(file->base, error) && listing_ignore_spacing(file->diff, error))) {
            return NULL;
        }
    }
    g_ptr_array_sort(files, compare_names);
    return g_steal_pointer(&files);
}

char **analysis_paths(const GPtrArray *files)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (guint i = 0; i < files->len; i++) {
        const FilePair *file = files->pdata[i];
        const Listing *sides[] = {file->base, file->diff};
        for (size_t side = 0; side < 2; side++) {
            if (sides[side]) {
                g_strv_builder_add(paths, sides[side]->path);
            }
        }
    }
    return g_strv_builder_end(paths);
}

// What two methods must have in common to pair, from the most to the least.
typedef enum {
    SAME_CODE,
    SAME_BUT_FOR_ADDRESSES,
    SAME_NAME,
    LIKENESS_COUNT,
} Likeness;

typedef struct {
    uint64_t key;
    guint index;
} Unpaired;

static int compare_candidates(const void *left, const void *right)
{
    uint64_t left_key = ((const Unpaired *)left)->key;
    uint64_t right_key = ((const Unpaired *)right)->key;
    return (left_key > right_key) - (left_key < right_key);
}

// The methods that have no partner yet, by key and then in the file's order.
static GArray *candidates_of(const Listing *listing, const ListedMethod *const *partners, Likeness likeness)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Unpaired));
    for (guint i = 0; i < listing->methods->len; i++) {
        const ListedMethod *method = listing_method(listing, i);
        if (partners[i] || (method->fault != LISTING_WHOLE && likeness != SAME_NAME)) {
            continue;
        }
        uint64_t seed = likeness == SAME_CODE ? method->code_hash : method->masked_hash;
        seed = XXH3_64bits_withSeed(method->metrics.values, sizeof method->metrics.values, seed);
        Unpaired candidate = {
            XXH3_64bits_withSeed(method->name, strlen(method->name), likeness == SAME_NAME ? 0 : seed), i};
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);
    return candidates;
}

static void pair_alike(const FilePair *file, const ListedMethod **of_base, const ListedMethod **of_diff,
                       Likeness likeness)
{
    g_autoptr(GArray) bases = candidates_of(file->base, of_base, likeness);
    g_autoptr(GArray) diffs = candidates_of(file->diff, of_diff, likeness);
    for (guint b = 0, d = 0; b < bases->len && d < diffs->len;) {
        const Unpaired *base = &g_array_index(bases, Unpaired, b);
        const Unpaired *diff = &g_array_index(diffs, Unpaired, d);
        if (base->key == diff->key) {
            of_base[base->index] = listing_method(file->diff, diff->index);
            of_diff[diff->index] = listing_method(file->base, base->index);
        }
        b += base->key <= diff->key;
        d += diff->key <= base->key;
    }
}

GArray *analysis_pair_methods(const FilePair *file)
{
    guint base_count = file->base ? file->base->methods->len : 0;
    guint diff_count = file->diff ? file->diff->methods->len : 0;
    const ListedMethod **of_base = g_new0(const ListedMethod *, base_count);
    const ListedMethod **of_diff = g_new0(const ListedMethod *, diff_count);
    for (Likeness likeness = SAME_CODE; likeness < LIKENESS_COUNT && file->base && file->diff; likeness++) {
        pair_alike(file, of_base, of_diff, likeness);
    }
    GArray *pairs = g_array_sized_new(FALSE, FALSE, sizeof(MethodPair), base_count);
    for (guint i = 0; i < base_count; i++) {
        MethodPair pair = {listing_method(file->base, i), of_base[i]};
        g_array_append_val(pairs, pair);
    }
    for (guint i = 0; i < diff_count; i++) {
        if (!of_diff[i]) {
            MethodPair pair = {NULL, listing_method(file->diff, i)};
            g_array_append_val(pairs, pair);
        }
    }
    g_free(of_base);
    g_free(of_diff);
    return pairs;
}
