#include "cli/print.h"
#include "cli/startup_options.h"
#include "startup/merge.h"
#include "startup/profile_file.h"

static bool merge(const Invocation *invocation, Error *error)
{
    g_autoptr(ProfileMerger) merger = merger_new();
    for (size_t i = 0; i < invocation->operand_count; i++) {
        g_autoptr(StartupProfile) profile = startup_profile_read(invocation->operands[i], error);
        if (!profile || !merger_add(merger, invocation->operands[i], profile, error)) {
            return false;
        }
    }
    g_autoptr(StartupBuilder) merged = merger_finish(merger);
    return startup_save(merged->profile, merged->dropped_methods, invocation->json, error);
}

static int run(const Invocation *invocation)
{
    Error error;
    return startup_check_output(&error) && merge(invocation, &error) ? STATUS_CLEAN : print_error(&error);
}

const Verb startup_merge_verb = {
    .name = "startup merge",
    .group = VERBS_STARTUP,
    .summary = "Join the profiles of several scenarios",
    .usage = "-o PROFILE INPUT...",
    .description =
        "Takes an entry from each input in turn and drops repeats, so that what any scenario needs early\n"
        "comes early. The inputs must come from the same build of the application and of .NET.",
    .example = "jitdeck startup merge -o app.prof import.prof export.prof",
    .min_operands = 1,
    .max_operands = VERB_ANY_COUNT,
    .options = {startup_output_options},
    .run = run,
};
