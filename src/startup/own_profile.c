#include "startup/own_profile.h"

#include "dotnet/bytes.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MEMBER_REFERENCE_NAME_COLUMN = 1,
    // The runtime writes a recording that lasts until exit at the start of its shutdown.
    MAX_SHUTDOWN_MICROSECONDS = 100 * 1000,
};

static bool is_start_method(const char *name)
{
    return strcmp(name, "StartProfile") == 0 || strcmp(name, "StartProfileOptimization") == 0;
}

static bool refers_to_start_method(const Assembly *assembly)
{
    const Metadata *metadata = &assembly->metadata;
    for (uint32_t row = 1; row <= metadata->tables[TABLE_MEMBER_REFERENCE].row_count; row++) {
        if (is_start_method(
                metadata_string(metadata, TABLE_MEMBER_REFERENCE, row, MEMBER_REFERENCE_NAME_COLUMN))) {
            return true;
        }
    }
    return false;
}

bool own_profile_is_referenced(const Application *application)
{
    for (size_t i = 0; i < application->count; i++) {
        const Assembly *assembly = application_assembly(application, i);
        if (assembly && !application->modules[i].is_shared && refers_to_start_method(assembly)) {
            return true;
        }
    }
    return false;
}

static bool lists_start_method(const StartupProfile *profile, const Application *application)
{
    for (guint i = 0; i < profile->entries->len; i++) {
        const StartupEntry *entry = startup_entry(profile, i);
        const Assembly *assembly = application_assembly(application, entry->module);
        if (entry->kind == ENTRY_METHOD && assembly && strcmp(assembly->name, CORE_LIBRARY_NAME) == 0 &&
            is_start_method(assembly_method_name(assembly, entry->row))) {
            return true;
        }
    }
    return false;
}

static bool was_written_before_shutdown(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return false;
    }
    gint64 write_time = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
    return g_get_real_time() - write_time > MAX_SHUTDOWN_MICROSECONDS;
}

bool own_profile_ended_recording(const StartupProfile *profile, const Launch *launch, char *const *command)
{
    bool was_written_early = was_written_before_shutdown(launch->profile_path);
    g_autoptr(Application) application = application_of_command(profile, command);
    if (!application) {
        application = application_in_folders(profile, NULL);
    }
    // An optimized caller inlines the method, which the profile then does not list.
    return lists_start_method(profile, application) ||
           (was_written_early && own_profile_is_referenced(application));
}
