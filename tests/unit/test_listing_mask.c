#include "report/listing_mask.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define FOOTER "; Masked without --show-values\n"

static void mask_pair(char **base, char **diff)
{
    g_autoptr(Statics) values = statics_new();
    values->affects_numbers = values->affects_strings = true;
    listing_mask_values(base, diff, values);
}

static void masks_each_form_of_number_and_keeps_names(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"       mov      eax, -0x12D5", "       mov      eax, <masked>"},
        {"       lea      r8, [r13+8*r9-0x10]", "       lea      r8, [r13+<masked>*r9-<masked>]"},
        {"       B8D5120000   mov      eax, 7", "       <masked>   mov      eax, <masked>"},
        {"            movk    x0, #0x12D5 LSL #16", "            movk    x0, #<masked> LSL #<masked>"},
        {"            ldr     w1, [x19, #-4]", "            ldr     w1, [x19, #<masked>]"},
        {"            fmov    d0, #1.2500", "            fmov    d0, #<masked>"},
        {"RWD00\tdq\tC0FFEEDDCCBBAA99h\t;  -1.5e+300", "RWD00\tdq\t<masked>\t; <masked>"},
        {"RWD08\tdd\tFF800000h\t; -inf", "RWD08\tdd\t<masked>\t; <masked>"},
        {"       mov      rax, 0x7F00      ; 'it's 42'", "       mov      rax, <masked>      ; <masked>"},
        {"       mov      rax, <\"a\"...0123456789abcdef>", "       mov      rax, <masked>"},
        {"; static readonly A:B+0x8 = 0x2A", "; static readonly A:B+<masked> = <masked>"},
        {"       call     [List`1+AB[int]:Add2(int):this]", NULL},
        {"       vmovups  ymm10, ymmword ptr [reloc @RWD32]", NULL},
        {"       jne      SHORT G_M000_IG05", NULL},
        {"       mov      rdi, 0xD1FFAB1E", NULL},
        {"       align    [3 bytes for IG04]", NULL},
        {"G_M000_IG02:  ;; offset=0x0004", NULL},
        {"; Total bytes of code 154", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *base = g_strdup(cases[i][0]);
        char *diff = NULL;
        mask_pair(&base, &diff);
        g_autofree char *expected = g_strconcat(cases[i][cases[i][1] != NULL], "\n" FOOTER, NULL);
        assert_string_equal(base, expected);
        assert_null(diff);
    }
}

static char *generate_listing(GRand *random)
{
    static const char *const starts[] = {" mov eax, ", " cmp edi, ", " add dword ptr [rdi+8], "};
    GString *text = g_string_new(NULL);
    for (int i = 0; i < 3; i++) {
        g_string_append_printf(text, "%s%d\n", starts[g_rand_int_range(random, 0, 3)],
                               g_rand_int_range(random, 5, 8));
    }
    return g_string_free(text, FALSE);
}

static void lines_differ_after_masking_exactly_where_they_did_before(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_autofree char *base = generate_listing(random);
        g_autofree char *diff = generate_listing(random);
        g_auto(GStrv) base_lines = g_strsplit(base, "\n", -1);
        g_auto(GStrv) diff_lines = g_strsplit(diff, "\n", -1);
        mask_pair(&base, &diff);
        assert_null(strpbrk(base, "5678"));
        g_auto(GStrv) masked_base = g_strsplit(base, "\n", -1);
        g_auto(GStrv) masked_diff = g_strsplit(diff, "\n", -1);
        for (size_t i = 0; i < 3; i++) {
            for (size_t k = 0; k < 3; k++) {
                assert_int_equal(g_str_equal(masked_base[i], masked_diff[k]),
                                 g_str_equal(base_lines[i], diff_lines[k]));
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masks_each_form_of_number_and_keeps_names),
        cmocka_unit_test(lines_differ_after_masking_exactly_where_they_did_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
