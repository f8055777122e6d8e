// cmocka, and a scratch folder to run in.
#pragma once

#include "os/folder.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static inline int scratch_enter(void **state)
{
    *state = g_dir_make_tmp("jitdeck tést-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

static inline int scratch_leave(void **state)
{
    g_autofree char *folder = *state;
    return chdir("/") == 0 && folder_remove(folder) ? 0 : -1;
}

#define scratch_test(function) cmocka_unit_test_setup_teardown(function, scratch_enter, scratch_leave)

static inline void scratch_write(const char *path, const void *bytes, size_t size)
{
    assert_true(g_file_set_contents(path, bytes, (gssize)size, NULL));
}

#define scratch_write_literal(path, literal) scratch_write(path, literal, sizeof(literal) - 1)

static inline void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part)) {
        fail_msg("\"%s\" lacks \"%s\"", text, part);
    }
}
