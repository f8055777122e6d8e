#include "dotnet/bytes.h"
#include "os/output.h"
#include "startup/profile_file.h"
#include "startup/profile_layout.h"

#include <string.h>

static void append_record_start(GByteArray *bytes, uint32_t type, size_t low_bits)
{
    append_u32(bytes, type << RECORD_TYPE_SHIFT | (uint32_t)low_bits);
}

static void append_header(GByteArray *bytes, const StartupProfile *profile)
{
    uint32_t methods = (uint32_t)startup_profile_method_count(profile);
    append_record_start(bytes, RECORD_HEADER, HEADER_SIZE);
    append_u32(bytes, profile->version);
    append_u32(bytes, profile->time_stamp);
    append_u32(bytes, profile->modules->len);
    append_u32(bytes, methods);
    append_u32(bytes, profile->entries->len - methods);
    for (size_t i = 0; i < PROFILE_SHORT_COUNTERS; i++) {
        append_u16(bytes, profile->short_counters[i]);
    }
    for (size_t i = 0; i < PROFILE_LONG_COUNTERS; i++) {
        append_u32(bytes, profile->long_counters[i]);
    }
}

static void append_module(GByteArray *bytes, const StartupModule *module)
{
    size_t name_size = strlen(module->name);
    size_t display_size = strlen(module->display_name);
    append_record_start(bytes, RECORD_MODULE,
                        MODULE_FIXED_SIZE + round_up_to_4(name_size) + round_up_to_4(display_size));
    for (size_t i = 0; i < G_N_ELEMENTS(module->build.version); i++) {
        append_u16(bytes, module->build.version[i]);
    }
    append_u32(bytes, module->build.flags | (module->has_native_image ? MODULE_HAS_NATIVE_IMAGE : 0));
    g_byte_array_append(bytes, module->build.mvid, MVID_SIZE);
    append_u16(bytes, module->use_count);
    append_u16(bytes, module->record_flags);
    append_u16(bytes, module->load_level);
    append_u16(bytes, (uint32_t)name_size);
    append_u16(bytes, (uint32_t)display_size);
    append_u16(bytes, module->padding);
    append_padded(bytes, module->name, name_size);
    append_padded(bytes, module->display_name, display_size);
}

static void append_entry_101(GByteArray *bytes, const StartupProfile *profile, size_t index)
{
    const size_t per_record = ENTRIES_101_MAX_SIZE / 4 - 1;
    if (index % per_record == 0) {
        size_t count = MIN(per_record, profile->entries->len - index);
        append_record_start(bytes, RECORD_ENTRIES_101, 4 + 4 * count);
    }
    const StartupEntry *entry = startup_entry(profile, index);
    if (entry->kind == ENTRY_DEPENDENCY) {
        append_u32(bytes, (uint32_t)entry->dependent << 24 | ENTRY_101_DEPENDENCY |
                              (uint32_t)entry->level << 8 | entry->module);
    } else {
        append_u32(bytes, (uint32_t)entry->module << 24 | entry->row |
                              (entry->flags & METHOD_BY_APPLICATION ? ENTRY_101_BY_APPLICATION : 0));
    }
}

static void append_entry_102(GByteArray *bytes, const StartupEntry *entry)
{
    if (entry->kind == ENTRY_DEPENDENCY) {
        append_record_start(bytes, RECORD_DEPENDENCY, (uint32_t)entry->level << 16 | entry->module);
        return;
    }
    append_record_start(bytes, entry->signature ? RECORD_GENERIC_METHOD : RECORD_METHOD,
                        (uint32_t)entry->flags << 16 | entry->module);
    if (entry->signature) {
        size_t size = 0;
        const void *signature = g_bytes_get_data(entry->signature, &size);
        append_u16(bytes, (uint32_t)size);
        append_padded(bytes, signature, size);
    } else {
        append_u32(bytes, METHOD_TOKEN_BASE + entry->row);
    }
}

GByteArray *startup_profile_serialise(const StartupProfile *profile)
{
    GByteArray *bytes = g_byte_array_new();
    append_header(bytes, profile);
    for (guint i = 0; i < profile->modules->len; i++) {
        append_module(bytes, startup_module(profile, i));
    }
    for (guint i = 0; i < profile->entries->len; i++) {
        if (profile->version == PROFILE_VERSION_101) {
            append_entry_101(bytes, profile, i);
        } else {
            append_entry_102(bytes, startup_entry(profile, i));
        }
    }
    return bytes;
}

bool startup_profile_write(const StartupProfile *profile, const char *path, Error *error)
{
    g_autoptr(GByteArray) bytes = startup_profile_serialise(profile);
    return output_write_file(path, bytes->data, bytes->len, 0666, error);
}
