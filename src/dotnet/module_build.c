#include "dotnet/module_build.h"

#include "dotnet/bytes.h"

#include <string.h>

bool module_builds_equal(const ModuleBuild *left, const ModuleBuild *right)
{
    return memcmp(left->version, right->version, sizeof left->version) == 0 && left->flags == right->flags &&
           memcmp(left->mvid, right->mvid, MVID_SIZE) == 0;
}

char *module_version_text(const ModuleBuild *build)
{
    const uint16_t *part = build->version;
    return g_strdup_printf("%u.%u.%u.%u", part[0], part[1], part[2], part[3]);
}

char *module_mvid_text(const ModuleBuild *build)
{
    const uint8_t *id = build->mvid;
    return g_strdup_printf("%08x-%04x-%04x-%02x%02x-%02x%02x%02x%02x%02x%02x", load_u32(id), load_u16(id + 4),
                           load_u16(id + 6), id[8], id[9], id[10], id[11], id[12], id[13], id[14], id[15]);
}
