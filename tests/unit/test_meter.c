// A made-up JIT and runtime that each burn a known amount of the meter's own event.
#include "replay/meter.h"

#include "iface/codec.h"

#include "scratch.h"

#include <unistd.h>

enum {
    BURN = 5 * 1000 * 1000, // nanoseconds
    QUESTION_SLOT = 1,
    TRAP_SLOT = 2,
};

static Meter meter;

static uint64_t raw_count(void)
{
    uint64_t reading[3];
    assert_int_equal(read(meter.descriptor, reading, sizeof reading), sizeof reading);
    return reading[0];
}

static void burn(uint64_t amount)
{
    for (uint64_t end = raw_count() + amount; raw_count() < end;) {
    }
}

static uint64_t answer(Responder *responder, size_t slot, Frame frame)
{
    (void)responder;
    burn(BURN);
    if (slot == TRAP_SLOT) {
        ((void (*)(void *))frame[1])(frame_pointer(frame[2]));
        burn(BURN);
    }
    return frame[3];
}

static void work_and_ask(void *info)
{
    burn(BURN);
    assert_int_equal(jit_info_call(info, QUESTION_SLOT, (Frame){0, 0, 0, 42}), 42);
    burn(BURN);
}

static uint32_t compile(JitCompiler *compiler, JitInfo *info, void *method, uint32_t flags, uint8_t **entry,
                        uint32_t *code_size)
{
    (void)compiler, (void)method, (void)flags;
    work_and_ask(info);
    jit_info_call(info, TRAP_SLOT, (Frame){0, (uintptr_t)work_and_ask, (uintptr_t)info});
    burn(BURN);
    *entry = NULL;
    *code_size = 0;
    return 0;
}

static void the_jit_counts_inside_traps_too_and_the_answers_do_not(void **state)
{
    (void)state;
    Error error;
    if (!meter_open(&meter, METER_CPU_TIME, &error)) {
        skip();
    }
    static const Call trap = {.role = ROLE_TRAP};
    static const Interface interface = {.slots[TRAP_SLOT] = &trap};
    Responder runtime = responder_for(answer);
    JitCompiler jit = {&(JitCompilerMethods){compile}};
    for (int round = 0; round < 2; round++) {
        uint64_t start = raw_count();
        JitCompiler *metered = meter_wrap(&meter, &jit, &interface);
        metered->methods->compile_method(metered, &runtime.info, NULL, 0, &(uint8_t *){0}, &(uint32_t){0});
        uint64_t all = raw_count() - start;
        // The JIT burns five times, and the runtime four.
        assert_in_range(meter_count(&meter), BURN * 9 / 2, all - BURN * UINT64_C(4));
    }
    meter_close(&meter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_jit_counts_inside_traps_too_and_the_answers_do_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
