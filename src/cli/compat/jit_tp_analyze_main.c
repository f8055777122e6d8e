#include "cli/compat/commands.h"
#include "cli/print.h"
#include "diff/throughput/analyze_trace.h"
#include "report/wording.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    UPSTREAM_ERROR = 1,
    PADDED_COLUMNS = 4,
};

static char *base_path;
static char *diff_path;
static double noise = 0.1;

static const GOptionEntry options[] = {
    {"base", 'b', 0, G_OPTION_ARG_FILENAME, &base_path, "The trace from before (default basetp.txt)", "FILE"},
    {"diff", 'd', 0, G_OPTION_ARG_FILENAME, &diff_path, "The trace from after (default difftp.txt)", "FILE"},
    {"noise", 'n', 0, G_OPTION_ARG_DOUBLE, &noise,
     "Leave out functions with no more than this share of all change (default 0.1)", "PERCENT"},
    {NULL},
};

static char *signed_percent(int64_t change, int64_t whole, int decimals)
{
    return whole == 0 ? g_strdup("NA")
                      : g_strdup_printf("%s%.*f%%", change > 0 ? "+" : "", decimals,
                                        100 * (double)change / (double)whole);
}

static void print_rows(const GPtrArray *rows)
{
    size_t widths[PADDED_COLUMNS] = {[PADDED_COLUMNS - 1] = strlen("99.99%")};
    for (guint row = 0; row < rows->len; row++) {
        char **cells = rows->pdata[row];
        for (size_t i = 0; i < PADDED_COLUMNS - 1; i++) {
            widths[i] = MAX(widths[i], strlen(cells[i]));
        }
    }
    for (guint row = 0; row < rows->len; row++) {
        char **cells = rows->pdata[row];
        for (size_t i = 0; i < PADDED_COLUMNS; i++) {
            printf("%-*s : ", (int)widths[i], cells[i]);
        }
        puts(cells[PADDED_COLUMNS]);
    }
}

static void print_comparison(const GPtrArray *functions)
{
    int64_t base = 0;
    int64_t diff = 0;
    double all_change = 0;
    for (guint i = 0; i < functions->len; i++) {
        const TracedFunction *function = functions->pdata[i];
        base += function->base;
        diff += function->diff;
        all_change += fabs((double)(function->diff - function->base));
    }
    g_autofree char *overall = signed_percent(diff - base, base, 4);
    printf("Base: %" PRId64 ", Diff: %" PRId64 ", %s\n\n", base, diff, overall);

    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (guint i = 0; i < functions->len; i++) {
        const TracedFunction *function = functions->pdata[i];
        int64_t change = function->diff - function->base;
        double share = 100 * fabs((double)change) / MAX(all_change, 1);
        if (change != 0 && share > noise) {
            char *cells[] = {wording_printable(function->name, false),  g_strdup_printf("%" PRId64, change),
                             signed_percent(change, function->base, 2), g_strdup_printf("%.2f%%", share),
                             signed_percent(change, base, 4),           NULL};
            g_ptr_array_add(rows, g_memdup2(cells, sizeof cells));
        }
    }
    print_rows(rows);
}

int jit_tp_analyze_main(int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context,
        "Compares two traces with lines of COUNT : FUNCTION. For each function it prints the change,\n"
        "its own percentage, its share of all change, and its percentage of the base's total.");
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &cause)) {
        print_usage_error("%s; see 'jit-tp-analyze --help'", cause->message);
        return UPSTREAM_ERROR;
    }
    if (argc > 1 || !(noise >= 0)) {
        print_usage_error("usage: jit-tp-analyze --base FILE --diff FILE [--noise PERCENT]");
        return UPSTREAM_ERROR;
    }
    Error error;
    g_autoptr(GPtrArray) functions =
        trace_compare(base_path ? base_path : "basetp.txt", diff_path ? diff_path : "difftp.txt", &error);
    if (!functions) {
        print_error(&error);
        return UPSTREAM_ERROR;
    }
    print_comparison(functions);
    return STATUS_CLEAN;
}
