#include "dotnet/tags.h"

#include "os/folder.h"
#include "os/output.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

static const char version_file[] = "version";

// With no tag, the folder that holds them all.
static char *tag_folder(const char *tag)
{
    return g_build_filename(g_get_user_data_dir(), "jitdeck", "jits", tag, NULL);
}

// Names that start with a dot are for unfinished installs.
static bool is_tag_name(const char *text)
{
    return *text && *text != '.' && *text != '-' && !strchr(text, '/');
}

char *tags_find(const char *tag)
{
    g_autofree char *folder = tag_folder(tag);
    return is_tag_name(tag) && g_file_test(folder, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&folder) : NULL;
}

char **tags_names(void)
{
    g_autofree char *parent = tag_folder(NULL);
    g_auto(GStrv) names = folder_names(parent);
    g_autoptr(GStrvBuilder) tags = g_strv_builder_new();
    for (char **name = names; *name; name++) {
        g_autofree char *folder = tags_find(*name);
        if (folder) {
            g_strv_builder_add(tags, *name);
        }
    }
    return g_strv_builder_end(tags);
}

char *tags_version(const char *tag)
{
    g_autofree char *folder = tag_folder(tag);
    g_autofree char *path = g_build_filename(folder, version_file, NULL);
    char *version;
    return g_file_get_contents(path, &version, NULL, NULL) ? g_strstrip(version) : NULL;
}

static GBytes *read_file(const char *path, Error *error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &cause);
    if (!file) {
        error_set(error, STATUS_BAD_INPUT, "%s", cause->message);
        return NULL;
    }
    return g_mapped_file_get_bytes(file);
}

static bool holds_already(const char *folder, const TagFile *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Error unread;
        g_autofree char *path = g_build_filename(folder, files[i].name, NULL);
        g_autoptr(GBytes) installed = read_file(path, &unread);
        g_autoptr(GBytes) wanted = read_file(files[i].source, &unread);
        if (!installed || !wanted || !g_bytes_equal(installed, wanted)) {
            return false;
        }
    }
    return true;
}

static bool fill(const char *folder, const TagFile *files, size_t count, const char *version, Error *error)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(folder, files[i].name, NULL);
        g_autoptr(GBytes) bytes = read_file(files[i].source, error);
        if (!bytes ||
            !output_write_file(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0666, error)) {
            return false;
        }
    }
    g_autofree char *path = g_build_filename(folder, version_file, NULL);
    return !version || output_write_file(path, version, strlen(version), 0666, error);
}

bool tags_create(const char *tag, const TagFile *files, size_t count, const char *version, bool replace,
                 Error *error)
{
    if (!is_tag_name(tag)) {
        return FAIL(error, "'%s' cannot be a tag: a tag has no '/', and starts with neither '.' nor '-'",
                    tag);
    }
    g_autofree char *existing = tags_find(tag);
    if (existing && !replace) {
        return holds_already(existing, files, count) ||
               FAIL(error, "the tag '%s' names another JIT: add --force to replace it", tag);
    }
    g_autofree char *parent = tag_folder(NULL);
    g_autofree char *staged = tag_folder(".partial-XXXXXX");
    if (g_mkdir_with_parents(parent, 0700) != 0 || !g_mkdtemp(staged)) {
        return FAIL(error, "cannot write in %s: %s", parent, g_strerror(errno));
    }
    g_autofree char *folder = tag_folder(tag);
    bool created =
        fill(staged, files, count, version, error) &&
        (folder_swap_in(staged, folder) || FAIL(error, "cannot write %s: %s", folder, g_strerror(errno)));
    folder_remove(staged);
    return created;
}

bool tags_remove(const char *tag, Error *error)
{
    g_autofree char *folder = tags_find(tag);
    if (!folder) {
        return FAIL(error, "there is no tag '%s'", tag);
    }
    return folder_remove(folder) || FAIL(error, "cannot remove %s: %s", folder, g_strerror(errno));
}
