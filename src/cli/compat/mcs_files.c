// The verbs of mcs that make files from files. The content tells a deck from an upstream collection.
#include "cli/compat/mcs.h"
#include "cli/compat/superpmi_flags.h"
#include "cli/compat/superpmi_log.h"
#include "deck/check.h"
#include "deck/edit/extract.h"
#include "deck/edit/merge.h"
#include "deck/upstream_copy.h"
#include "deck/upstream_reader.h"
#include "deck/upstream_toc.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/output.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_empty(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size == 0;
}

// An empty file is an upstream collection of nothing.
static bool is_upstream(const char *path)
{
    return is_empty(path) || upstream_is_collection(path);
}

static void warn_of_unmatched(uint32_t count)
{
    if (count > 0) {
        log_line(LOG_WARNING, "%u of the numbers given %s past the last context", count,
                 count == 1 ? "is" : "are");
    }
}

static void tell_counts(uint64_t loaded, uint64_t saved)
{
    log_line(LOG_INFO, "Loaded %" G_GUINT64_FORMAT ", Saved %" G_GUINT64_FORMAT, loaded, saved);
}

static bool copy_upstream(const char *const *inputs, const char *output, UpstreamFilter filter, Error *error)
{
    UpstreamCounts counts;
    if (!upstream_copy(inputs, output, filter, &counts, error)) {
        return false;
    }
    warn_of_unmatched(counts.unmatched);
    // Upstream's -copy loads only what it saves.
    tell_counts(filter.selection && !filter.invert ? counts.saved : counts.loaded, counts.saved);
    return true;
}

static bool join(char *const *inputs, const char *output, bool drops_duplicates, bool thin, Error *error)
{
    g_autoptr(GPtrArray) decks = g_ptr_array_new();
    const char *collection = NULL;
    for (char *const *input = inputs; *input; input++) {
        if (upstream_is_collection(*input)) {
            collection = *input;
        } else if (is_empty(*input)) {
            log_line(LOG_WARNING, "%s is empty", *input);
        } else if (access(*input, R_OK) == 0) {
            g_ptr_array_add(decks, *input);
        } else {
            return FAIL(error, "%s: %s", *input, g_strerror(errno));
        }
    }
    if (decks->len == 0) {
        return copy_upstream((const char *const *)inputs, output,
                             (UpstreamFilter){.thin = thin, .drop_duplicates = drops_duplicates}, error);
    }
    if (collection) {
        return FAIL(error, "%s is a collection of upstream SuperPMI and %s is not, so they cannot be joined",
                    collection, (const char *)decks->pdata[0]);
    }
    Merged merged;
    if (!deck_merge(&(Merge){decks, thin, .keeps_duplicates = !drops_duplicates}, output, &merged, error)) {
        return false;
    }
    if (!merged.is_complete) {
        log_line(LOG_WARNING, "%s is " DECK_INCOMPLETE, output);
    }
    tell_counts(merged.size.contexts + merged.duplicates, merged.size.contexts);
    return true;
}

static bool is_same_path(const char *one, const char *other)
{
    g_autofree char *whole = g_canonicalize_filename(one, NULL);
    g_autofree char *other_whole = g_canonicalize_filename(other, NULL);
    return strcmp(whole, other_whole) == 0;
}

static bool find_in(const McsJob *job, const char *folder, const char *pattern, GPtrArray *paths,
                    Error *error)
{
    if (access(folder, R_OK | X_OK) != 0) {
        return FAIL(error, "%s: %s", folder, g_strerror(errno));
    }
    g_auto(GStrv) names = folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (fnmatch(pattern, *name, FNM_EXTMATCH) == 0 && !is_same_path(path, job->files[0])) {
                g_ptr_array_add(paths, g_steal_pointer(&path));
            }
        } else if (job->recurses && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                   !find_in(job, path, pattern, paths, error)) {
            return false;
        }
    }
    return true;
}

static bool find_inputs(const McsJob *job, const char *operand, GPtrArray *paths, Error *error)
{
    bool is_folder = g_file_test(operand, G_FILE_TEST_IS_DIR);
    if (!is_folder && g_file_test(operand, G_FILE_TEST_EXISTS)) {
        g_ptr_array_add(paths, g_strdup(operand));
        return true;
    }
    g_autofree char *folder = is_folder ? g_strdup(operand) : g_path_get_dirname(operand);
    guint before = paths->len;
    return find_in(job, folder, is_folder ? "*.@(mc|mch|deck)" : basename(operand), paths, error) &&
           (paths->len > before || FAIL(error, "there is nothing to merge in %s", operand));
}

bool mcs_merge(const McsJob *job, Error *error)
{
    // The shell has then expanded the pattern in one folder, and the subfolders would be left out.
    for (char **operand = job->files + 1; job->recurses && *operand; operand++) {
        if (g_file_test(*operand, G_FILE_TEST_IS_REGULAR)) {
            return FAIL(error, "-recursive takes a folder or a pattern in quotes, and %s is a file",
                        *operand);
        }
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char **operand = job->files + 1; *operand; operand++) {
        if (!find_inputs(job, *operand, paths, error)) {
            return false;
        }
    }
    log_line(LOG_VERBOSE, "Merging %u file%s into '%s'", paths->len, paths->len == 1 ? "" : "s",
             job->files[0]);
    g_ptr_array_add(paths, NULL);
    return join((char **)paths->pdata, job->files[0], job->drops_duplicates, job->thin, error);
}

bool mcs_remove_duplicates(const McsJob *job, Error *error)
{
    log_line(LOG_VERBOSE, "Removing duplicates from '%s', writing to '%s'", job->files[0], job->files[1]);
    return join((char *[]){job->files[0], NULL}, job->files[1], true, job->thin, error);
}

bool mcs_concat(const McsJob *job, Error *error)
{
    log_line(LOG_VERBOSE, "Concatenating '%s'+'%s' into %s", job->files[0], job->files[1], job->files[0]);
    // Scripts append to a file that is not there yet.
    return join(job->files + !g_file_test(job->files[0], G_FILE_TEST_EXISTS), job->files[0], false, job->thin,
                error);
}

GArray *mcs_select(const NumberSet *set, bool inverted, uint32_t count)
{
    GArray *contexts = g_array_new(FALSE, FALSE, sizeof(ContextRef));
    for (ContextRef context = {0, 1}; context.number <= count; context.number++) {
        if (!set || number_set_contains(set, context.number) != inverted) {
            g_array_append_val(contexts, context);
        }
    }
    warn_of_unmatched(set ? number_set_count(set) - (inverted ? count - contexts->len : contexts->len) : 0);
    return contexts;
}

static bool select_into_file(const McsJob *job, bool inverted, Error *error)
{
    char *inputs[] = {job->files[0], NULL};
    log_line(LOG_VERBOSE, "Reading from '%s' removing %s Indexes and writing into '%s'", *inputs,
             inverted ? "MC" : "Mc", job->files[1]);
    if (is_upstream(*inputs)) {
        return copy_upstream((const char *const *)inputs, job->files[1],
                             (UpstreamFilter){job->set, inverted, job->thin}, error);
    }
    g_autoptr(GPtrArray) decks = deck_open_all(inputs, error);
    if (!decks) {
        return false;
    }
    uint32_t count = ((const Deck *)decks->pdata[0])->context_count;
    g_autoptr(GArray) contexts = mcs_select(job->set, inverted, count);
    if (!deck_extract(&(Extraction){decks, (ContextRef *)contexts->data, contexts->len, job->thin},
                      job->files[1], NULL, error)) {
        return false;
    }
    tell_counts(inverted ? count : contexts->len, contexts->len);
    return true;
}

bool mcs_copy(const McsJob *job, Error *error)
{
    return select_into_file(job, false, error);
}

bool mcs_strip(const McsJob *job, Error *error)
{
    return select_into_file(job, true, error);
}

static bool fracture_deck(char *input, unsigned size, const char *prefix, bool thin, UpstreamCounts *counts,
                          Error *error)
{
    char *inputs[] = {input, NULL};
    g_autoptr(GPtrArray) decks = deck_open_all(inputs, error);
    if (!decks || !deck_verify(decks->pdata[0], error)) {
        return false;
    }
    g_autoptr(GArray) contexts = mcs_select(NULL, false, ((const Deck *)decks->pdata[0])->context_count);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    while ((uint64_t)paths->len * size < contexts->len) {
        g_ptr_array_add(paths, upstream_piece_path(prefix, paths->len));
    }
    *counts = (UpstreamCounts){.saved = contexts->len, .files = paths->len};
    bool written =
        output_check_paths(&deck_output_format, inputs, (const char *const *)paths->pdata, paths->len, error);
    for (guint i = 0; written && i < paths->len; i++) {
        Extraction piece = {decks, &g_array_index(contexts, ContextRef, (size_t)i * size),
                            MIN(size, contexts->len - i * size), thin};
        written = deck_extract(&piece, paths->pdata[i], NULL, error);
    }
    return written;
}

bool mcs_fracture(const McsJob *job, Error *error)
{
    char *input = job->files[1];
    unsigned size;
    UpstreamCounts counts;
    if (!flags_to_count("fracture", job->files[0], G_MAXINT, &size, error) ||
        !(is_upstream(input) ? upstream_fracture(input, size, job->files[2], job->thin, &counts, error)
                             : fracture_deck(input, size, job->files[2], job->thin, &counts, error))) {
        return false;
    }
    log_line(LOG_INFO, "Output fileCount %u", counts.files);
    return true;
}

bool mcs_check(const McsJob *job, Error *error)
{
    const char *path = job->files[0];
    log_line(LOG_VERBOSE, "Checking the integrity of '%s'", path);
    uint64_t start = clock_nanoseconds();
    g_autoptr(Deck) deck = NULL;
    uint32_t count = 0;
    if (is_upstream(path) ? !upstream_check(path, &count, error)
                          : !(deck = deck_open(path, error)) || !deck_check(deck, error)) {
        return false;
    }
    count = deck ? deck->context_count : count;
    log_line(LOG_INFO, "Checked the integrity of %u methodContexts at %.0f per second", count,
             count * 1e9 / (double)(clock_nanoseconds() - start + 1));
    return true;
}

bool mcs_index(const McsJob *job, Error *error)
{
    const char *path = job->files[0];
    log_line(LOG_VERBOSE, "Indexing from '%s' into '%s.mct'", path, path);
    g_autoptr(Deck) deck = NULL;
    uint32_t count = 0;
    if (is_upstream(path) ? !upstream_toc_write(path, &count, error)
                          : !(deck = deck_open(path, error)) || !upstream_toc_write_deck(deck, error)) {
        return false;
    }
    count = deck ? deck->context_count : count;
    log_line(LOG_INFO, "Loaded %u, added %u to Table of Contents", count, count);
    return true;
}

bool mcs_dump_index(const McsJob *job, Error *error)
{
    return upstream_toc_dump(job->files[0], stdout, error);
}
