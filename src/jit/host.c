#include "jit/host.h"

#include <iconv.h>
#include <stdio.h>

// Every setting's name has two ASCII letters or more, so its second byte tells the encoding.
static bool is_utf16(const void *name)
{
    return ((const char *)name)[0] != 0 && ((const char *)name)[1] == 0;
}

static char *recode(const void *text, size_t size, const char *from, const char *to)
{
    size_t room = size * 2;
    char *recoded = memory_zeroed(room + 2, 1);
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter != -1) {
        char *input = (char *)text;
        char *output = recoded;
        iconv(converter, &input, &size, &output, &room);
        iconv_close(converter);
    }
    return recoded;
}

static char *to_utf8(const void *text, bool from_utf16)
{
    if (!from_utf16) {
        return memory_copy_text(text);
    }
    size_t length = 0;
    while (((const uint16_t *)text)[length]) {
        length++;
    }
    return recode(text, length * 2, "UTF-16LE", "UTF-8");
}

static void note(Host *host, const void *name, const char *value)
{
    char *name_text = to_utf8(name, is_utf16(name));
    char *setting;
    if (!host->has_started && asprintf(&setting, "%s=%s", name_text, value) >= 0) {
        VECTOR_PUSH(&host->seen, setting);
    }
    free(name_text);
}

static const char *own_value(Host *host, const void *name, const char *type)
{
    note(host, name, type);
    char *name_text = to_utf8(name, is_utf16(name));
    const char *value = settings_find(host->settings, name_text);
    free(name_text);
    return value;
}

static uint32_t get_number(JitHost *object, const void *name, uint32_t fallback)
{
    Host *host = (Host *)object;
    uint32_t number;
    if (!host->is_recording) {
        const char *value = own_value(host, name, "number");
        return value && setting_to_number(value, &number) ? number : fallback;
    }
    // A default is not recorded, since another JIT may have another. A second fallback tells the two apart.
    number = host->runtime->methods->get_number(host->runtime, name, fallback);
    if (number != fallback || host->runtime->methods->get_number(host->runtime, name, ~fallback) == number) {
        char value[16];
        snprintf(value, sizeof value, "%s%x", number < 10 ? "" : "0x", number);
        note(host, name, value);
        return number;
    }
    // Replay asks for metrics, and can reuse only a recorded result that has them. They change no code.
    return strcmp(name, "JitReportMetrics") == 0 ? 1 : number;
}

static const void *get_string(JitHost *object, const void *name)
{
    Host *host = (Host *)object;
    if (!host->is_recording) {
        const char *value = own_value(host, name, "text");
        return !value           ? NULL
               : is_utf16(name) ? recode(value, strlen(value), "UTF-8", "UTF-16LE")
                                : memory_copy_text(value);
    }
    const void *value = host->runtime->methods->get_string(host->runtime, name);
    if (value) {
        char *text = to_utf8(value, is_utf16(name));
        note(host, name, text);
        free(text);
    }
    return value;
}

static void free_string(JitHost *object, const void *value)
{
    Host *host = (Host *)object;
    if (host->is_recording) {
        host->runtime->methods->free_string(host->runtime, value);
    } else {
        free((void *)value);
    }
}

static void *allocate_memory(JitHost *object, size_t size)
{
    JitHost *runtime = ((Host *)object)->runtime;
    return runtime ? runtime->methods->allocate_memory(runtime, size) : memory_resize(NULL, size, 1);
}

static void free_memory(JitHost *object, void *memory)
{
    JitHost *runtime = ((Host *)object)->runtime;
    if (runtime) {
        runtime->methods->free_memory(runtime, memory);
    } else {
        free(memory);
    }
}

static void *allocate_slab(JitHost *object, size_t size, size_t *actual_size)
{
    Host *host = (Host *)object;
    if (host->runtime) {
        return host->runtime->methods->allocate_slab(host->runtime, size, actual_size);
    }
    host->slab_bytes += size;
    host->peak_slab_bytes =
        host->slab_bytes > host->peak_slab_bytes ? host->slab_bytes : host->peak_slab_bytes;
    *actual_size = size;
    return memory_resize(NULL, size, 1);
}

static void free_slab(JitHost *object, void *slab, size_t actual_size)
{
    Host *host = (Host *)object;
    if (host->runtime) {
        host->runtime->methods->free_slab(host->runtime, slab, actual_size);
    } else {
        host->slab_bytes -= actual_size;
        free(slab);
    }
}

Host *host_with_settings(Settings settings, JitHost *runtime)
{
    static const JitHostMethods methods = {allocate_memory, free_memory,   get_number, get_string,
                                           free_string,     allocate_slab, free_slab};
    Host *host = memory_zeroed(1, sizeof *host);
    *host = (Host){.object = {&methods}, .runtime = runtime, .settings = settings};
    return host;
}

Host *host_recording(JitHost *runtime)
{
    Host *host = host_with_settings(NULL, runtime);
    host->is_recording = true;
    return host;
}

void host_end_start_up(Host *host)
{
    host->has_started = true;
    VECTOR_PUSH(&host->seen, NULL);
}

static bool is_feature(const Interface *interface, const char *option)
{
    for (size_t i = 0; i < interface->feature_count; i++) {
        if (settings_find((const char *[]){option, NULL}, interface->features[i].setting)) {
            return true;
        }
    }
    return false;
}

bool host_check_options(const Host *host, const Interface *interface, Settings options, Error *error)
{
    for (; options && *options; options++) {
        const char *type =
            is_feature(interface, *options) ? "number" : settings_find(host->seen.items, *options);
        int name_length = (int)strcspn(*options, "=");
        uint32_t number;
        if (!type) {
            return FAIL(
                error,
                "the JIT has no setting %.*s; it may be one of the runtime's, or only in Checked builds",
                name_length, *options);
        }
        if (strcmp(type, "number") == 0 && !setting_to_number(*options + name_length + 1, &number)) {
            return FAIL(error, "%s: the value must be a hexadecimal number", *options);
        }
    }
    return true;
}
