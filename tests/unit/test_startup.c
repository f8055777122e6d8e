#include "startup/bench.h"
#include "startup/method_spec.h"
#include "startup/profile_file.h"
#include "startup/stock.h"
#include "startup/timings.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

// Dictionary<1!Point[,], delegate*<int, void>>:Method<__Canon, 2!List<byte*>[]>, seen from module 0.
static const uint8_t generic_signature[] = {
    0x44, 0x15, 0x12, 0x8b, 0xac, 0x02, 0x14, 0x3f, 0x01, 0x11, 0x08, 0x02, 0x00, 0x00, 0x1b, 0x00, 0x01,
    0x01, 0x08, 0xc0, 0x00, 0x4f, 0x70, 0x02, 0x3e, 0x1d, 0x3f, 0x02, 0x15, 0x12, 0x0c, 0x01, 0x0f, 0x05};

static GByteArray *example(uint32_t version)
{
    g_autoptr(StartupProfile) profile = startup_profile_new(version);
    profile->time_stamp = 5;
    profile->short_counters[13] = 6;
    profile->long_counters[2] = 7;
    char *names[] = {"a", "four", "seven.."};
    for (uint16_t i = 0; i < 3; i++) {
        g_autofree char *display_name =
            g_strconcat(names[i], ", Version=0.0.0.0, Culture=neutral, PublicKeyToken=null", NULL);
        startup_profile_add_module(profile, &(StartupModule){.name = names[i],
                                                             .display_name = display_name,
                                                             .has_native_image = i == 1,
                                                             .padding = i});
        startup_profile_add_entry(profile,
                                  &(StartupEntry){.kind = ENTRY_DEPENDENCY, .module = i, .level = 8});
    }
    for (uint32_t row = 1; row <= 600; row++) {
        startup_profile_add_entry(profile, &(StartupEntry){.kind = ENTRY_METHOD,
                                                           .module = (uint16_t)(row % 3),
                                                           .flags = (uint8_t)(row % 2),
                                                           .row = row});
    }
    g_autoptr(GBytes) signature = g_bytes_new_static(generic_signature, sizeof generic_signature);
    if (version == PROFILE_VERSION_102) {
        startup_profile_add_entry(profile, &(StartupEntry){.kind = ENTRY_METHOD, .signature = signature});
    }
    return startup_profile_serialise(profile);
}

static void both_versions_are_written_as_they_were_read(void **state)
{
    (void)state;
    for (uint32_t version = PROFILE_VERSION_101; version <= PROFILE_VERSION_102; version++) {
        g_autoptr(GByteArray) bytes = example(version);
        Error error;
        g_autoptr(StartupProfile) profile = startup_profile_parse(bytes->data, bytes->len, &error);
        assert_non_null(profile);
        assert_int_equal(profile->long_counters[2], 7);
        assert_int_equal(startup_entry(profile, 602)->row, 600);
        g_autoptr(GByteArray) again = startup_profile_serialise(profile);
        assert_int_equal(again->len, bytes->len);
        assert_memory_equal(again->data, bytes->data, bytes->len);
    }
}

static void every_truncation_is_refused_with_an_offset(void **state)
{
    (void)state;
    for (uint32_t version = PROFILE_VERSION_101; version <= PROFILE_VERSION_102; version++) {
        g_autoptr(GByteArray) bytes = example(version);
        for (size_t size = 1; size < bytes->len; size++) {
            g_autofree uint8_t *cut = g_memdup2(bytes->data, size);
            Error error;
            assert_null(startup_profile_parse(cut, size, &error));
            assert_true(g_str_has_prefix(error.message, "offset ") && strstr(error.message, ": truncated: "));
        }
    }
}

static void longer_runs_lose_nothing_and_keep_modules_before_methods(void **state)
{
    (void)state;
    g_autoptr(StartupProfile) profile = startup_profile_new(PROFILE_VERSION_102);
    for (uint32_t row = 1; row <= 700; row++) {
        if (row % 100 == 1) {
            startup_profile_add_entry(
                profile, &(StartupEntry){.kind = ENTRY_DEPENDENCY, .module = (uint16_t)(row / 100)});
        }
        startup_profile_add_entry(profile, &(StartupEntry){.kind = ENTRY_METHOD, .row = row});
    }
    stock_lengthen_runs(profile);
    assert_int_equal(startup_entry(profile, 6)->row, 512 - STOCK_BATCH + 1);
    bool seen[701] = {false};
    uint32_t modules = 0;
    for (guint i = 0; i < profile->entries->len; i++) {
        const StartupEntry *entry = startup_entry(profile, i);
        if (entry->kind == ENTRY_DEPENDENCY) {
            assert_int_equal(entry->module, modules++);
        } else {
            assert_true(entry->row <= modules * 100 && !seen[entry->row]);
            seen[entry->row] = true;
        }
    }
    assert_int_equal(modules, 7);
}

static void a_signature_follows_its_modules(void **state)
{
    (void)state;
    g_autoptr(GBytes) bytes = g_bytes_new_static(generic_signature, sizeof generic_signature);
    Error error;
    assert_null(method_spec_parse(bytes, 0, 2, &error));
    assert_string_equal(error.message, "a method's signature has 2 for its module");

    g_autoptr(MethodSpec) spec = method_spec_parse(bytes, 0, 3, &error);
    assert_int_equal(spec->row, 0x4f70);
    g_autoptr(GBytes) same = method_spec_encode(spec, 0);
    assert_true(g_bytes_equal(same, bytes));

    // A number of 128 or more takes a second byte.
    method_spec_node(spec, 2)->module = 300;
    g_autoptr(GBytes) moved = method_spec_encode(spec, 0);
    assert_int_equal(g_bytes_get_size(moved), sizeof generic_signature + 1);
    assert_memory_equal((const uint8_t *)g_bytes_get_data(moved, NULL) + 7, "\x3f\x81\x2c\x11", 4);
}

static void endless_nesting_is_refused(void **state)
{
    (void)state;
    uint8_t nested[60000];
    memset(nested, ELEMENT_VECTOR, sizeof nested);
    nested[0] = SPEC_HAS_OWNER;
    g_autoptr(GBytes) bytes = g_bytes_new_static(nested, sizeof nested);
    Error error;
    assert_null(method_spec_parse(bytes, 0, 1, &error));
    assert_non_null(strstr(error.message, "nests"));
}

static Way best_of(const double seconds[WAY_COUNT][5])
{
    BenchResult result;
    for (size_t way = 0; way < WAY_COUNT; way++) {
        memcpy(result.seconds[way], seconds[way], sizeof seconds[way]);
    }
    return bench_best_way(&result, 5);
}

static void the_verdict_needs_a_steady_and_real_gain(void **state)
{
    (void)state;
    const double unsteady_or_tiny[][5] = {
        {100, 100, 100, 100, 100}, {70, 70, 70, 70, 101}, {99, 99, 99, 99, 99}, {120, 120, 120, 120, 120}};
    const double stock_is_enough[][5] = {
        {100, 200, 100, 90, 100}, {60, 120, 60, 54, 60}, {59, 121, 58, 55, 59}, {70, 140, 70, 63, 70}};
    const double ours_is_faster[][5] = {
        {100, 100, 100, 100, 100}, {60, 60, 60, 60, 60}, {40, 41, 40, 42, 40}, {45, 45, 45, 45, 45}};
    assert_int_equal(best_of(unsteady_or_tiny), WAY_PLAIN);
    assert_int_equal(best_of(stock_is_enough), WAY_STOCK);
    assert_int_equal(best_of(ours_is_faster), WAY_RUN);

    Spread spread = timings_spread((double[]){9, 1, 5, 3}, 4);
    assert_true(spread.least == 1 && spread.lower_quartile == 2.5 && spread.median == 4 &&
                spread.upper_quartile == 6 && spread.most == 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_versions_are_written_as_they_were_read),
        cmocka_unit_test(every_truncation_is_refused_with_an_offset),
        cmocka_unit_test(longer_runs_lose_nothing_and_keep_modules_before_methods),
        cmocka_unit_test(a_signature_follows_its_modules),
        cmocka_unit_test(endless_nesting_is_refused),
        cmocka_unit_test(the_verdict_needs_a_steady_and_real_gain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
