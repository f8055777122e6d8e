#include "deck/edit/merge_inputs.h"

#include "deck/check.h"
#include "deck/control.h"
#include "deck/packer.h"
#include "deck/spool_reader.h"
#include "os/folder.h"
#include "os/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

static bool is_spool_folder(const char *path)
{
    g_auto(GStrv) spools = folder_paths_ending(path, SPOOL_SUFFIX);
    return *spools != NULL;
}

static bool add_folder(const char *folder, GPtrArray *paths, GPtrArray *passed_over, Error *error)
{
    if (access(folder, R_OK | X_OK) != 0) {
        return FAIL(error, "%s: %s", folder, g_strerror(errno));
    }
    g_auto(GStrv) names = folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
        if (!is_folder && g_str_has_suffix(*name, ".deck")) {
            g_ptr_array_add(paths, g_steal_pointer(&path));
        } else if (is_folder && is_spool_folder(path)) {
            g_ptr_array_add(passed_over, g_steal_pointer(&path));
        } else if (is_folder && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                   !add_folder(path, paths, passed_over, error)) {
            return false;
        }
    }
    return true;
}

static bool add_path(const char *path, GPtrArray *paths, GPtrArray *passed_over, Error *error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR) || is_spool_folder(path)) {
        g_ptr_array_add(paths, g_strdup(path));
        return true;
    }
    guint before = paths->len;
    return add_folder(path, paths, passed_over, error) &&
           (paths->len > before || FAIL(error, "%s holds no .deck file and no recording", path));
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool add_operand(const char *operand, GPtrArray *paths, GPtrArray *passed_over, Error *error)
{
    if (g_file_test(operand, G_FILE_TEST_EXISTS) || !strpbrk(operand, "*?[")) {
        return add_path(operand, paths, passed_over, error);
    }
    // Sorted here, since glob sorts by the locale.
    glob_t matches;
    bool added =
        glob(operand, GLOB_NOSORT, NULL, &matches) == 0 || FAIL(error, "nothing matches %s", operand);
    if (added) {
        qsort((void *)matches.gl_pathv, matches.gl_pathc, sizeof *matches.gl_pathv, compare_paths);
    }
    for (size_t i = 0; added && i < matches.gl_pathc; i++) {
        added = add_path(matches.gl_pathv[i], paths, passed_over, error);
    }
    globfree(&matches);
    return added;
}

GPtrArray *merge_inputs_find(char *const *operands, GPtrArray *passed_over, Error *error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (; *operands; operands++) {
        if (!add_operand(*operands, paths, passed_over, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&paths);
}

static void copy_reported_losses(const char *directory, DeckWriter *writer)
{
    g_autofree char *path = g_build_filename(directory, CONTROL_FILE, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (file && g_mapped_file_get_length(file) >= sizeof(Control)) {
        pack_control_losses((const Control *)g_mapped_file_get_contents(file), directory, writer);
    }
}

// A spool is intact up to its first damaged record. Fails only for a spool of a later version.
static bool salvage_spool(const char *path, DeckWriter *writer, Losses *losses, Error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool is_supported = spool_check_version(descriptor, error);
    Error ignored;
    if (!is_supported) {
        error_prefix(error, "%s", path);
    } else if (descriptor < 0 || !pack_spool(descriptor, writer, &ignored)) {
        losses->may_be_more = true;
        deck_writer_note_loss(writer);
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return is_supported;
}

static bool salvage_spools(const char *path, DeckWriter *writer, Losses *losses, Error *error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        return salvage_spool(path, writer, losses, error);
    }
    g_auto(GStrv) paths = folder_paths_ending(path, SPOOL_SUFFIX);
    for (char **next = paths; *next; next++) {
        if (!salvage_spool(*next, writer, losses, error)) {
            return false;
        }
    }
    return true;
}

static bool is_spool(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool has_magic = descriptor >= 0 && file_is_spool(descriptor);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return has_magic;
}

// With `losses`, `folder` may also be one spool.
static Deck *open_spool_folder(const char *folder, Losses *losses, Error *error)
{
    FILE *stream = scratch_file_on_disk(error);
    if (!stream) {
        return NULL;
    }
    g_autoptr(DeckWriter) writer = deck_writer_new(stream);
    copy_reported_losses(folder, writer);
    bool packed =
        losses ? salvage_spools(folder, writer, losses, error) : pack_spool_folder(folder, writer, error);
    Deck *deck = packed && deck_writer_finish(writer, error) ? deck_open_stream(stream, folder, error) : NULL;
    fclose(stream);
    return deck;
}

Deck *merge_input_open(const char *path, Losses *losses, bool *is_original, Error *error)
{
    *is_original = false;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        return open_spool_folder(path, losses, error);
    }
    Deck *deck = deck_open(path, error);
    if (deck && (losses ? deck_check : deck_verify)(deck, error)) {
        *is_original = !deck->is_temporary;
        return deck;
    }
    deck_close(deck);
    return !losses          ? NULL
           : is_spool(path) ? open_spool_folder(path, losses, error)
                            : deck_salvage(path, losses, error);
}
