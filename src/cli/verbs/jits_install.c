#include "cli/print.h"
#include "cli/verb.h"
#include "dotnet/jit_install.h"
#include "dotnet/tags.h"
#include "os/json_text.h"
#include "os/terminal.h"

static char *wanted_tag;
static gboolean force;

static const GOptionEntry options[] = {
    {"tag", 't', 0, G_OPTION_ARG_FILENAME, &wanted_tag,
     "The name to keep it under (default: the version, or jit- and the build id)", "TAG"},
    {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Replace the JIT that already has this tag", NULL},
    G_OPTION_ENTRY_NULL,
};

static int run(const Invocation *invocation)
{
    Error error;
    g_autofree char *tag = jit_install(invocation->operands[0], wanted_tag, force, &error);
    if (!tag) {
        return print_error(&error);
    }
    g_autofree char *folder = tags_find(tag);
    if (invocation->json) {
        print_json(json_pack("{so so}", "tag", json_text(tag), "folder", json_text(folder)));
    } else {
        g_autofree char *line = g_strdup_printf("Installed %s in %s", tag, folder);
        terminal_put(stdout, line);
        putchar('\n');
    }
    return STATUS_CLEAN;
}

const Verb jits_install_verb = {
    .name = "jits install",
    .group = VERBS_JITS,
    .summary = "Keep a copy of a JIT under a tag",
    .usage = "VERSION-or-PATH [OPTION...]",
    .description = "Copies a JIT library, or every JIT in a folder, so that the tag still names it after a\n"
                   "rebuild or an upgrade. A .NET version that is not on this machine is fetched as the\n"
                   "official NuGet package, through your own dotnet and feeds.",
    .example = "jitdeck jits install 11.0.0\n"
               "jitdeck jits install artifacts/bin/coreclr/linux.x64.Checked --tag before",
    .min_operands = 1,
    .max_operands = 1,
    .options = {options},
    .run = run,
};
