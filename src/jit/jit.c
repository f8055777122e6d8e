#include "jit/jit.h"

#include "os/library.h"

#include <stdio.h>

bool jit_bind(Jit *jit, void *library, const char *path, Error *error)
{
    if (!library) {
        return false;
    }
    *jit = (Jit){.library = library};
    *(void **)&jit->start_up = library_symbol(library, "jitStartup");
    *(void **)&jit->get_compiler = library_symbol(library, "getJit");
    if (!jit->start_up || !jit->get_compiler) {
        return FAIL_WITH(error, STATUS_NO_JIT, "%s is not a JIT: it does not export jitStartup and getJit",
                         path);
    }
    return true;
}

bool jit_start(Jit *jit, Host *host, const char *path, Error *error)
{
    jit->host = host;
    jit->start_up(&host->object);
    host_end_start_up(host);
    jit->compiler = jit->get_compiler();
    if (!jit->compiler) {
        return FAIL_WITH(error, STATUS_NO_JIT, "%s did not start", path);
    }
    jit_get_guid(jit->compiler, jit->guid);
    return true;
}

void jit_get_guid(JitCompiler *compiler, char guid[static GUID_TEXT_SIZE])
{
    Guid id = {0};
    compiler->methods->get_version(compiler, &id);
    snprintf(guid, GUID_TEXT_SIZE, "%08x-%04x-%04x-%02x%02x-%02x%02x%02x%02x%02x%02x", id.data1, id.data2,
             id.data3, id.data4[0], id.data4[1], id.data4[2], id.data4[3], id.data4[4], id.data4[5],
             id.data4[6], id.data4[7]);
}
