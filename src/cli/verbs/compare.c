#include "cli/jit_options.h"
#include "cli/print.h"
#include "cli/report_options.h"
#include "cli/verb.h"
#include "report/from_compare.h"

static char *max_growth;
static char **excluded_patterns;

static const GOptionEntry options[] = {
    {"max-growth", 0, 0, G_OPTION_ARG_FILENAME, &max_growth,
     "Exit with 2 only if the code, with added and removed methods, grew by more than this", "PERCENT"},
    {"exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &excluded_patterns,
     "Leave out methods that match, as for -m", "PATTERN"},
    {NULL},
};

static bool parse_bound(double *percent, Error *error)
{
    char *end;
    *percent = g_ascii_strtod(max_growth, &end);
    size_t length = (size_t)(end - max_growth);
    return (length > 0 && strspn(max_growth, "+-.0123456789") == length &&
            strcmp(end + (*end == '%'), "") == 0) ||
           FAIL(error, "--max-growth takes a percentage such as 2 or 0.5, not '%s'", max_growth);
}

static int run(const Invocation *invocation)
{
    Error error;
    Crew crew;
    g_auto(Chosen) chosen = {0};
    CompareRequest request = {.crew = &crew,
                              .choice = {&chosen.selection, report_options_view},
                              .excluded_patterns = excluded_patterns,
                              .gated = max_growth};
    if ((max_growth && !parse_bound(&request.max_growth, &error)) || !crew_from_options(&crew, &error) ||
        !report_options_check(invocation->operands, &error) ||
        !chosen_open(&chosen, invocation->operands, &error)) {
        return print_error(&error);
    }
    request.decks = chosen.decks;
    g_autoptr(Report) report = report_from_compare(&request, &error);
    return report ? report_emit(report, chosen.decks, invocation->json) : print_error(&error);
}

const Verb compare_verb = {
    .name = "compare",
    .group = VERBS_COMPARE,
    .summary = "Show what a change to a program, or a .NET upgrade, did to its code",
    .usage = "OLD.deck NEW.deck [OPTION...]",
    .description =
        "Pairs the methods of two recordings by signature and tier, and compares their code. An address\n"
        "counts as what it stands for. A pair that differs because the state of the process did is\n"
        "undecided. The exit status is 2 for differences, or with --max-growth only for growth past the\n"
        "bound; else 3 for undecided pairs without --max-growth. -c and --id choose in NEW.deck.",
    .example = "jitdeck compare main.deck branch.deck --max-growth 1 --markdown comment.md\n"
               "jitdeck compare net8.deck net11.deck -m 'MyApp!*' --html upgrade.html",
    .min_operands = 2,
    .max_operands = 2,
    .options = {options, report_options, context_options, crew_options, interface_options},
    .run = run,
};
