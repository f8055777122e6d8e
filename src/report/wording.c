#include "report/wording.h"

#include "diff/listing/listing_lines.h"
#include "diff/text_diff.h"
#include "os/terminal.h"

#include <math.h>
#include <string.h>

char *wording_number(double value)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.*f", value == round(value) ? 0 : 2, value);
    gssize first_digit = value < 0;
    for (gssize at = (gssize)strcspn(text->str, ".") - 3; at > first_digit; at -= 3) {
        g_string_insert_c(text, at, ',');
    }
    return g_string_free(text, FALSE);
}

char *wording_change(double change)
{
    g_autofree char *number = wording_number(change);
    return g_strconcat(change > 0 ? "+" : "", number, NULL);
}

char *wording_percent(double base, double diff)
{
    if (base == 0) {
        return g_strdup("");
    }
    double percent = (diff - base) / fabs(base) * 100;
    if (percent == 0) {
        return g_strdup("0.00%");
    }
    // A real change never reads as zero.
    int decimals = (int)CLAMP(ceil(-log10(fabs(percent))), 2, 12);
    return g_strdup_printf("%+.*f%%", decimals, percent);
}

char *wording_count(uint64_t count, const char *noun)
{
    g_autofree char *number = wording_number((double)count);
    return g_strconcat(number, " ", noun, count == 1 ? "" : "s", NULL);
}

char *wording_parts(uint32_t parts)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < COMPARED_PART_COUNT; i++) {
        if (parts >> i & 1) {
            g_string_append(text, text->len ? " " : "");
            g_string_append(text, part_names[i]);
        }
    }
    return g_string_free(text, FALSE);
}

char *wording_name(const ReportSubject *subject)
{
    return subject->tier && *subject->tier ? g_strdup_printf("%s (%s)", subject->name, subject->tier)
                                           : g_strdup(subject->name);
}

char *wording_place(const ReportSubject *subject)
{
    const char *source = subject->source ? subject->source : "";
    return subject->context
               ? g_strdup_printf("%s%s#%" G_GUINT64_FORMAT, source, *source ? " " : "", subject->context)
               : g_strdup(source);
}

char *wording_instructions(const ReportEntry *entry)
{
    const Listings *listings = entry->listings;
    size_t base = listings && listings->base ? listing_count_instructions(listings->base) : 0;
    size_t diff = listings && listings->diff ? listing_count_instructions(listings->diff) : 0;
    g_autofree char *before = wording_number((double)base);
    g_autofree char *after = wording_number((double)diff);
    return base && diff ? g_strdup_printf("%s -> %s", before, after) : g_strdup("");
}

char *wording_entry(const ReportEntry *entry)
{
    const ReportMethod *method = &entry->method;
    g_autofree char *base = wording_number((double)method->base_bytes);
    g_autofree char *diff = wording_number((double)method->diff_bytes);
    g_autofree char *change = wording_change((double)report_entry_growth(entry));
    g_autofree char *instructions = wording_instructions(entry);
    g_autofree char *parts = wording_parts(method->parts);
    g_autofree char *place = wording_place(&method->subject);
    GString *text = g_string_new(NULL);
    if (method->presence == REPORT_PAIRED) {
        g_string_printf(text, "%s -> %s bytes (%s)", base, diff, change);
    } else {
        g_string_printf(text, "%s, %s bytes", report_presence_names[method->presence], change);
    }
    if (*instructions) {
        g_string_append_printf(text, ", %s instructions", instructions);
    }
    if (*parts) {
        g_string_append_printf(text, "; differs in %s", parts);
    }
    if (*place) {
        g_string_append_printf(text, "; %s", place);
    }
    return g_string_free(text, FALSE);
}

char *wording_printable(const char *text, bool lines)
{
    char *printable = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&printable, &size);
    (lines ? terminal_put_lines : terminal_put)(stream, text);
    fclose(stream);
    return printable;
}

char *wording_first_lines(const char *whole, size_t most_lines)
{
    size_t lines = 0;
    const char *cut = NULL;
    for (const char *line = whole; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        cut = lines++ == most_lines ? line : cut;
    }
    if (!cut) {
        return g_strdup(whole);
    }
    g_autofree char *rest = wording_count(lines - most_lines, "more line");
    return g_strdup_printf("%.*s@@ %s @@\n", (int)(cut - whole), whole, rest);
}

char *wording_listing_diff(const ReportEntry *entry, size_t most_lines)
{
    const Listings *listings = entry->listings;
    if ((!listings->base && entry->method.presence != REPORT_ADDED) ||
        (!listings->diff && entry->method.presence != REPORT_REMOVED)) {
        return g_strdup_printf("@@ there is no listing of the %s side @@\n",
                               listings->base ? "diff" : "base");
    }
    g_autofree char *whole = text_diff(listings->base, listings->diff, 3);
    if (!*whole) {
        return g_strdup("@@ the listings read alike: the difference is in what they do not print @@\n");
    }
    return wording_first_lines(whole, most_lines);
}

char *wording_fence(const char *text, size_t shortest)
{
    size_t length = shortest;
    for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`")) {
        length = MAX(length, strspn(run, "`") + 1);
    }
    return g_strnfill(length, '`');
}
