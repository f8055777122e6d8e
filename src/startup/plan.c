#include "startup/plan.h"

#include "dotnet/bytes.h"
#include "startup/method_spec.h"
#include "startup/stock.h"

#include <string.h>

// The first word of a step.
enum {
    STEP_LOAD,
    STEP_ACTIVATE,
    STEP_METHOD,
};

// Levels are numbered differently in each version of .NET, but the last always means "active".
static unsigned active_level(const StartupProfile *profile)
{
    unsigned level = 0;
    for (guint i = 0; i < profile->modules->len; i++) {
        level = MAX(level, startup_module(profile, i)->load_level);
    }
    return level;
}

static void append_step(GByteArray *plan, uint32_t kind, const StartupEntry *entry, const MethodSpec *spec)
{
    append_u32(plan, kind);
    append_u32(plan, entry->module);
    append_u32(plan, METHOD_TOKEN_BASE + entry->row);
    append_u32(plan, spec ? spec->nodes->len : 0);
    for (guint i = 0; spec && i < spec->nodes->len; i++) {
        const TypeNode *node = method_spec_node(spec, i);
        append_u32(plan, node->element);
        append_u32(plan, type_node_has_module(node) ? node->module : entry->module);
        append_u32(plan, node->number);
        append_u32(plan, node->child_count);
    }
}

// A player that went forwards would want the very method that the application is compiling, and one of them
// would wait. Going backwards through a batch, it works towards the application instead.
static guint append_batch(GByteArray *plan, const StartupProfile *profile, guint start)
{
    guint end = start;
    while (end < profile->entries->len && end - start < STOCK_BATCH &&
           startup_entry(profile, end)->kind == ENTRY_METHOD) {
        end++;
    }
    for (guint i = end; i > start; i--) {
        g_autoptr(MethodSpec) spec = method_spec_of_entry(profile, startup_entry(profile, i - 1));
        append_step(plan, STEP_METHOD, startup_entry(profile, i - 1), spec);
    }
    return end;
}

GByteArray *plan_make(const StartupProfile *profile, PlanSettings settings)
{
    GByteArray *plan = g_byte_array_new();
    append_u32(plan, settings.threads);
    append_u32(plan, settings.time_limit_ms);
    append_u32(plan, settings.reports);
    append_u32(plan, profile->modules->len);
    for (guint i = 0; i < profile->modules->len; i++) {
        const StartupModule *module = startup_module(profile, i);
        g_byte_array_append(plan, module->build.mvid, MVID_SIZE);
        glong length = 0;
        g_autofree char *valid = g_utf8_make_valid(module->name, -1);
        g_autofree gunichar2 *name = g_utf8_to_utf16(valid, -1, NULL, &length, NULL);
        append_u32(plan, (uint32_t)length);
        for (glong unit = 0; unit < length; unit++) {
            append_u32(plan, name[unit]);
        }
    }
    unsigned active = active_level(profile);
    for (guint i = 0; i < profile->entries->len;) {
        const StartupEntry *entry = startup_entry(profile, i);
        if (entry->kind == ENTRY_METHOD) {
            i = append_batch(plan, profile, i);
        } else {
            append_step(plan, entry->level >= active ? STEP_ACTIVATE : STEP_LOAD, entry, NULL);
            i++;
        }
    }
    return plan;
}
