#include "startup/recorded_files.h"

#include "dotnet/bundle.h"
#include "os/address_space.h"
#include "os/parts.h"
#include "startup/application.h"

#include <string.h>

enum {
    // Marks a reference assembly, which a compiler maps under the name of the real one.
    FLAGS_NO_PLATFORM = 0x70,
};

// The application's folders, then the recorded runtime's, then those of its other frameworks.
static GPtrArray *folders_to_search(const Session *session, char *const *own)
{
    GPtrArray *folders = application_own_folders(own);
    char *runtime = g_path_get_dirname(session->jit_path);
    g_ptr_array_add(folders, runtime);
    g_autoptr(Assembly) core = assembly_open_in(runtime, CORE_LIBRARY_NAME);
    unsigned major = core ? core->build.version[0] : 0;
    g_autofree char *host = g_build_filename(runtime, "..", "..", "..", "dotnet", NULL);
    g_ptr_array_extend_and_steal(folders, application_framework_folders(host, major));
    g_ptr_array_extend_and_steal(folders, application_framework_folders(NULL, major));
    return folders;
}

static Assembly *open_build(const GPtrArray *folders, const char *recorded_path, uint64_t stamp)
{
    g_autofree char *file = g_path_get_basename(recorded_path);
    g_autofree char *path = g_strdup(recorded_path);
    for (guint i = 0; !g_file_test(path, G_FILE_TEST_IS_REGULAR) || assembly_file_stamp(path) != stamp; i++) {
        if (i == folders->len) {
            return NULL;
        }
        g_free(path);
        path = g_build_filename(folders->pdata[i], file, NULL);
    }
    return assembly_open(path);
}

static void add_listed(RecordedFiles *files, const char *path, uint64_t stamp)
{
    g_autoptr(Assembly) assembly = open_build(files->folders, path, stamp);
    if (!assembly) {
        g_autoptr(Assembly) other = assembly_open(path);
        if (other) {
            g_hash_table_insert(files->rebuilt, g_strdup(other->name), g_strdup(path));
        }
        return;
    }
    // A deck names assemblies, not their files. Of two, the runtime's player loads the application's own,
    // and a plug-in's copy usually lies deeper.
    const Assembly *namesake = g_hash_table_lookup(files->assemblies, assembly->name);
    if ((assembly->build.flags & FLAGS_NO_PLATFORM) == FLAGS_NO_PLATFORM ||
        (namesake && strlen(namesake->path) <= strlen(assembly->path))) {
        return;
    }
    char *name = g_strdup(assembly->name);
    if (assembly->metadata.has_entry_point && !namesake && strcmp(name, HELPER_ASSEMBLY) != 0) {
        g_ptr_array_add(files->programs, g_strdup(name));
    }
    g_hash_table_insert(files->assemblies, name, g_steal_pointer(&assembly));
}

RecordedFiles *recorded_files_new(const Session *session, char *const *folders)
{
    RecordedFiles *files = g_new(RecordedFiles, 1);
    *files = (RecordedFiles){
        .assemblies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)assembly_free),
        .rebuilt = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .folders = folders_to_search(session, folders),
        .programs = g_ptr_array_new_with_free_func(g_free),
        .bundles = application_open_bundles(session->assemblies.size > 0 ? NULL : folders),
        .are_listed = session->assemblies.size > 0,
    };
    Cursor list = cursor_over(session->assemblies);
    while (!list.failed && cursor_left(&list) > 0) {
        uint64_t stamp = cursor_fixed64(&list);
        add_listed(files, cursor_text(&list), stamp);
    }
    return files;
}

void recorded_files_free(RecordedFiles *files)
{
    g_hash_table_unref(files->assemblies);
    g_hash_table_unref(files->rebuilt);
    g_ptr_array_unref(files->folders);
    g_ptr_array_unref(files->bundles);
    g_ptr_array_unref(files->programs);
    g_free(files);
}

Assembly *recorded_files_find(RecordedFiles *files, const char *name)
{
    if (!files->are_listed && !g_hash_table_contains(files->assemblies, name)) {
        Assembly *assembly = NULL;
        for (guint i = 0; i < files->bundles->len && !assembly; i++) {
            assembly = bundle_open_assembly(files->bundles->pdata[i], name);
        }
        for (guint i = 0; i < files->folders->len && !assembly; i++) {
            assembly = assembly_open_in(files->folders->pdata[i], name);
        }
        g_hash_table_insert(files->assemblies, g_strdup(name), assembly);
    }
    return g_hash_table_lookup(files->assemblies, name);
}
