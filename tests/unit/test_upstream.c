#include "deck/upstream_copy.h"
#include "deck/upstream_reader.h"
#include "deck/upstream_toc.h"

#include "scratch.h"

#define SAMPLE(name) SAMPLES_FOLDER "/mch/" name

// Packet 2 is an answer, and packet 115 ("s") a result.
#define FULL(answer, result) "mc\x0E\0\0\0\x02\x01\0\0\0" answer "Bs\x01\0\0\0" result "B42"
#define THIN(answer) "mc\x07\0\0\0\x02\x01\0\0\0" answer "B42"
#define FOUR_CONTEXTS FULL("a", "x") FULL("b", "x") FULL("a", "x") FULL("a", "y")

enum {
    FULL_SIZE = sizeof FULL("a", "x") - 1
};

static GBytes *contents(const char *path)
{
    char *bytes;
    gsize size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

static void assert_holds(const char *path, const void *expected, size_t size)
{
    g_autoptr(GBytes) actual = contents(path);
    assert_int_equal(g_bytes_get_size(actual), size);
    assert_memory_equal(g_bytes_get_data(actual, NULL), expected, size);
}

#define assert_holds_literal(path, literal) assert_holds(path, literal, sizeof(literal) - 1)

static void assert_same_files(const char *path, const char *expected_path)
{
    g_autoptr(GBytes) expected = contents(expected_path);
    assert_holds(path, g_bytes_get_data(expected, NULL), g_bytes_get_size(expected));
}

static UpstreamCounts copy_to_out(const char *input, const char *selection, UpstreamFilter filter)
{
    Error error;
    g_autoptr(NumberSet) numbers = selection ? number_set_parse(selection, &error) : NULL;
    filter.selection = numbers;
    UpstreamCounts counts;
    if (!upstream_copy((const char *[]){input, NULL}, "out", filter, &counts, &error)) {
        fail_msg("%s", error.message);
    }
    return counts;
}

static void collections_are_known_by_content(G_GNUC_UNUSED void **state)
{
    scratch_write("in", FOUR_CONTEXTS, FULL_SIZE - 3);
    assert_true(upstream_is_collection("in"));
    scratch_write_literal("in", "mcs -merge base.mch *.mc\n");
    assert_false(upstream_is_collection("in"));
    assert_false(upstream_is_collection("absent"));
}

static void filters_keep_order_and_bytes(G_GNUC_UNUSED void **state)
{
    scratch_write_literal("in", FOUR_CONTEXTS);
    assert_int_equal(copy_to_out("in", "4-6,2", (UpstreamFilter){0}).unmatched, 2);
    assert_holds_literal("out", FULL("b", "x") FULL("a", "y"));
    copy_to_out("in", "1,3-4", (UpstreamFilter){.invert = true, .thin = true});
    assert_holds_literal("out", THIN("b"));
    copy_to_out("in", NULL, (UpstreamFilter){.drop_duplicates = true});
    assert_holds_literal("out", FULL("a", "x") FULL("b", "x") FULL("a", "y"));
    copy_to_out("in", NULL, (UpstreamFilter){.drop_duplicates = true, .thin = true});
    assert_holds_literal("out", THIN("a") THIN("b"));
}

static void an_input_can_be_the_output(G_GNUC_UNUSED void **state)
{
    scratch_write_literal("first", THIN("a"));
    scratch_write_literal("empty", "");
    scratch_write_literal("second", FULL("b", "x"));
    Error error;
    UpstreamCounts counts;
    const char *inputs[] = {"first", "empty", "second", NULL};
    assert_true(upstream_copy(inputs, "first", (UpstreamFilter){0}, &counts, &error));
    assert_holds_literal("first", THIN("a") FULL("b", "x"));
}

static void damaged_framing_fails_and_writes_nothing(G_GNUC_UNUSED void **state)
{
    scratch_write_literal("out", THIN("e"));
    Error error;
    UpstreamCounts counts;
    for (size_t at = FULL_SIZE; at < 2 * FULL_SIZE; at++) {
        char bytes[] = FOUR_CONTEXTS;
        scratch_write("cut", bytes, at + 1);
        assert_int_equal(upstream_check("cut", &counts.loaded, &error), at + 1 == 2 * FULL_SIZE);

        bool is_id_or_data = bytes[at] && strchr("\x02sbx", bytes[at]);
        bytes[at] ^= 0x10;
        scratch_write("in", bytes, sizeof bytes - 1);
        if (!is_id_or_data) {
            assert_false(
                upstream_copy((const char *[]){"in", NULL}, "out", (UpstreamFilter){0}, &counts, &error));
            assert_contains(error.message, "in: context 2, at byte 22: ");
            assert_false(upstream_fracture("in", 1, "piece", false, &counts, &error));
        }
    }
    g_auto(GStrv) names = folder_names(".");
    assert_true(g_strv_equal((const char *const *)names, (const char *[]){"cut", "in", "out", NULL}));
    assert_holds_literal("out", THIN("e"));
}

static void fracture_numbers_its_pieces(G_GNUC_UNUSED void **state)
{
    scratch_write_literal("in", FOUR_CONTEXTS);
    Error error;
    UpstreamCounts counts;
    assert_true(upstream_fracture("in", 3, "piece", true, &counts, &error));
    assert_int_equal(counts.files, 2);
    assert_holds_literal("piece-00001.mch", THIN("a"));
    assert_false(upstream_fracture("piece-00000.mch", 1, "./piece", false, &counts, &error));
    assert_contains(error.message, "would replace the input");
    assert_holds_literal("piece-00000.mch", THIN("a") THIN("b") THIN("a"));
}

static bool dump_to_out(const char *index, Error *error)
{
    FILE *stream = fopen("out", "w");
    bool dumped = upstream_toc_dump(index, stream, error);
    fclose(stream);
    return dumped;
}

static void an_index_gives_numbers_and_offsets(G_GNUC_UNUSED void **state)
{
    scratch_write_literal("in", FOUR_CONTEXTS);
    Error error;
    uint32_t count;
    assert_true(upstream_toc_write("in", &count, &error));
    assert_int_equal(count, 4);
    assert_true(dump_to_out("in.mct", &error));
    g_autoptr(GBytes) dump = contents("out");
    assert_contains(g_bytes_get_data(dump, NULL), " 00 \n   4: 0000000000000042 ");

    assert_int_equal(truncate("in.mct", 100), 0);
    assert_false(dump_to_out("in.mct", &error));
    assert_contains(error.message, "cut short");
    assert_false(dump_to_out("in", &error));
    assert_contains(error.message, "no .mct file");
}

static void outputs_match_upstreams_own(G_GNUC_UNUSED void **state)
{
    if (!g_file_test(SAMPLE("raw.mch"), G_FILE_TEST_EXISTS)) {
        skip();
    }
    assert_true(upstream_is_collection(SAMPLE("raw.mch")));
    copy_to_out(SAMPLE("raw.mch"), SAMPLE("pick.mcl"), (UpstreamFilter){0});
    assert_same_files("out", SAMPLE("copy.mch"));
    copy_to_out(SAMPLE("raw.mch"), SAMPLE("pick.mcl"), (UpstreamFilter){.invert = true});
    assert_same_files("out", SAMPLE("strip.mch"));
    Error error;
    assert_true(dump_to_out(SAMPLE("thin.mch.mct"), &error));
    assert_same_files("out", SAMPLE("dumpToc.stdout"));
    assert_int_equal(remove("out"), 0);

    // Each record that upstream thinned is one of ours, so adding them changes nothing.
    assert_int_equal(copy_to_out(SAMPLE("raw.mch"), NULL, (UpstreamFilter){.thin = true}).saved, 100);
    UpstreamCounts counts;
    const char *both[] = {"out", SAMPLE("thin.mch"), NULL};
    assert_true(upstream_copy(both, "out", (UpstreamFilter){.drop_duplicates = true}, &counts, &error));
    assert_int_equal(counts.loaded, 163);
    assert_int_equal(counts.saved, 90);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(collections_are_known_by_content),
        scratch_test(filters_keep_order_and_bytes),
        scratch_test(an_input_can_be_the_output),
        scratch_test(damaged_framing_fails_and_writes_nothing),
        scratch_test(fracture_numbers_its_pieces),
        scratch_test(an_index_gives_numbers_and_offsets),
        scratch_test(outputs_match_upstreams_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
