#include "dotnet/bytes.h"
#include "startup/display_name.h"
#include "startup/method_spec.h"
#include "startup/profile_file.h"
#include "startup/profile_layout.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_FILE_MEBIBYTES = 64,
};

typedef struct {
    const uint8_t *file;
    const uint8_t *record; // the one being read
    size_t left;           // bytes from there to the end of the file
    size_t size;           // of that record, once known
    uint32_t modules_promised, methods_promised, dependencies_promised;
    uint32_t use_counts[PROFILE_MAX_MODULES]; // as the records read so far account for them
    StartupProfile *profile;
    Error *error;
} Reader;

static bool take_record(Reader *reader, size_t size)
{
    reader->size = size;
    return size <= reader->left ||
           FAIL(reader->error, "truncated: a record needs %zu bytes, and the file has %zu more", size,
                reader->left);
}

static bool has_header_tag(const uint8_t *bytes)
{
    return load_u32(bytes) == (RECORD_HEADER << RECORD_TYPE_SHIFT | HEADER_SIZE);
}

static bool read_header(Reader *reader)
{
    const uint8_t *at = reader->record;
    if (reader->left == 0) {
        return FAIL(reader->error, "the file is empty");
    }
    if (reader->left >= 4 && !has_header_tag(at)) {
        return FAIL(reader->error, "not a Multicore JIT profile");
    }
    if (!take_record(reader, HEADER_SIZE)) {
        return false;
    }
    StartupProfile *profile = reader->profile;
    profile->version = load_u32(at + 4);
    if (profile->version != PROFILE_VERSION_101 && profile->version != PROFILE_VERSION_102) {
        return FAIL(reader->error, "profile version %u is neither 101 nor 102", profile->version);
    }
    profile->time_stamp = load_u32(at + 8);
    reader->modules_promised = load_u32(at + 12);
    reader->methods_promised = load_u32(at + 16);
    reader->dependencies_promised = load_u32(at + 20);
    for (size_t i = 0; i < PROFILE_SHORT_COUNTERS; i++) {
        profile->short_counters[i] = load_u16(at + 24 + 2 * i);
    }
    for (size_t i = 0; i < PROFILE_LONG_COUNTERS; i++) {
        profile->long_counters[i] = load_u32(at + 52 + 4 * i);
    }
    return reader->modules_promised <= startup_profile_module_limit(profile) ||
           FAIL(reader->error, "the header counts %u modules, and the format allows %zu",
                reader->modules_promised, startup_profile_module_limit(profile));
}

static bool read_module(Reader *reader)
{
    const uint8_t *at = reader->record;
    StartupProfile *profile = reader->profile;
    if (profile->modules->len == reader->modules_promised || profile->entries->len > 0) {
        return FAIL(reader->error, "a module record after the end of the module list");
    }
    if (!take_record(reader, MODULE_FIXED_SIZE)) {
        return false;
    }
    size_t name_size = load_u16(at + 38);
    size_t display_size = load_u16(at + 40);
    size_t display_offset = MODULE_FIXED_SIZE + round_up_to_4(name_size);
    size_t size = load_u32(at) & RECORD_SIZE_MASK;
    if (size != display_offset + round_up_to_4(display_size)) {
        return FAIL(reader->error, "a module record of %zu bytes does not fit its names", size);
    }
    if (!take_record(reader, size)) {
        return false;
    }
    g_autofree char *name = g_strndup((const char *)at + MODULE_FIXED_SIZE, name_size);
    g_autofree char *display_name = g_strndup((const char *)at + display_offset, display_size);
    if (name_size == 0 || strlen(name) != name_size) {
        return FAIL(reader->error, "a module's name is empty or holds a zero byte");
    }
    StartupModule module = {
        .name = name,
        .display_name = display_name,
        .build.version = {load_u16(at + 4), load_u16(at + 6), load_u16(at + 8), load_u16(at + 10)},
        .build.flags = load_u32(at + 12) & ~MODULE_HAS_NATIVE_IMAGE,
        .has_native_image = (load_u32(at + 12) & MODULE_HAS_NATIVE_IMAGE) != 0,
        .use_count = load_u16(at + 32),
        .record_flags = load_u16(at + 34),
        .load_level = load_u16(at + 36),
        .padding = load_u16(at + 42),
    };
    memcpy(module.build.mvid, at + 16, MVID_SIZE);
    if (!display_name_is_supported(&module)) {
        module.display_name = name;
    } else if (strlen(display_name) != display_size ||
               (profile->version == PROFILE_VERSION_102 && !display_name_is_valid(&module))) {
        return FAIL(reader->error, "the display name of %s is malformed, or has another name or version",
                    name);
    }
    startup_profile_add_module(profile, &module);
    return true;
}

static bool add_entry(Reader *reader, StartupEntry *entry)
{
    unsigned highest = MAX(entry->module, entry->dependent);
    if (highest >= reader->profile->modules->len) {
        return FAIL(reader->error, "a record names module %u, and there are %u modules", highest,
                    reader->profile->modules->len);
    }
    if (entry->kind == ENTRY_METHOD && entry->row == 0) {
        return FAIL(reader->error, "a method record names no method");
    }
    reader->use_counts[entry->module] += entry->kind == ENTRY_METHOD;
    entry->offset = (uint32_t)(reader->record - reader->file);
    startup_profile_add_entry(reader->profile, entry);
    return true;
}

static bool read_entries_101(Reader *reader)
{
    size_t size = load_u32(reader->record) & RECORD_SIZE_MASK;
    if (size < 4 || size % 4 != 0 || size > ENTRIES_101_MAX_SIZE) {
        return FAIL(reader->error, "a list of methods cannot have %zu bytes", size);
    }
    bool ok = take_record(reader, size);
    for (size_t offset = 4; ok && offset < size; offset += 4) {
        uint32_t word = load_u32(reader->record + offset);
        StartupEntry dependency = {.kind = ENTRY_DEPENDENCY,
                                   .module = (uint8_t)word,
                                   .level = (uint8_t)(word >> 8),
                                   .dependent = (uint8_t)(word >> 24)};
        StartupEntry method = {.kind = ENTRY_METHOD,
                               .module = (uint8_t)(word >> 24),
                               .flags = word & ENTRY_101_BY_APPLICATION ? METHOD_BY_APPLICATION : 0,
                               .row = word & ENTRY_101_ROW_MASK};
        ok = add_entry(reader, word & ENTRY_101_DEPENDENCY ? &dependency : &method);
    }
    return ok;
}

static bool read_dependency(Reader *reader)
{
    StartupEntry entry = {
        .kind = ENTRY_DEPENDENCY, .module = load_u16(reader->record), .level = reader->record[2]};
    return add_entry(reader, &entry);
}

static bool read_method(Reader *reader)
{
    const uint8_t *at = reader->record;
    if (!take_record(reader, 8)) {
        return false;
    }
    uint32_t token = load_u32(at + 4);
    if (token == 0) {
        reader->profile->async_record_count++;
        return true;
    }
    if ((token & ~(uint32_t)RECORD_SIZE_MASK) != METHOD_TOKEN_BASE) {
        return FAIL(reader->error, "0x%08x is not a method's token", token);
    }
    StartupEntry entry = {
        .kind = ENTRY_METHOD, .module = load_u16(at), .flags = at[2], .row = token - METHOD_TOKEN_BASE};
    return add_entry(reader, &entry);
}

static bool read_generic_method(Reader *reader)
{
    const uint8_t *at = reader->record;
    if (!take_record(reader, 8) || !take_record(reader, round_up_to_4(6 + (size_t)load_u16(at + 4)))) {
        return false;
    }
    g_autoptr(GBytes) bytes = g_bytes_new(at + 6, load_u16(at + 4));
    StartupEntry entry = {.kind = ENTRY_METHOD, .module = load_u16(at), .flags = at[2], .signature = bytes};
    g_autoptr(MethodSpec) spec =
        method_spec_parse(bytes, entry.module, reader->profile->modules->len, reader->error);
    if (!spec) {
        return false;
    }
    for (guint i = 0; i < spec->nodes->len; i++) {
        const TypeNode *node = method_spec_node(spec, i);
        if (type_node_has_module(node) && node->module != entry.module) {
            reader->use_counts[node->module]++;
        }
    }
    entry.row = spec->row;
    return add_entry(reader, &entry);
}

static bool read_record(Reader *reader)
{
    if (!take_record(reader, 4)) {
        return false;
    }
    unsigned type = reader->record[3];
    bool old = reader->profile->version == PROFILE_VERSION_101;
    if (type == RECORD_MODULE) {
        return read_module(reader);
    }
    if (old && type == RECORD_ENTRIES_101) {
        return read_entries_101(reader);
    }
    if (!old && type == RECORD_DEPENDENCY) {
        return read_dependency(reader);
    }
    if (!old && type == RECORD_METHOD) {
        return read_method(reader);
    }
    if (!old && type == RECORD_GENERIC_METHOD) {
        return read_generic_method(reader);
    }
    return FAIL(reader->error, "unknown record type %u", type);
}

// A cut between two records shows only here.
static bool check_counts(const Reader *reader)
{
    const StartupProfile *profile = reader->profile;
    size_t methods = startup_profile_method_count(profile);
    const struct {
        const char *what;
        size_t promised, found;
    } counts[] = {
        {"modules", reader->modules_promised, profile->modules->len},
        {"methods", reader->methods_promised, methods},
        {"dependencies", reader->dependencies_promised, profile->entries->len - methods},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        if (counts[i].found != counts[i].promised) {
            return FAIL(reader->error, "%sthe header counts %zu %s, and the file ends after %zu",
                        counts[i].found < counts[i].promised ? "truncated: " : "", counts[i].promised,
                        counts[i].what, counts[i].found);
        }
    }
    return true;
}

// The recorder writes no usable record for an async variant, but it has counted the variant in its module's
// use count and against its limit. It truncates each use count to 16 bits.
static size_t count_unlisted_methods(const Reader *reader)
{
    const StartupProfile *profile = reader->profile;
    size_t count = 0;
    for (guint i = 0; i < profile->modules->len; i++) {
        uint16_t stored = startup_module(profile, i)->use_count;
        size_t listed = reader->use_counts[i];
        bool has_overflowed = listed > UINT16_MAX && stored != UINT16_MAX;
        if (stored > listed || has_overflowed) {
            count += (uint16_t)(stored - listed);
        }
    }
    return count;
}

StartupProfile *startup_profile_parse(const uint8_t *bytes, size_t size, Error *error)
{
    g_autoptr(StartupProfile) profile = startup_profile_new(0);
    Reader reader = {.file = bytes, .record = bytes, .left = size, .profile = profile, .error = error};
    bool ok = read_header(&reader);
    while (ok) {
        reader.record += reader.size;
        reader.left -= reader.size;
        if (reader.left == 0) {
            break;
        }
        ok = read_record(&reader);
    }
    if (!ok || !check_counts(&reader)) {
        error_prefix(error, "offset %zu", size - reader.left);
        return NULL;
    }
    profile->unlisted_method_count = count_unlisted_methods(&reader);
    return g_steal_pointer(&profile);
}

GBytes *startup_profile_read_bytes(const char *path, Error *error)
{
    const size_t limit = (size_t)MAX_FILE_MEBIBYTES << 20;
    FILE *file = fopen(path, "rbe");
    uint8_t *bytes = g_malloc(limit + 1); // pages that are never written cost nothing
    size_t size = file ? fread(bytes, 1, limit + 1, file) : 0;
    bool ok = (file && !ferror(file)) || FAIL(error, "cannot read %s: %s", path, g_strerror(errno));
    if (file) {
        fclose(file);
    }
    ok = ok && (size <= limit ||
                FAIL(error, "%s is too large for a start-up profile: over %d MiB", path, MAX_FILE_MEBIBYTES));
    GBytes *content = ok ? g_bytes_new(bytes, size) : NULL;
    g_free(bytes);
    return content;
}

StartupProfile *startup_profile_read(const char *path, Error *error)
{
    g_autoptr(GBytes) bytes = startup_profile_read_bytes(path, error);
    if (!bytes) {
        return NULL;
    }
    StartupProfile *profile =
        startup_profile_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!profile) {
        error_prefix(error, "%s", path);
    }
    return profile;
}

// Only the header's first word counts, so a damaged profile matches.
static bool is_profile_file(const char *path)
{
    Error ignored;
    g_autoptr(GBytes) bytes = startup_profile_read_bytes(path, &ignored);
    return bytes && g_bytes_get_size(bytes) >= 4 && has_header_tag(g_bytes_get_data(bytes, NULL));
}

const OutputFormat startup_profile_output_format = {
    .name = "a start-up profile", .is_binary = true, .matches_file = is_profile_file};
