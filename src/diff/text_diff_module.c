// The module that text_diff.c loads.
#include "diff/text_diff.h"

#include <git2.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>

static int add_hunk(G_GNUC_UNUSED const git_diff_delta *delta, const git_diff_hunk *hunk, void *text)
{
    g_string_append_printf(text, "@@ -%d,%d +%d,%d @@\n", hunk->old_start, hunk->old_lines, hunk->new_start,
                           hunk->new_lines);
    return 0;
}

static int add_line(G_GNUC_UNUSED const git_diff_delta *delta, G_GNUC_UNUSED const git_diff_hunk *hunk,
                    const git_diff_line *line, void *text)
{
    if (strchr(" +-", line->origin)) {
        size_t length = line->content_len;
        while (length > 0 && g_ascii_isspace(line->content[length - 1])) {
            length--;
        }
        g_string_append_c(text, line->origin);
        g_string_append_len(text, line->content, (gssize)length);
        g_string_append_c(text, '\n');
    }
    return 0;
}

char *text_diff_by_libgit2(const char *base, const char *diff, unsigned context)
{
    static bool started;
    if (!started) {
        started = git_libgit2_init() > 0;
    }
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_IGNORE_WHITESPACE_EOL;
    options.context_lines = context;
    base = base ? base : "";
    diff = diff ? diff : "";
    GString *text = g_string_new(NULL);
    if (git_diff_buffers(base, strlen(base), NULL, diff, strlen(diff), NULL, &options, NULL, NULL, add_hunk,
                         add_line, text) != 0) {
        g_string_append_printf(text, "@@ cannot compare the texts: %s @@\n", git_error_last()->message);
    }
    return g_string_free(text, FALSE);
}
