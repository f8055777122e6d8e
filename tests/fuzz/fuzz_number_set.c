#include "deck/number_set.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Error error;
    g_autoptr(NumberSet) set = number_set_parse(fuzz_file(data, size), &error);
    if (set && number_set_count(set) < 1000) {
        uint32_t count = 0;
        for (uint32_t number = 0; (number = number_set_next(set, number));) {
            count += number_set_contains(set, number);
        }
        g_assert(count == number_set_count(set));
    }
    return 0;
}
