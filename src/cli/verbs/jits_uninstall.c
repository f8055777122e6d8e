#include "cli/print.h"
#include "cli/verb.h"
#include "dotnet/tags.h"
#include "os/json_text.h"

static char *tag_option;

static const GOptionEntry options[] = {
    {"tag", 't', 0, G_OPTION_ARG_FILENAME, &tag_option, "Another way to give the tag", "TAG"},
    G_OPTION_ENTRY_NULL,
};

static int run(const Invocation *invocation)
{
    if (invocation->operand_count != (tag_option ? 0 : 1)) {
        return print_usage_error("give one tag to remove; see `jitdeck jits list`");
    }
    const char *tag = tag_option ? tag_option : invocation->operands[0];
    Error error;
    if (!tags_remove(tag, &error)) {
        return print_error(&error);
    }
    if (invocation->json) {
        print_json(json_pack("{so}", "tag", json_text(tag)));
    }
    return STATUS_CLEAN;
}

const Verb jits_uninstall_verb = {
    .name = "jits uninstall",
    .group = VERBS_JITS,
    .summary = "Remove a tag and its copy of the JIT",
    .usage = "TAG [OPTION...]",
    .description =
        "Removes what `jitdeck jits install` kept. Installed runtimes and NuGet's cache stay as they are.",
    .example = "jitdeck jits uninstall before",
    .max_operands = 1,
    .options = {options},
    .run = run,
};
