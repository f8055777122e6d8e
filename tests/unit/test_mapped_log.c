// The shim's spool writer, on what the end-to-end tests cannot arrange: an old kernel, and a failing page
// fault.
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>

static int fail_as_old_kernel(void)
{
    errno = EINVAL;
    return -1;
}

#define madvise(start, size, advice) fail_as_old_kernel()
#include "shim/mapped_log.c" // NOLINT(bugprone-suspicious-include): the shim is not in the library

#include "scratch.h"

enum {
    RECORD_SIZE = 5000,
    RECORD_COUNT = 200,
};

static int append_record(MappedLog *log, uint8_t fill)
{
    uint8_t record[RECORD_SIZE];
    memset(record, fill, sizeof record);
    return mapped_log_append(log, (Bytes){.data = record, .size = sizeof record});
}

static int append_until_error(MappedLog *log)
{
    int cause = 0;
    for (size_t i = 0; i < RECORD_COUNT && cause == 0; i++) {
        cause = append_record(log, 1);
    }
    return cause;
}

static void test_records_are_intact_across_growth_and_trimming(G_GNUC_UNUSED void **state)
{
    MappedLog log;
    assert_int_equal(mapped_log_create(&log, "log", 0600, SPOOL_MAGIC), 0);
    for (size_t i = 0; i < RECORD_COUNT; i++) {
        assert_int_equal(append_record(&log, (uint8_t)i), 0);
        if (i % 70 == 0 || i == RECORD_COUNT - 1) {
            mapped_log_trim(&log);
        }
    }
    mapped_log_close(&log);
    g_autofree char *content = NULL;
    gsize size;
    assert_true(g_file_get_contents("log", &content, &size, NULL));
    assert_int_equal(size, strlen(SPOOL_MAGIC) + (size_t)RECORD_SIZE * RECORD_COUNT);
    for (size_t offset = 0; offset < (size_t)RECORD_SIZE * RECORD_COUNT; offset++) {
        assert_int_equal((uint8_t)content[strlen(SPOOL_MAGIC) + offset], offset / RECORD_SIZE);
    }
}

// A store past the end of the file raises SIGBUS, as one to a hole does on a full disk.
static void test_a_page_that_cannot_be_written_is_an_error(G_GNUC_UNUSED void **state)
{
    MappedLog log;
    assert_int_equal(mapped_log_create(&log, "log", 0600, SPOOL_MAGIC), 0);
    assert_int_equal(truncate("log", PREFAULT_STEP), 0);
    assert_int_equal(append_until_error(&log), ENOSPC);
    mapped_log_close(&log);
}

static void test_another_file_of_the_same_name_is_not_resized(G_GNUC_UNUSED void **state)
{
    MappedLog log;
    assert_int_equal(mapped_log_create(&log, "log", 0600, SPOOL_MAGIC), 0);
    assert_int_equal(rename("log", "moved"), 0);
    scratch_write_literal("log", "another file");
    assert_int_equal(append_until_error(&log), ESTALE);
    mapped_log_trim(&log);
    mapped_log_close(&log);
    struct stat other_file;
    assert_int_equal(stat("log", &other_file), 0);
    assert_int_equal(other_file.st_size, strlen("another file"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(test_records_are_intact_across_growth_and_trimming),
        scratch_test(test_a_page_that_cannot_be_written_is_an_error),
        scratch_test(test_another_file_of_the_same_name_is_not_resized),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
