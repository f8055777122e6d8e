#include "cli/man_pages.h"
#include "cli/print.h"
#include "cli/verb.h"

static int run(const Invocation *invocation)
{
    Error error;
    return man_pages_write(invocation->operands[0], &error) ? STATUS_CLEAN : print_error(&error);
}

const Verb man_pages_verb = {
    .name = "man-pages",
    .group = VERBS_HIDDEN,
    .summary = "Write the man pages",
    .usage = "DIR",
    .description = "Writes jitdeck.1 and a page for each verb into a folder. The build runs this.",
    .example = "jitdeck man-pages build/share/man/man1",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
