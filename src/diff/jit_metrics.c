#include "diff/jit_metrics.h"

#include "jit/result.h"

#include <math.h>

// The JIT tells only a value's size. These are its texts, and its 64-bit integer; other 8-byte values are
// doubles.
static bool is_text(const char *name)
{
    return strcmp(name, "MethodFullName") == 0 || strcmp(name, "TieringName") == 0;
}

static bool is_long_integer(const char *name)
{
    return strcmp(name, "BytesAllocated") == 0;
}

bool jit_metrics_next(Cursor *metrics, const char **name, double *value)
{
    for (Bytes bytes; cursor_left(metrics) > 0 && result_next_metric(metrics, name, &bytes);) {
        union {
            int32_t integer;
            int64_t long_integer;
            double real;
        } number;
        if (is_text(*name) || (bytes.size != sizeof number.integer && bytes.size != sizeof number)) {
            continue;
        }
        memcpy(&number, bytes.data, bytes.size);
        *value = bytes.size == sizeof number.integer ? number.integer
                 : is_long_integer(*name)            ? (double)number.long_integer
                                                     : number.real;
        if (isfinite(*value)) {
            return true;
        }
    }
    return false;
}

bool jit_metrics_find(Bytes metrics, const char *name, double *value)
{
    const char *found;
    for (Cursor cursor = cursor_over(metrics); jit_metrics_next(&cursor, &found, value);) {
        if (strcmp(found, name) == 0) {
            return true;
        }
    }
    return false;
}
