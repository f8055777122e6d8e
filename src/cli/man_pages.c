#include "cli/man_pages.h"

#include "cli/verb.h"
#include "os/output.h"

static const char overview_start[] = {
#include "man_start.inc"
};
static const char overview_end[] = {
#include "man_end.inc"
};

// Writes text that roff prints as it is, so that it can be pasted into a shell.
static void put_text(FILE *page, const char *text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",
    };
    if (*text == '.') {
        fputs("\\&", page);
    }
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character >= G_N_ELEMENTS(escapes)) {
            fprintf(page, "\\[u%04X]", character);
        } else if (escapes[character]) {
            fputs(escapes[character], page);
        } else {
            fputc(*text, page);
        }
    }
}

static void put_between(FILE *page, const char *before, const char *text, const char *after)
{
    fputs(before, page);
    put_text(page, text);
    fputs(after, page);
}

static void put_lines(FILE *page, const char *text, const char *for_blank_line)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        put_between(page, **line ? "" : for_blank_line, *line, "\n");
    }
}

static char *page_name(const Verb *verb)
{
    return verb ? g_strdelimit(g_strconcat("jitdeck-", verb->name, NULL), " ", '-') : g_strdup("jitdeck");
}

static void put_option(FILE *page, const GOptionEntry *option)
{
    fputs(".TP\n", page);
    if (option->short_name) {
        fprintf(page, "\\fB\\-%c\\fR, ", option->short_name);
    }
    put_between(page, "\\fB\\-\\-", option->long_name, "\\fR");
    if (option->arg_description) {
        put_between(page, " \\fI", option->arg_description, "\\fR");
    }
    put_between(page, "\n", option->description, "\n");
}

static void put_verb(FILE *page, const Verb *verb, const char *name)
{
    put_between(page, ".SH NAME\n", name, " \\- ");
    put_text(page, verb->summary);
    put_between(page, "\n.SH SYNOPSIS\n\\fBjitdeck ", verb->name, "\\fR ");
    put_text(page, verb->usage);
    fputs("\n.SH DESCRIPTION\n", page);
    put_lines(page, verb->description, ".PP");
    fputs(".SH OPTIONS\n", page);
    g_autoptr(GPtrArray) options = verb_listed_options(verb);
    for (guint i = 0; i < options->len; i++) {
        put_option(page, options->pdata[i]);
    }
    fputs(".SH EXAMPLES\n.EX\n", page);
    put_lines(page, verb->example, "");
    fputs(".EE\n.SH SEE ALSO\n.BR jitdeck (1)\n", page);
}

static void put_overview(FILE *page)
{
    fputs(overview_start, page);
    for (VerbGroup group = 0; group < VERBS_HIDDEN; group++) {
        bool headed = false;
        for (const Verb *const *verb = all_verbs(); *verb; verb++) {
            if ((*verb)->group != group) {
                continue;
            }
            if (!headed) {
                put_between(page, ".SS ", verb_group_heading(group), "\n");
                headed = true;
            }
            g_autofree char *name = page_name(*verb);
            put_between(page, ".TP\n.BR ", name, " (1)\n");
            put_between(page, "", (*verb)->summary, "\n");
        }
    }
    fputs(overview_end, page);
}

// With no verb, writes the overview.
static bool write_page(const char *folder, const Verb *verb, Error *error)
{
    g_autofree char *name = page_name(verb);
    g_autofree char *title = g_ascii_strup(name, -1);
    g_autofree char *path = g_strdup_printf("%s/%s.1", folder, name);
    Output *output = output_open(path, 0666, error);
    if (!output) {
        return false;
    }
    FILE *page = output_stream(output);
    // Hyphenation would break option names, and justifying lines that hold long ones gives warnings.
    put_between(page, ".TH ", title, " 1 \"\" \"jitdeck " JITDECK_VERSION "\"\n.nh\n.ad l\n");
    if (verb) {
        put_verb(page, verb, name);
    } else {
        put_overview(page);
    }
    return output_commit(output, error);
}

bool man_pages_write(const char *folder, Error *error)
{
    for (const Verb *const *verb = all_verbs(); *verb; verb++) {
        if ((*verb)->group != VERBS_HIDDEN && !write_page(folder, *verb, error)) {
            return false;
        }
    }
    return write_page(folder, NULL, error);
}
