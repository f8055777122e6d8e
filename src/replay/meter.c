#include "replay/meter.h"

#include "iface/codec.h"

#include <errno.h>
#include <glib.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    CALIBRATION_ROUNDS = 64
};

static uint64_t read_counter(Meter *meter)
{
    struct {
        uint64_t value;
        uint64_t time_enabled;
        uint64_t time_running;
    } reading = {0};
    meter->is_lost |= read(meter->descriptor, &reading, sizeof reading) != sizeof reading ||
                      reading.time_running != reading.time_enabled;
    return reading.value;
}

// An exception skips some of these calls, so each may come twice in a row.
static void resume(Meter *meter)
{
    if (!meter->is_running) {
        meter->is_running = true;
        meter->start = read_counter(meter);
    }
}

static void suspend(Meter *meter)
{
    if (meter->is_running) {
        meter->total += read_counter(meter) - meter->start;
        meter->intervals++;
        meter->is_running = false;
    }
}

// An error trap calls back into the JIT, which imports each inlinee there.
typedef struct {
    Meter *meter;
    void (*function)(void *);
    void *argument;
} Callback;

static void call_back(void *state)
{
    const Callback *callback = state;
    resume(callback->meter);
    callback->function(callback->argument);
    suspend(callback->meter);
}

static uint64_t respond(Responder *responder, size_t slot, Frame frame)
{
    Meter *meter = (Meter *)responder;
    suspend(meter);
    const Call *call = meter->interface ? meter->interface->slots[slot] : NULL;
    Callback callback = {meter, (void (*)(void *))frame[1], frame_pointer(frame[2])};
    if (call && (call->role == ROLE_TRAP || call->role == ROLE_NAME_TRAP)) {
        frame[1] = (uintptr_t)call_back;
        frame[2] = (uintptr_t)&callback;
    }
    uint64_t answer = jit_info_call(meter->info, slot, frame);
    resume(meter);
    return answer;
}

static uint32_t compile_method(JitCompiler *compiler, JitInfo *info, void *method, uint32_t flags,
                               uint8_t **entry, uint32_t *code_size)
{
    Meter *meter = (Meter *)((char *)compiler - offsetof(Meter, compiler));
    meter->info = info;
    resume(meter);
    uint32_t status = meter->jit->methods->compile_method(meter->jit, &meter->responder.info, method, flags,
                                                          entry, code_size);
    suspend(meter);
    return status;
}

static uint64_t answer_nothing(Responder *responder, size_t slot, Frame frame)
{
    (void)responder, (void)slot;
    return frame[0];
}

// The least that is counted between two questions with no JIT between them.
static void calibrate(Meter *meter)
{
    Responder nobody = responder_for(answer_nothing);
    meter->info = &nobody.info;
    meter->overhead = UINT64_MAX;
    jit_info_call(&meter->responder.info, 0, (Frame){0});
    for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
        meter->total = 0;
        jit_info_call(&meter->responder.info, 0, (Frame){0});
        meter->overhead = MIN(meter->overhead, meter->total);
    }
    meter->info = NULL;
}

bool meter_open(Meter *meter, MeterKind kind, Error *error)
{
    static const JitCompilerMethods methods = {compile_method};
    bool is_hardware = kind == METER_INSTRUCTIONS;
    struct perf_event_attr event = {
        .type = is_hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = is_hardware ? PERF_COUNT_HW_INSTRUCTIONS : PERF_COUNT_SW_TASK_CLOCK,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .pinned = 1, // never shared in turns with other events
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    *meter = (Meter){responder_for(respond), {&methods}};
    meter->descriptor = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (meter->descriptor < 0) {
        return FAIL(error, "cannot count %s: %s", is_hardware ? "instructions in hardware" : "CPU time",
                    errno == EACCES || errno == EPERM ? "kernel.perf_event_paranoid or a container forbids it"
                    : errno == ENOENT || errno == EOPNOTSUPP ? "this machine has no such counter"
                                                             : g_strerror(errno));
    }
    calibrate(meter);
    return true;
}

void meter_close(Meter *meter)
{
    close(meter->descriptor);
}

JitCompiler *meter_wrap(Meter *meter, JitCompiler *jit, const Interface *interface)
{
    meter->jit = jit;
    meter->interface = interface;
    meter->is_running = false;
    meter->total = meter->intervals = 0;
    return &meter->compiler;
}

uint64_t meter_count(const Meter *meter)
{
    return meter->is_lost ? METER_LOST : meter->total - MIN(meter->total, meter->intervals * meter->overhead);
}
