#include "startup/stock.h"

#include "os/folder.h"
#include "startup/profile_file.h"

#include <string.h>

#define LAUNCH_PREFIX "run"

enum {
    // Longer runs gain little more, and waste more where the application has started up in the middle of one.
    LONG_RUN = 4 * STOCK_BATCH,
};

// The player goes backwards through a batch until it meets the application, and there one waits for the
// other. Every dependency ends a batch. So load a run's modules first, and then list its batches last to
// first.
void stock_lengthen_runs(StartupProfile *profile)
{
    StartupEntry methods[LONG_RUN];
    guint count = 0;
    guint written = 0;
    for (guint i = 0; i < profile->entries->len; i++) {
        const StartupEntry entry = *startup_entry(profile, i);
        *(entry.kind == ENTRY_METHOD ? &methods[count++] : startup_entry(profile, written++)) = entry;
        bool ends_run = count == LONG_RUN || i + 1 == profile->entries->len;
        while (ends_run && count > 0) {
            guint size = MIN(count, (guint)STOCK_BATCH);
            count -= size;
            memcpy(startup_entry(profile, written), &methods[count], size * sizeof *methods);
            written += size;
        }
    }
}

Launch *launch_new(Error *error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *folder = g_dir_make_tmp("jitdeck-startup-XXXXXX", &cause);
    if (!folder) {
        error_set(error, STATUS_BAD_INPUT, "%s", cause->message);
        return NULL;
    }
    Launch *launch = g_new(Launch, 1);
    launch->folder = g_canonicalize_filename(folder, NULL); // the command may change its directory
    launch->profile_path = g_build_filename(launch->folder, LAUNCH_PREFIX STOCK_SUFFIX, NULL);
    launch->environment = g_environ_unsetenv(g_get_environ(), STOCK_PREFIX_VARIABLE);
    launch->environment = g_environ_unsetenv(launch->environment, "COMPlus_MultiCoreJitProfile");
    return launch;
}

void launch_free(Launch *launch)
{
    if (launch) {
        folder_remove(launch->folder);
        g_free(launch->folder);
        g_free(launch->profile_path);
        g_strfreev(launch->environment);
        g_free(launch);
    }
}

void launch_set(Launch *launch, const char *variable, const char *value)
{
    launch->environment = g_environ_setenv(launch->environment, variable, value, TRUE);
}

bool launch_write(const char *path, const GByteArray *bytes, Error *error)
{
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(path, (const char *)bytes->data, bytes->len, G_FILE_SET_CONTENTS_NONE,
                                    0600, &cause) ||
           FAIL(error, "%s", cause->message);
}

bool launch_use_stock(Launch *launch, const StartupProfile *profile, bool records, Error *error)
{
    g_autoptr(GByteArray) bytes = profile ? startup_profile_serialise(profile) : NULL;
    if (bytes && !launch_write(launch->profile_path, bytes, error)) {
        return false;
    }
    g_autofree char *prefix = g_build_filename(launch->folder, LAUNCH_PREFIX, NULL);
    launch_set(launch, STOCK_PREFIX_VARIABLE, prefix);
    launch_set(launch, STOCK_READ_ONLY_VARIABLE, records ? "0" : "1");
    if (records) {
        // Otherwise a build machine with one core records nothing.
        launch_set(launch, "DOTNET_MultiCoreJitMinNumCpus", "1");
    }
    return true;
}

StartupProfile *launch_take_recording(const Launch *launch, Error *error)
{
    if (!g_file_test(launch->profile_path, G_FILE_TEST_EXISTS)) {
        error_set(
            error, STATUS_BAD_INPUT,
            "the command wrote no profile: it must run .NET, with no profiler attached, and that process "
            "must exit without crashing or being killed");
        return NULL;
    }
    g_autoptr(GBytes) bytes = startup_profile_read_bytes(launch->profile_path, error);
    g_autoptr(StartupProfile) profile =
        bytes ? startup_profile_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error) : NULL;
    if (!profile) {
        error_prefix(error, "the runtime's profile is damaged, as when two .NET processes of a command exit "
                            "together");
        return NULL;
    }
    if (startup_profile_method_count(profile) == 0) {
        error_set(error, STATUS_BAD_INPUT,
                  "the runtime recorded no methods; " STOCK_SINGLE_FILE_ADVICE
                  ", so publish it as a directory");
        return NULL;
    }
    return g_steal_pointer(&profile);
}
