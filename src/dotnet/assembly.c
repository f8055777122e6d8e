#include "dotnet/assembly.h"

#include "dotnet/metadata_types.h"

#include <string.h>

enum {
    FLAG_HAS_PUBLIC_KEY = 1,
    AGGRESSIVE_OPTIMIZATION = 0x200,
    GLOBAL_TYPE = 1, // <Module>
    SHA1_SIZE = 20,
    KEY_TOKEN_SIZE = 8,
};

Assembly *assembly_parse(GBytes *file)
{
    g_autoptr(Assembly) assembly = g_new0(Assembly, 1);
    assembly->file = g_bytes_ref(file);
    const Metadata *metadata = &assembly->metadata;
    Bytes bytes = {g_bytes_get_data(file, NULL), g_bytes_get_size(file)};
    if (!metadata_parse(bytes, &assembly->metadata)) {
        return NULL;
    }
    Bytes mvid = metadata_guid(metadata, TABLE_MODULE, 1, MODULE_MVID);
    assembly->name = metadata_string(metadata, TABLE_ASSEMBLY, 1, ASSEMBLY_NAME);
    if (mvid.size != MVID_SIZE || !assembly->name[0]) {
        return NULL;
    }
    ModuleBuild *build = &assembly->build;
    memcpy(build->mvid, mvid.data, MVID_SIZE);
    for (unsigned i = 0; i < G_N_ELEMENTS(build->version); i++) {
        build->version[i] = (uint16_t)metadata_number(metadata, TABLE_ASSEMBLY, 1, ASSEMBLY_VERSION + i);
    }
    // The runtime sets this flag itself.
    bool has_key = metadata_blob(metadata, TABLE_ASSEMBLY, 1, ASSEMBLY_PUBLIC_KEY).size > 0;
    build->flags =
        metadata_number(metadata, TABLE_ASSEMBLY, 1, ASSEMBLY_FLAGS) | (has_key ? FLAG_HAS_PUBLIC_KEY : 0);
    return g_steal_pointer(&assembly);
}

Assembly *assembly_open(const char *path)
{
    g_autoptr(GMappedFile) mapping =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    g_autoptr(GBytes) file = mapping ? g_mapped_file_get_bytes(mapping) : NULL;
    Assembly *assembly = file ? assembly_parse(file) : NULL;
    if (assembly) {
        assembly->path = g_strdup(path);
    }
    return assembly;
}

Assembly *assembly_open_in(const char *folder, const char *name)
{
    static const char *const extensions[] = {"dll", "exe"};
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, name, extensions[i]);
        g_autoptr(Assembly) assembly = assembly_open(path);
        if (assembly && strcmp(assembly->name, name) == 0) {
            return g_steal_pointer(&assembly);
        }
    }
    return NULL;
}

void assembly_free(Assembly *assembly)
{
    if (assembly) {
        g_clear_pointer(&assembly->type_rows, g_hash_table_unref);
        g_bytes_unref(assembly->file);
        g_free(assembly->path);
        g_free(assembly);
    }
}

char *assembly_display_name(const Assembly *assembly)
{
    const char *culture = metadata_string(&assembly->metadata, TABLE_ASSEMBLY, 1, ASSEMBLY_CULTURE);
    Bytes key = metadata_blob(&assembly->metadata, TABLE_ASSEMBLY, 1, ASSEMBLY_PUBLIC_KEY);
    g_autofree char *version = module_version_text(&assembly->build);
    GString *text = g_string_new(NULL);
    for (const char *at = assembly->name; *at; at++) {
        g_string_append_printf(text, "%s%c", strchr(",=\\'\"", *at) ? "\\" : "", *at);
    }
    g_string_append_printf(text, ", Version=%s, Culture=%s, PublicKeyToken=%s", version,
                           culture[0] ? culture : "neutral", key.size ? "" : "null");
    if (key.size > 0) {
        // The token is the end of the key's hash, reversed.
        g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA1, key.data, key.size);
        for (size_t i = 1; i <= KEY_TOKEN_SIZE; i++) {
            g_string_append_len(text, hash + 2 * (SHA1_SIZE - i), 2);
        }
    }
    return g_string_free(text, FALSE);
}

bool assembly_has_initialiser(const Assembly *assembly)
{
    for (uint32_t method = 1;
         assembly_has_method(assembly, method) && assembly_method_owner(assembly, method) == GLOBAL_TYPE;
         method++) {
        if (strcmp(assembly_method_name(assembly, method), ".cctor") == 0) {
            return true;
        }
    }
    return false;
}

const char *assembly_reference_name(const Assembly *assembly, uint32_t row)
{
    return metadata_string(&assembly->metadata, TABLE_ASSEMBLY_REFERENCE, row, REFERENCE_NAME);
}

static bool has_row(const Assembly *assembly, TableId table, uint32_t row)
{
    return row >= 1 && row <= assembly->metadata.tables[table].row_count;
}

bool assembly_has_method(const Assembly *assembly, uint32_t method)
{
    return has_row(assembly, TABLE_METHOD, method);
}

bool assembly_method_has_body(const Assembly *assembly, uint32_t method)
{
    return metadata_number(&assembly->metadata, TABLE_METHOD, method, METHOD_ADDRESS) != 0;
}

bool assembly_method_is_never_tiered(const Assembly *assembly, uint32_t method)
{
    return metadata_number(&assembly->metadata, TABLE_METHOD, method, METHOD_IMPLEMENTATION) &
           AGGRESSIVE_OPTIMIZATION;
}

const char *assembly_method_name(const Assembly *assembly, uint32_t method)
{
    return metadata_string(&assembly->metadata, TABLE_METHOD, method, METHOD_NAME);
}

uint32_t assembly_method_owner(const Assembly *assembly, uint32_t method)
{
    return metadata_rows_up_to(&assembly->metadata, TABLE_TYPE, TYPE_FIRST_METHOD, method);
}

// `owner` is a row, and below it a bit that is set for a method.
static uint32_t count_generic_parameters(const Assembly *assembly, uint32_t owner)
{
    const Metadata *metadata = &assembly->metadata;
    uint32_t end = metadata_rows_up_to(metadata, TABLE_GENERIC_PARAMETER, GENERIC_PARAMETER_OWNER, owner);
    uint32_t start =
        metadata_rows_up_to(metadata, TABLE_GENERIC_PARAMETER, GENERIC_PARAMETER_OWNER, owner - 1);
    return end > start ? end - start : 0;
}

uint32_t assembly_method_arity(const Assembly *assembly, uint32_t method)
{
    return count_generic_parameters(assembly, method << 1 | 1);
}

uint32_t assembly_type_arity(const Assembly *assembly, uint32_t type)
{
    return count_generic_parameters(assembly, type << 1);
}

bool assembly_has_type(const Assembly *assembly, uint32_t type)
{
    return has_row(assembly, TABLE_TYPE, type);
}

bool assembly_type_is_value(const Assembly *assembly, uint32_t type)
{
    return metadata_classify_type(&assembly->metadata, type) != TYPE_KIND_REFERENCE;
}

void assembly_append_type_name(const Assembly *assembly, uint32_t type, GString *text)
{
    Buffer name = {0};
    metadata_append_type_name(&assembly->metadata, TABLE_TYPE, type, &name);
    g_string_append_len(text, (const char *)name.data, (gssize)name.size);
    buffer_free(&name);
}

uint32_t assembly_find_type(Assembly *assembly, const char *name)
{
    if (!assembly->type_rows) {
        assembly->type_rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (uint32_t type = 1; assembly_has_type(assembly, type); type++) {
            GString *text = g_string_new(NULL);
            assembly_append_type_name(assembly, type, text);
            g_hash_table_insert(assembly->type_rows, g_string_free(text, FALSE), GUINT_TO_POINTER(type));
        }
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(assembly->type_rows, name));
}
