#include "dotnet/bundle.h"

#include "dotnet/bytes.h"
#include "os/folder.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

// The host executable holds the offset of the manifest, followed by this marker.
static const uint8_t marker[] = {0x8b, 0x12, 0x02, 0xb9, 0x6a, 0x61, 0x20, 0x38, 0x72, 0x7b, 0x93,
                                 0x02, 0x14, 0xd7, 0xa0, 0x32, 0x13, 0xf5, 0xb9, 0xe6, 0xef, 0xae,
                                 0x33, 0x18, 0xee, 0x3b, 0x2d, 0xce, 0x24, 0xb3, 0x6a, 0xae};

enum {
    MANIFEST_MAJOR_VERSION = 6,  // .NET 6 to 11
    MANIFEST_START_SIZE = 12,    // the major version, the minor version and the file count
    MANIFEST_SETTINGS_SIZE = 40, // the extents of deps.json and runtimeconfig.json, and flags
    FILE_TYPE_ASSEMBLY = 1,
    MAX_DEFLATE_RATIO = 1032,
};

typedef struct {
    uint64_t offset;
    uint64_t size;
    uint64_t compressed_size; // 0 where it is stored uncompressed
} BundledFile;

struct Bundle {
    char *path;
    GBytes *content;
    GHashTable *assemblies; // BundledFile *, by relative path
    bool is_compressed;
};

static bool read_file_entry(Bundle *bundle, Cursor *manifest)
{
    BundledFile file;
    file.offset = cursor_fixed64(manifest);
    file.size = cursor_fixed64(manifest);
    file.compressed_size = cursor_fixed64(manifest);
    uint64_t type = cursor_number(manifest);
    Bytes path = cursor_bytes(manifest);
    size_t bundle_size = g_bytes_get_size(bundle->content);
    uint64_t stored_size = file.compressed_size ? file.compressed_size : file.size;
    if (manifest->failed || file.offset > bundle_size || stored_size > bundle_size - file.offset ||
        file.size > stored_size * MAX_DEFLATE_RATIO) {
        return false;
    }
    if (type == FILE_TYPE_ASSEMBLY && path.size > 0 && MAX(file.size, stored_size) <= UINT32_MAX) {
        g_hash_table_insert(bundle->assemblies, g_strndup((const char *)path.data, path.size),
                            g_memdup2(&file, sizeof file));
        bundle->is_compressed |= file.compressed_size != 0;
    }
    return true;
}

static bool read_manifest(Bundle *bundle)
{
    size_t size = 0;
    const uint8_t *content = g_bytes_get_data(bundle->content, &size);
    const uint8_t *found = size > 0 ? memmem(content, size, marker, sizeof marker) : NULL;
    if (!found || (size_t)(found - content) < sizeof(uint64_t)) {
        return false;
    }
    Cursor locator = cursor_over((Bytes){.data = found - sizeof(uint64_t), .size = sizeof(uint64_t)});
    uint64_t offset = cursor_fixed64(&locator); // 0 in an executable that bundles nothing
    if (offset == 0 || offset > size) {
        return false;
    }
    Cursor manifest = cursor_over((Bytes){.data = content + offset, .size = size - offset});
    Bytes start = cursor_take(&manifest, MANIFEST_START_SIZE);
    cursor_bytes(&manifest); // the bundle's id
    cursor_take(&manifest, MANIFEST_SETTINGS_SIZE);
    bool ok = !manifest.failed && load_u32(start.data) == MANIFEST_MAJOR_VERSION;
    for (uint32_t left = ok ? load_u32(start.data + 8) : 0; ok && left > 0; left--) {
        ok = read_file_entry(bundle, &manifest);
    }
    return ok;
}

Bundle *bundle_open(const char *path)
{
    g_autoptr(GMappedFile) mapping =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (!mapping) {
        return NULL;
    }
    g_autoptr(Bundle) bundle = g_new(Bundle, 1);
    *bundle = (Bundle){.path = g_strdup(path),
                       .content = g_mapped_file_get_bytes(mapping),
                       .assemblies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return read_manifest(bundle) ? g_steal_pointer(&bundle) : NULL;
}

void bundle_free(Bundle *bundle)
{
    if (bundle) {
        g_free(bundle->path);
        g_bytes_unref(bundle->content);
        g_hash_table_unref(bundle->assemblies);
        g_free(bundle);
    }
}

void bundle_open_all(const char *directory, GPtrArray *bundles)
{
    g_auto(GStrv) names = folder_names(directory);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(directory, *name, NULL);
        bool is_library = g_str_has_suffix(path, ".dll") || g_str_has_suffix(path, ".so");
        Bundle *bundle =
            !is_library && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? bundle_open(path) : NULL;
        if (bundle) {
            g_ptr_array_add(bundles, bundle);
        }
    }
}

bool bundle_is_compressed(const Bundle *bundle)
{
    return bundle->is_compressed;
}

// NULL where the compressed data is damaged.
static GBytes *read_file(const Bundle *bundle, const BundledFile *file)
{
    if (file->compressed_size == 0) {
        return g_bytes_new_from_bytes(bundle->content, file->offset, file->size);
    }
    g_autofree uint8_t *output = g_try_malloc(file->size);
    z_stream stream = {.next_in = (const uint8_t *)g_bytes_get_data(bundle->content, NULL) + file->offset,
                       .avail_in = (uInt)file->compressed_size,
                       .next_out = output,
                       .avail_out = (uInt)file->size};
    // A negative window size selects raw deflate.
    bool ok = inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    return ok ? g_bytes_new_take(g_steal_pointer(&output), stream.total_out) : NULL;
}

Assembly *bundle_open_assembly(const Bundle *bundle, const char *name)
{
    g_autofree char *file_name = g_strconcat(name, ".dll", NULL);
    const BundledFile *file = g_hash_table_lookup(bundle->assemblies, file_name);
    g_autoptr(GBytes) content = file ? read_file(bundle, file) : NULL;
    g_autoptr(Assembly) assembly = content ? assembly_parse(content) : NULL;
    if (!assembly || strcmp(assembly->name, name) != 0) {
        return NULL;
    }
    assembly->path = g_build_filename(bundle->path, file_name, NULL);
    return g_steal_pointer(&assembly);
}
