#include "shim/counter.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    Responder responder;
    JitInfo *runtime;
} CountingInfo;

typedef struct {
    const char *name;
    uint64_t count;
} Row;

static _Atomic uint64_t compiles;
static _Atomic uint64_t calls[INTERFACE_MAX_SLOTS];

static uint64_t count_call(Responder *responder, size_t slot, Frame frame)
{
    calls[slot]++;
    return jit_info_call(((CountingInfo *)responder)->runtime, slot, frame);
}

uint32_t compile_and_count(JitCompiler *compiler, const Request *request)
{
    CountingInfo counter = {responder_for(count_call), request->runtime};
    compiles++;
    return compiler->methods->compile_method(compiler, &counter.responder.info, request->method_info,
                                             request->flags, request->entry, request->code_size);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const Row *)left)->name, ((const Row *)right)->name);
}

bool counter_write(const Interface *interface, const char *path)
{
    Row rows[INTERFACE_MAX_SLOTS + 1] = {{"compileMethod", compiles}};
    size_t count = 1;
    for (size_t slot = 0; slot < interface->slot_count; slot++) {
        if (interface->slots[slot] && calls[slot] > 0) {
            rows[count++] = (Row){interface->slots[slot]->name, calls[slot]};
        }
    }
    qsort(rows, count, sizeof *rows, by_name);
    FILE *file = fopen(path, "wxe");
    if (!file) {
        return false;
    }
    fputs("FunctionName,Count\n", file);
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "%s,%" PRIu64 "\n", rows[i].name, rows[i].count);
    }
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}
