#include "deck/number_set.h"

#include "scratch.h"

static void assert_members(const char *argument, const char *expected)
{
    Error error;
    g_autoptr(NumberSet) set = number_set_parse(argument, &error);
    if (!set) {
        fail_msg("%s", error.message);
    }
    g_autoptr(GString) members = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t number = 0; (number = number_set_next(set, number)); count++) {
        g_string_append_printf(members, count ? " %u" : "%u", number);
    }
    assert_string_equal(members->str, expected);
    assert_int_equal(number_set_count(set), count);
}

static void assert_refused(const char *argument, const char *cause)
{
    Error error;
    assert_null(number_set_parse(argument, &error));
    assert_contains(error.message, cause);
}

static void typed_lists_may_overlap_in_any_order(G_GNUC_UNUSED void **state)
{
    assert_members("1-5,9", "1 2 3 4 5 9");
    assert_members("9, 4 - 6,5,1-4,", "1 2 3 4 5 6 9");
    assert_members("4294967295,4294967294-4294967295,010", "10 4294967294 4294967295");
}

static void typing_mistakes_are_named(G_GNUC_UNUSED void **state)
{
    assert_refused("", "missing");
    assert_refused("3-", "missing");
    assert_refused("-3", "missing");
    assert_refused("0-4", "numbered from 1");
    assert_refused("5-3", "5-3 runs backwards");
    assert_refused("1 2", "'1 2' is not a context number");
    assert_refused("1-2-3", "'2-3' is not a context number");
    assert_refused("1-x", "'x' is not a context number");
    assert_refused("4294967296", "too large");
    assert_refused("99999999999999999999999", "too large");
    assert_refused("1.mcl", "cannot read 1.mcl");
}

static void files_are_read_as_people_save_them(G_GNUC_UNUSED void **state)
{
    scratch_write_literal("a.mcl", "\xEF\xBB\xBF 7\t\r\n\r\n# slow ones\r\n2\r\n2\n3");
    assert_members("a.mcl", "2 3 7");
    scratch_write_literal("a.mcl", "");
    assert_members("a.mcl", "");
    scratch_write_literal("a.mcl", "1\r\n\r\nseven\r\n");
    assert_refused("a.mcl", "a.mcl:3: 'seven' is not a context number");
}

static void a_written_list_reads_back(G_GNUC_UNUSED void **state)
{
    g_autoptr(NumberSet) set = number_set_new();
    bool added[200] = {false};
    for (uint32_t i = 0; i < 150; i++) {
        uint32_t number = 1 + i * i * 7 % 197;
        number_set_add(set, number);
        added[number] = true;
    }
    Error error;
    assert_true(number_set_write_mcl(set, "out.mcl", &error));
    g_autoptr(NumberSet) again = number_set_parse("out.mcl", &error);
    for (uint32_t number = 0; number < G_N_ELEMENTS(added); number++) {
        assert_int_equal(number_set_contains(set, number), added[number]);
        assert_int_equal(number_set_contains(again, number), added[number]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(typed_lists_may_overlap_in_any_order),
        scratch_test(typing_mistakes_are_named),
        scratch_test(files_are_read_as_people_save_them),
        scratch_test(a_written_list_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
