#include "cli/print.h"
#include "cli/verb.h"
#include "dotnet/jits.h"
#include "os/json_text.h"
#include "os/terminal.h"

static const char *const origin_names[] = {
    [JIT_FROM_RUNTIME] = "runtime",
    [JIT_FROM_TAG] = "tag",
    [JIT_FROM_RUNTIME_PACK] = "package",
    [JIT_FROM_CROSSGEN] = "crossgen",
};

static json_t *as_json(const GPtrArray *jits)
{
    json_t *list = json_array();
    for (guint i = 0; i < jits->len; i++) {
        const JitFile *jit = jits->pdata[i];
        json_array_append_new(list, json_pack("{so so ss so so so}", "tag", json_text(jit->tag), "version",
                                              json_text(jit->version), "origin", origin_names[jit->origin],
                                              "library", json_text(jit->library), "build_id",
                                              json_text(jit->build_id), "path", json_text(jit->path)));
    }
    return json_pack("{so}", "jits", list);
}

static const char *name_of(const JitFile *jit)
{
    return jit->tag ? jit->tag : jit->version;
}

static void print_row(const char *name, int width, const char *origin, const char *id, const char *path)
{
    terminal_put(stdout, name);
    printf("%*s  %-8s  %-8.8s  ", width - (int)g_utf8_strlen(name, -1), "", origin, id);
    terminal_put(stdout, path);
    putchar('\n');
}

static void print_table(const GPtrArray *jits)
{
    glong width = sizeof "Name" - 1;
    for (guint i = 0; i < jits->len; i++) {
        width = MAX(width, g_utf8_strlen(name_of(jits->pdata[i]), -1));
    }
    print_row("Name", (int)width, "Origin", "Build id", "Path");
    for (guint i = 0; i < jits->len; i++) {
        const JitFile *jit = jits->pdata[i];
        print_row(name_of(jit), (int)width, origin_names[jit->origin], jit->build_id ? jit->build_id : "-",
                  jit->path);
    }
}

static int run(const Invocation *invocation)
{
    g_autoptr(GPtrArray) jits = jits_list();
    if (invocation->json) {
        print_json(as_json(jits));
    } else if (jits->len == 0) {
        print_note("this machine has no JIT: install .NET, or see `jitdeck jits install --help`");
    } else {
        print_table(jits);
    }
    return STATUS_CLEAN;
}

const Verb jits_list_verb = {
    .name = "jits list",
    .group = VERBS_JITS,
    .summary = "List the JITs on this machine",
    .usage = "[OPTION...]",
    .description =
        "Lists the JITs of installed runtimes, of tags, and of the runtime packs and Crossgen2\n"
        "packages in NuGet's cache. Give a name from the first column wherever a JIT is asked for.",
    .example = "jitdeck jits list",
    .run = run,
};
