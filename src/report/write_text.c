#include "report/writers.h"

#include "os/terminal.h"
#include "report/summary.h"
#include "report/wording.h"

#include <string.h>

enum {
    DIFFS_EACH_WAY = 3,
    DIFF_LINES = 40,
    MOST_COLUMNS = 12,
};

// `style` may be NULL.
static void put(const Screen *screen, const char *style, const char *text, const char *after)
{
    screen_put(screen, style, text);
    fputs(after, screen->stream);
}

static int width_of(const char *text)
{
    g_autofree char *printable = wording_printable(text, false);
    return (int)g_utf8_strlen(printable, -1);
}

static void put_row(const Screen *screen, const Table *table, guint row, const int *widths)
{
    char **cells = table->rows->pdata[row];
    for (size_t i = 0; cells[i]; i++) {
        if (widths[i] == 0) {
            continue;
        }
        bool is_text = table->kinds[i] == COLUMN_TEXT;
        int padding = widths[i] - width_of(cells[i]);
        const char *style = row == 0 ? STYLE_DIM : NULL;
        if (table->kinds[i] == COLUMN_CHANGE && (*cells[i] == '+' || *cells[i] == '-')) {
            style = *cells[i] == '+' ? STYLE_RED : STYLE_GREEN;
        }
        fprintf(screen->stream, "  %*s", is_text ? 0 : padding, "");
        put(screen, style, cells[i], "");
        fprintf(screen->stream, "%*s", is_text && cells[i + 1] ? padding : 0, "");
    }
    fputc('\n', screen->stream);
}

static void put_table(const Screen *screen, const Table *table)
{
    // A column with nothing under its heading keeps width 0, and is left out.
    int widths[MOST_COLUMNS] = {0};
    for (guint row = table->rows->len; row-- > 0;) {
        char **cells = table->rows->pdata[row];
        for (size_t i = 0; cells[i]; i++) {
            int width = row > 0 || widths[i] > 0 ? width_of(cells[i]) : 0;
            widths[i] = MAX(widths[i], width);
        }
    }
    fputc('\n', screen->stream);
    put(screen, STYLE_BOLD, table->title, "\n");
    for (guint row = 0; row < table->rows->len; row++) {
        put_row(screen, table, row, widths);
    }
    if (table->omitted > 0) {
        g_autofree char *number = wording_number((double)table->omitted);
        g_autofree char *more = g_strdup_printf("  and %s more", number);
        put(screen, STYLE_DIM, more, "\n");
    }
}

static void put_diff_lines(const Screen *screen, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        const char *style = **line == '+'   ? STYLE_GREEN
                            : **line == '-' ? STYLE_RED
                            : **line == '@' ? STYLE_CYAN
                                            : NULL;
        put(screen, style, g_strdelimit(*line, "\t", ' '), "\n");
    }
}

static void put_entry(const Screen *screen, const ReportEntry *entry, size_t most_lines)
{
    g_autofree char *name = wording_name(&entry->method.subject);
    g_autofree char *about = wording_entry(entry);
    g_autofree char *diff = wording_listing_diff(entry, most_lines);
    fputc('\n', screen->stream);
    put(screen, STYLE_BOLD, name, "\n");
    put(screen, STYLE_DIM, about, "\n");
    if (entry->listings->inlining) {
        put(screen, STYLE_YELLOW, "Inlining decisions that changed:", "\n");
        g_autofree char *inlining = wording_first_lines(entry->listings->inlining, most_lines / 3);
        put_diff_lines(screen, inlining);
    }
    put_diff_lines(screen, diff);
}

static void put_sides(const Screen *screen, const Summary *summary)
{
    put(screen, STYLE_DIM, "base: ", "");
    put(screen, NULL, summary->base_label, "\n");
    put(screen, STYLE_DIM, "diff: ", "");
    put(screen, NULL, summary->diff_label, "\n");
}

static void put_summary(const Screen *screen, const Summary *summary)
{
    for (int of_methods = 1; of_methods >= 0; of_methods--) {
        for (guint i = 0; i < summary->tables->len; i++) {
            const Table *table = summary->tables->pdata[i];
            if (table->of_methods == of_methods) {
                put_table(screen, table);
            }
        }
    }
    fputc('\n', screen->stream);
    put(screen, STYLE_BOLD, summary->verdict, "\n");
    for (guint i = 0; i < summary->facts->len; i++) {
        put(screen, NULL, summary->facts->pdata[i], "\n");
    }
    for (guint i = 0; i < summary->notes->len; i++) {
        put(screen, STYLE_YELLOW, summary->notes->pdata[i], "\n");
    }
    if (summary->remedy) {
        fputs("To record the missing answers:\n  ", screen->stream);
        put(screen, STYLE_CYAN, summary->remedy, "\n");
    }
}

void summary_write_text(const Summary *summary, FILE *stream)
{
    const Screen screen = screen_of(stream);
    put_sides(&screen, summary);
    put_summary(&screen, summary);
}

void report_write_text(Report *report, const ReportView *view, FILE *stream)
{
    report_sort(report);
    const Screen screen = screen_of(stream);
    g_autoptr(Summary) summary = summary_new(report, view);
    put_sides(&screen, summary);

    // The most important comes last, where a terminal leaves it in sight.
    g_autoptr(GPtrArray) listed = summary_listed_entries(report, MIN(view->top, DIFFS_EACH_WAY));
    for (guint i = 0; i < listed->len; i++) {
        put_entry(&screen, listed->pdata[i], report->run.picked ? SIZE_MAX : DIFF_LINES);
    }
    put_summary(&screen, summary);
}
