#include "report/writers.h"

#include "report/summary.h"
#include "report/wording.h"

#include <string.h>

enum {
    LONGEST_SPAN = 400, // characters
    DIFF_LINES = 120,
    PICKED_DIFF_LINES = 600,
    CLOSING_ROOM = 200,
    // The limit is on characters, and bytes are never fewer.
    ROOM = MARKDOWN_LIMIT - CLOSING_ROOM,
};

typedef struct {
    GString *text;
    bool cut;
} Page;

// Takes back what was written since `start` if it ends past `limit`.
static bool keep_if_fits(Page *page, size_t start, size_t limit)
{
    if (page->text->len <= limit) {
        return true;
    }
    g_string_truncate(page->text, start);
    page->cut = true;
    return false;
}

// Users' text goes only into code, where GitHub makes no markup, links or mentions of it.
static void add_span(GString *out, const char *text, bool in_table)
{
    g_autofree char *printable = wording_printable(text, false);
    g_autoptr(GString) span = g_string_new(printable);
    if (span->len == 0) {
        return;
    }
    if (g_utf8_strlen(printable, -1) > LONGEST_SPAN) {
        g_string_truncate(span, (gsize)(g_utf8_offset_to_pointer(printable, LONGEST_SPAN) - printable));
        g_string_append(span, "...");
    }
    if (in_table) {
        g_string_replace(span, "\\|", "\\x5c|", 0);
        g_string_replace(span, "|", "\\|", 0);
    }
    g_autofree char *fence = wording_fence(span->str, 1);
    const char *space = fence[1] ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", fence, space, span->str, space, fence);
}

static void add_block(GString *out, const char *language, const char *text)
{
    g_autofree char *printable = wording_printable(text, true);
    g_autofree char *fence = wording_fence(printable, 3);
    g_string_append_printf(out, "\n%s%s\n%s\n%s\n", fence, language, g_strchomp(printable), fence);
}

static void add_row(GString *out, const Table *table, guint row)
{
    char **cells = table->rows->pdata[row];
    for (size_t i = 0; cells[i]; i++) {
        g_string_append(out, "| ");
        if (row > 0 && table->kinds[i] == COLUMN_TEXT) {
            add_span(out, cells[i], true);
        } else {
            g_string_append(out, cells[i]);
        }
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

static void add_table(Page *page, const Table *table, size_t limit)
{
    GString *out = page->text;
    size_t start = out->len;
    g_string_append_printf(out, "\n### %s\n\n", table->title);
    add_row(out, table, 0);
    for (const char *kind = table->kinds; *kind; kind++) {
        g_string_append(out, *kind == COLUMN_TEXT ? "| --- " : "| --: ");
    }
    g_string_append(out, "|\n");
    guint row = 1;
    for (; row < table->rows->len; row++, start = out->len) {
        add_row(out, table, row);
        if (!keep_if_fits(page, start, limit)) {
            break;
        }
    }
    size_t omitted = table->omitted + table->rows->len - row;
    if (omitted > 0 && row > 1) {
        g_autofree char *number = wording_number((double)omitted);
        g_string_append_printf(out, "\nAnd %s more.\n", number);
        keep_if_fits(page, start, ROOM);
    }
}

static void add_entry(Page *page, const ReportEntry *entry, size_t most_lines)
{
    GString *out = page->text;
    size_t start = out->len;
    g_autofree char *name = wording_name(&entry->method.subject);
    g_autofree char *about = wording_entry(entry);
    g_autofree char *diff = wording_listing_diff(entry, most_lines);
    g_autofree char *change = wording_change((double)report_entry_growth(entry));
    g_autofree char *printable = wording_printable(name, false);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append_printf(out, "\n<details><summary>%s bytes: <code>%s</code></summary>\n\n", change,
                           escaped);
    add_span(out, about, false);
    g_string_append_c(out, '\n');
    if (entry->listings->inlining) {
        g_string_append(out, "\nInlining decisions that changed:\n");
        g_autofree char *inlining = wording_first_lines(entry->listings->inlining, most_lines / 3);
        add_block(out, "diff", inlining);
    }
    add_block(out, "diff", diff);
    g_string_append(out, "\n</details>\n");
    keep_if_fits(page, start, ROOM);
}

static void add_head(Page *page, const Summary *summary)
{
    GString *out = page->text;
    g_string_append_printf(out, "## jitdeck %s\n\n**%s**\n\n- Base: ", summary->verb, summary->verdict);
    add_span(out, summary->base_label, false);
    g_string_append(out, "\n- Diff: ");
    add_span(out, summary->diff_label, false);
    for (guint i = 0; i < summary->facts->len; i++) {
        g_string_append_printf(out, "\n- %s", (const char *)summary->facts->pdata[i]);
    }
    g_string_append_c(out, '\n');
    for (guint i = 0; i < summary->notes->len; i++) {
        size_t start = out->len;
        g_string_append(out, "- ");
        add_span(out, summary->notes->pdata[i], false);
        g_string_append_c(out, '\n');
        keep_if_fits(page, start, ROOM / 4);
    }
    if (summary->remedy) {
        size_t start = out->len;
        g_string_append(out, "\nTo record the missing answers:\n");
        add_block(out, "sh", summary->remedy);
        keep_if_fits(page, start, ROOM / 2);
    }
}

static void add_summary(Page *page, const Summary *summary)
{
    add_head(page, summary);
    for (guint i = 0; i < summary->tables->len; i++) {
        // An equal share of what is left, so that a long table cannot push out the later ones.
        add_table(page, summary->tables->pdata[i],
                  page->text->len + (ROOM - page->text->len) / (summary->tables->len - i));
    }
}

void summary_write_markdown(const Summary *summary, FILE *stream)
{
    g_autoptr(GString) out = g_string_new(NULL);
    add_summary(&(Page){out, false}, summary);
    fwrite(out->str, 1, out->len, stream);
}

void report_write_markdown(Report *report, const ReportView *view, FILE *stream)
{
    report_sort(report);
    g_autoptr(Summary) summary = summary_new(report, view);
    g_autoptr(GString) out = g_string_new(NULL);
    Page page = {out, false};
    add_summary(&page, summary);
    g_autoptr(GPtrArray) listed = summary_listed_entries(report, view->top);
    if (listed->len > 0) {
        size_t start = out->len;
        g_string_append(out, "\n### Listings\n");
        keep_if_fits(&page, start, ROOM);
    }
    for (guint i = 0; i < listed->len; i++) {
        add_entry(&page, listed->pdata[i], report->run.picked ? PICKED_DIFF_LINES : DIFF_LINES);
    }
    if (page.cut) {
        g_string_append(out,
                        "\nSome of this report was left out to fit a comment; see `--html` or `--json`.\n");
    }
    fwrite(out->str, 1, out->len, stream);
}
