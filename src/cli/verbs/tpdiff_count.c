#include "cli/print.h"
#include "cli/verb.h"
#include "diff/throughput/counted_job.h"

static int run(const Invocation *invocation)
{
    Error error;
    return counted_job_run(invocation->operands[0], invocation->operands[1], &error) ? STATUS_CLEAN
                                                                                     : print_error(&error);
}

const Verb tpdiff_count_verb = {
    .name = COUNTED_JOB_VERB,
    .group = VERBS_HIDDEN,
    .summary = "Compile contexts for Valgrind to count",
    .usage = "JOB DECK",
    .description =
        "Compiles the contexts that the job lists, in this process. tpdiff runs this under Valgrind.",
    .example = "jitdeck " COUNTED_JOB_VERB " job sample.deck",
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
