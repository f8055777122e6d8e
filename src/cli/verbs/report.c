#include "cli/print.h"
#include "cli/report_options.h"
#include "cli/verb.h"
#include "report/ranking.h"
#include "report/read_json.h"

static int run(const Invocation *invocation)
{
    Error error;
    if (!report_options_check(invocation->operands, &error)) {
        return print_error(&error);
    }
    g_autoptr(Report) report = report_read_json(invocation->operands, &error);
    if (!report) {
        return print_error(&error);
    }
    if (invocation->operand_count > 1) {
        ReportView view = report_options_view(report);
        report_trim_listings(report, &view);
    }
    return report_emit(report, NULL, invocation->json);
}

const Verb report_verb = {
    .name = "report",
    .group = VERBS_COMPARE,
    .summary = "Show a saved result again, or join the results of shards",
    .usage = "RESULT.json... [OPTION...]",
    .description = "Reads what diff, compare or analyze printed under --json, and writes it in any format.\n"
                   "Several results must be all the shards of one run, each once. The report and the exit\n"
                   "status are those that one whole run would have given.",
    .example = "jitdeck report result.json --html report.html\n"
               "jitdeck report shard-*.json --markdown comment.md",
    .min_operands = 1,
    .max_operands = VERB_ANY_COUNT,
    .options = {report_options},
    .run = run,
};
