#include "cli/print.h"
#include "cli/startup_options.h"
#include "os/command.h"
#include "startup/own_profile.h"
#include "startup/stock.h"

static bool record(const Invocation *invocation, CommandEnd *end, Error *error)
{
    g_autoptr(Launch) launch = startup_check_output(error) ? launch_new(error) : NULL;
    if (!launch || !launch_use_stock(launch, NULL, true, error) ||
        !command_run(invocation->command, launch->environment, end, error)) {
        return false;
    }
    g_autoptr(StartupProfile) profile = launch_take_recording(launch, error);
    if (profile && own_profile_ended_recording(profile, launch, invocation->command)) {
        print_note("warning: the application's StartProfile call ended the recording; for a profile of the "
                   "whole run, use 'jitdeck collect' and 'jitdeck startup build'");
    }
    return profile && startup_save(profile, 0, invocation->json, error);
}

static int run(const Invocation *invocation)
{
    if (!invocation->command) {
        return print_usage_error("name the command to record after '--'");
    }
    Error error;
    CommandEnd end = {0};
    int status = record(invocation, &end, &error) ? STATUS_CLEAN : print_error(&error);
    return end.status != 0 ? command_end_likewise(end) : status;
}

const Verb startup_record_verb = {
    .name = "startup record",
    .group = VERBS_STARTUP,
    .summary = "Record the methods that a command's start-up compiles",
    .usage = "-o PROFILE -- COMMAND...",
    .description =
        "Runs the command under the runtime's Multicore JIT recorder, checks the profile and writes it\n"
        "atomically. The runtime saves its recording when it shuts down, so the application must exit\n"
        "by itself. Where the command starts several .NET processes, the last to exit is recorded.",
    .example = "jitdeck startup record -o app.prof -- dotnet app.dll",
    .takes_command = true,
    .options = {startup_output_options},
    .run = run,
};
