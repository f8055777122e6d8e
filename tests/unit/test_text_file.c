#include "os/text_file.h"

#include "scratch.h"

static bool append_line(char *line, void *joined, G_GNUC_UNUSED Error *error)
{
    g_string_append_printf(joined, "%s|", line);
    return true;
}

static void assert_lines(const char *expected)
{
    Error error;
    g_autoptr(GString) joined = g_string_new(NULL);
    assert_true(text_file_visit_lines("text", 100, append_line, joined, &error));
    assert_string_equal(joined->str, expected);
}

static void assert_refused(const char *path, const char *cause)
{
    Error error;
    assert_null(text_file_read(path, 100, &error));
    assert_contains(error.message, cause);
}

static void every_form_gives_the_same_lines(G_GNUC_UNUSED void **state)
{
    scratch_write_literal("text", "é\n\nz\n");
    assert_lines("é||z|");
    scratch_write_literal("text", "\xEF\xBB\xBFé\r\n\r\nz");
    assert_lines("é||z|");
    scratch_write_literal("text", "é\r\rz\r");
    assert_lines("é||z|");
    scratch_write_literal("text", "\xFF\xFE\xE9\0\r\0\n\0\r\0\n\0z\0");
    assert_lines("é||z|");
    scratch_write_literal("text", "\xFE\xFF\0\xE9\0\n\0\n\0z");
    assert_lines("é||z|");
    scratch_write_literal("text", "\xFF\xFE");
    assert_lines("");
}

static void what_is_not_small_text_is_refused(G_GNUC_UNUSED void **state)
{
    assert_refused("absent", "No such file");
    assert_refused(".", "Is a directory");
    assert_refused("/dev/zero", "/dev/zero:1: not UTF-8");
    scratch_write_literal("text", "one\ntw\xE9\n");
    assert_refused("text", "text:2: not UTF-8");
    scratch_write_literal("text", "z\0\n\0");
    assert_refused("text", "text:1: not UTF-8");
    g_autofree char *large = g_strnfill(101, '\n');
    assert_true(g_file_set_contents("text", large, -1, NULL));
    assert_refused("text", "larger than the limit of 100");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_form_gives_the_same_lines),
        scratch_test(what_is_not_small_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
