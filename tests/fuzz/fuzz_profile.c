// libFuzzer target for what `jitdeck startup` parses: profiles, and the assemblies that they are checked
// against.
#include "dotnet/assembly.h"
#include "fuzz.h"
#include "startup/method_name.h"
#include "startup/method_spec.h"
#include "startup/plan.h"
#include "startup/profile_file.h"

#include <string.h>

static void require(bool condition)
{
    if (!condition) {
        abort();
    }
}

static void use_signatures(const StartupProfile *profile)
{
    for (guint i = 0; i < profile->entries->len; i++) {
        const StartupEntry *entry = startup_entry(profile, i);
        g_autoptr(MethodSpec) spec = method_spec_of_entry(profile, entry);
        require(!spec == !entry->signature);
        if (spec) {
            Error error;
            g_autoptr(GBytes) bytes = method_spec_encode(spec, entry->module);
            g_autoptr(MethodSpec) again =
                method_spec_parse(bytes, entry->module, profile->modules->len, &error);
            require(again && again->row == spec->row && again->nodes->len == spec->nodes->len);
        }
    }
}

// Whatever is accepted can be written, and what is written is read back to the same bytes.
static void use_profile(const StartupProfile *profile)
{
    Error error;
    g_autoptr(GByteArray) written = startup_profile_serialise(profile);
    g_autoptr(StartupProfile) again = startup_profile_parse(written->data, written->len, &error);
    require(again != NULL);
    g_autoptr(GByteArray) rewritten = startup_profile_serialise(again);
    require(rewritten->len == written->len && memcmp(rewritten->data, written->data, written->len) == 0);
    use_signatures(profile);
    g_byte_array_unref(plan_make(profile, (PlanSettings){.threads = 1}));
}

static void use_assembly(Assembly *assembly)
{
    g_autoptr(StartupProfile) profile = startup_profile_new(PROFILE_VERSION_102);
    Application application = {&(FoundModule){MODULE_CURRENT, assembly}, 1};
    g_free(assembly_display_name(assembly));
    assembly_has_initialiser(assembly);
    assembly_find_type(assembly, "System.Object");
    for (uint32_t row = 1; row < 100; row++) {
        g_free(method_name(profile, &application, &(StartupEntry){.kind = ENTRY_METHOD, .row = row}));
        assembly_type_is_value(assembly, row);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Error error;
    g_autoptr(StartupProfile) profile = startup_profile_parse(data, size, &error);
    if (profile) {
        use_profile(profile);
    } else {
        require(g_str_has_prefix(error.message, "offset "));
    }
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    g_autoptr(Assembly) assembly = assembly_parse(bytes);
    if (assembly) {
        use_assembly(assembly);
    }
    return 0;
}
