#include "report/ranking.h"
#include "report/read_json.h"
#include "report/writers.h"
#include "scratch.h"

typedef void (*Writer)(Report *, const ReportView *, FILE *);

static const ReportView usual_view = {.top = 5, .listings = 20};

static char *render(Report *report, const ReportView *view, Writer write)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    write(report, view, stream);
    fclose(stream);
    return text;
}

static void attach_listings(Report *report, const ReportView *view)
{
    g_autoptr(GPtrArray) methods = report_methods_to_list(report, view);
    for (guint i = 0; i < methods->len; i++) {
        const ReportMethod *method = methods->pdata[i];
        g_autofree char *diff =
            g_strdup_printf("IG01:\n  mov eax, %u\n  ret\n", (unsigned)method->subject.handle);
        report_attach(report, method, "IG01:\n  ret\n", diff, "+ inlined Callee\n");
    }
}

// Context N is the same whichever shard holds it.
static void add_context(Report *report, unsigned number)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(number);
    g_autofree char *name = g_strdup_printf("Class`1:Method%d()", g_rand_int_range(random, 0, 300));
    ReportSubject subject = {name,
                             number % 3 ? "Tier0" : "Tier1",
                             number % 5 ? "App" : NULL,
                             number % 7 ? "a.deck" : "b.deck",
                             NULL,
                             number,
                             number,
                             number % 100};
    int fate = g_rand_int_range(random, 0, 20);
    if (fate < 2) {
        report_add_failure(report, &(ReportFailure){subject, fate ? REPORT_MISSING : REPORT_CRASHED, "diff",
                                                    number % 2 ? "getCallInfo" : "canInline"});
        return;
    }
    uint64_t base = (uint64_t)g_rand_int_range(random, 20, 90);
    ReportMetric metric = {"PerfScore", g_rand_double(random) * 1e6, g_rand_double(random) * 1e6};
    report_add_method(report, &(ReportMethod){subject, fate < 4 ? (ReportPresence)(fate - 1) : REPORT_PAIRED,
                                              fate < 12 ? 1U << PART_CODE | 1U << PART_GC : 0, base,
                                              fate < 10 ? base + (uint64_t)fate - 7 : base, &metric, 1});
    report_count_assumed(report, fate == 15);
    report_add_note(report, "Marks shaped the result", fate == 16);
}

static Report *run_shard(unsigned shard, unsigned count, const char *identity)
{
    Report *report = report_new(&(ReportRun){REPORT_DIFF, "old", "new", identity, shard, count});
    for (unsigned number = 2000; number > 0; number--) {
        if (count == 0 || number % count == shard - 1) {
            add_context(report, number);
        }
    }
    report_set_remedy(report, "jitdeck collect --also-jit new");
    attach_listings(report, &usual_view);
    return report;
}

static char *save_shard(void **state, unsigned shard, unsigned count, const char *identity)
{
    g_autoptr(Report) report = run_shard(shard, count, identity);
    g_autofree char *json = render(report, &usual_view, report_write_json);
    char *path = g_strdup_printf("%s/%s-%u-%u.json", (const char *)*state, identity, shard, count);
    assert_true(g_file_set_contents(path, json, -1, NULL));
    return path;
}

static void joined_shards_read_as_one_run(void **state)
{
    static const Writer writers[] = {report_write_text, report_write_markdown, report_write_json,
                                     report_write_csv, report_write_html};
    g_autofree char *first = save_shard(state, 1, 3, "run");
    g_autofree char *second = save_shard(state, 2, 3, "run");
    g_autofree char *third = save_shard(state, 3, 3, "run");
    Error error;
    g_autoptr(Report) joined = report_read_json((char *[]){third, first, second, NULL}, &error);
    g_autoptr(Report) whole = run_shard(0, 0, "run");
    assert_non_null(joined);
    report_trim_listings(joined, &usual_view);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        g_autofree char *expected = render(whole, &usual_view, writers[i]);
        g_autofree char *actual = render(joined, &usual_view, writers[i]);
        assert_string_equal(actual, expected);
    }
    assert_int_equal(report_status(joined), STATUS_FAILED);
}

static void assert_refused(char *const *paths, const char *cause)
{
    Error error;
    assert_null(report_read_json(paths, &error));
    assert_contains(error.message, cause);
}

static void wrong_sets_of_shards_are_refused(void **state)
{
    g_autofree char *first = save_shard(state, 1, 2, "run");
    g_autofree char *second = save_shard(state, 2, 2, "run");
    g_autofree char *stranger = save_shard(state, 2, 2, "other");
    g_autofree char *of_three = save_shard(state, 2, 3, "run");
    g_autofree char *whole = save_shard(state, 0, 0, "run");
    assert_refused((char *[]){first, NULL}, "shard 2 of 2 is missing");
    assert_refused((char *[]){first, second, first, NULL}, "shard 1 of 2 is given twice");
    assert_refused((char *[]){first, stranger, NULL}, "different runs");
    assert_refused((char *[]){first, of_three, NULL}, "is one of 3");
    assert_refused((char *[]){first, whole, NULL}, "a whole run");
}

static void status_follows_the_precedence(G_GNUC_UNUSED void **state)
{
    g_autoptr(Report) report = report_new(&(ReportRun){REPORT_DIFF});
    report_add_method(report, &(ReportMethod){{"Same"}, .base_bytes = 9, .diff_bytes = 9});
    assert_int_equal(report_status(report), STATUS_CLEAN);
    assert_int_equal(report->entries->len, 0);
    report_add_failure(report, &(ReportFailure){{"Missed"}, REPORT_MISSING, "diff", "canInline"});
    assert_int_equal(report_status(report), STATUS_MISSES);
    report_add_method(report,
                      &(ReportMethod){{"Gc"}, .parts = 1U << PART_GC, .base_bytes = 9, .diff_bytes = 9});
    assert_int_equal(report_status(report), STATUS_DIFFERENCES);
    report_add_failure(report, &(ReportFailure){{"Hung"}, REPORT_TIMED_OUT});
    assert_int_equal(report_status(report), STATUS_FAILED);
    g_autofree char *text = render(report, &usual_view, report_write_text);
    assert_contains(text, "18 -> 18 bytes (0, 0.00%) in the 2 of 4 contexts compared; 1 changed.");
    assert_contains(text, "Not compared: 1 missing, 1 timed out.");
}

static void a_gate_allows_growth_up_to_its_bound(G_GNUC_UNUSED void **state)
{
    g_autoptr(Report) report = report_new(&(ReportRun){REPORT_COMPARE, .gated = true, .max_growth = 2});
    report_add_method(report, &(ReportMethod){{"A"}, .base_bytes = 100, .diff_bytes = 102});
    assert_int_equal(report_status(report), STATUS_CLEAN);
    report_add_method(report, &(ReportMethod){{"B"}, .base_bytes = 1, .diff_bytes = 2});
    assert_int_equal(report_status(report), STATUS_DIFFERENCES);
}

static void markdown_fits_a_comment_however_much_is_asked(G_GNUC_UNUSED void **state)
{
    static const ReportView everything = {.top = 100000};
    g_autoptr(Report) report = run_shard(0, 0, "run");
    g_autofree char *long_text = g_strnfill(100000, '`');
    report_add_note(report, long_text, 0);
    report_set_remedy(report, long_text);
    report_add_method(report, &(ReportMethod){{long_text}, .base_bytes = 1, .diff_bytes = 900});
    attach_listings(report, &everything);
    g_autofree char *text = render(report, &everything, report_write_markdown);
    assert_in_range(strlen(text), MARKDOWN_LIMIT / 2, MARKDOWN_LIMIT);
    assert_contains(text, "### Removed methods");
    assert_contains(text, "left out to fit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(joined_shards_read_as_one_run),
        scratch_test(wrong_sets_of_shards_are_refused),
        cmocka_unit_test(status_follows_the_precedence),
        cmocka_unit_test(a_gate_allows_growth_up_to_its_bound),
        cmocka_unit_test(markdown_fits_a_comment_however_much_is_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
